"""A cache in front of the database that never serves what a committed write has outdated."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

from laoyou.store.changes import Changes

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class _Entries(LRUCache[K, tuple[str, V]]):
    """Knows its keys by topic, so that a write does not have to look through all of them."""

    def __init__(self, capacity: int) -> None:
        super().__init__(capacity)
        self.by_topic: dict[str, set[K]] = {}

    def popitem(self) -> tuple[K, tuple[str, V]]:
        key, (topic, value) = super().popitem()
        self.by_topic[topic].discard(key)
        if not self.by_topic[topic]:
            del self.by_topic[topic]
        return key, (topic, value)


class Cache(Generic[K, V]):
    def __init__(self, changes: Changes, capacity: int) -> None:
        self._changes = changes
        self._lock = threading.Lock()
        self._entries: _Entries[K, V] = _Entries(capacity)
        self._loading: dict[object, set[str]] = {}
        changes.listen(self._drop)

    def peek(self, key: K) -> V | None:
        """The value if it is at hand. Quick enough for the event loop."""
        self._changes.poll()
        with self._lock:
            entry = self._entries.get(key)
        return entry[1] if entry else None

    def get(self, key: K, load: Callable[[], tuple[str, V] | None]) -> V | None:
        """`load` gives the value with the topic whose change outdates it, or None if there is none."""
        if (value := self.peek(key)) is not None:
            return value
        marker, entry = object(), None
        with self._lock:
            self._loading[marker] = set()
        try:
            entry = load()
        finally:
            with self._lock:
                changed_meanwhile = self._loading.pop(marker)
                if entry and entry[0] not in changed_meanwhile:
                    self._entries[key] = entry
                    self._entries.by_topic.setdefault(entry[0], set()).add(key)
        return entry[1] if entry else None

    def _drop(self, topics: set[str]) -> None:
        with self._lock:
            for changed in self._loading.values():
                changed |= topics
            for topic in topics:
                for key in self._entries.by_topic.pop(topic, ()):
                    self._entries.pop(key, None)
