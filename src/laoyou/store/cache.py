"""A cache in front of the database that never serves what a committed write has outdated."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

from laoyou.store.changes import Changes

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Cache(Generic[K, V]):
    def __init__(self, changes: Changes, capacity: int) -> None:
        self._changes = changes
        self._lock = threading.Lock()
        self._entries: LRUCache[K, tuple[str, V]] = LRUCache(capacity)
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
        return entry[1] if entry else None

    def _drop(self, topics: set[str]) -> None:
        with self._lock:
            for changed in self._loading.values():
                changed |= topics
            for key in [key for key, (topic, _) in self._entries.items() if topic in topics]:
                del self._entries[key]
