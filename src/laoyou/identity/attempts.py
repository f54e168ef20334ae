"""Tries that have not succeeded, and how long the next must wait."""

import threading
from collections.abc import Hashable
from datetime import datetime, timedelta

from cachetools import TTLCache

from laoyou.domain.clock import Clock

CAPACITY = 100_000
FIRST_WAIT = timedelta(seconds=5)


class Attempts:
    """After `free` tries the wait doubles with each, up to `longest`. Four times that forgets them."""

    def __init__(self, clock: Clock, free: int, longest: timedelta) -> None:
        self._clock, self._free, self._longest = clock, free, longest
        self._lock = threading.Lock()
        self._tries: TTLCache[Hashable, tuple[int, datetime]] = TTLCache(
            CAPACITY, 4 * longest.total_seconds(), lambda: clock().timestamp()
        )

    def count(self, key: Hashable) -> int:
        with self._lock:
            return self._tries[key][0] if key in self._tries else 0

    def wait(self, key: Hashable) -> timedelta:
        with self._lock:
            return self._wait(key)

    def begin(self, key: Hashable) -> timedelta:
        """Count a try before it is made, so that neither hurrying nor hanging up escapes. Gives any wait."""
        with self._lock:
            wait = self._wait(key)
            if not wait:
                self._tries[key] = self._tries.get(key, (0,))[0] + 1, self._clock()
            return wait

    def succeed(self, key: Hashable) -> None:
        with self._lock:
            self._tries.pop(key, None)

    def refund(self, key: Hashable) -> None:
        """For a count that many people share: one's success must not wipe out another's guesses."""
        with self._lock:
            if (tries := self._tries.get(key)) is not None:
                self._tries[key] = tries[0] - 1, tries[1]

    def _wait(self, key: Hashable) -> timedelta:
        count, at = self._tries.get(key, (0, self._clock()))
        if count < self._free:
            return timedelta()
        return max(
            at + min(FIRST_WAIT * (1 << min(count - self._free, 20)), self._longest) - self._clock(),
            timedelta(),
        )
