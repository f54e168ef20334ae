import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from laoyou.domain.errors import Unavailable

T = TypeVar("T")
RETRY_SECONDS = 300
LOAD_SECONDS = 5
"""Time enough to load a model from the cache. One that takes longer is being downloaded."""
log = logging.getLogger(__name__)


class Lazy(Generic[T]):
    """A model that is loaded on first use. One that cannot be had is tried again now and then."""

    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._retry_at = 0.0
        self._loader: tuple[threading.Thread, float] | None = None
        self.loaded: T | None = None
        self.problem: str | None = None

    def get(self) -> T:
        with self._lock:
            if self.loaded is None and time.monotonic() >= self._retry_at:
                try:
                    self.loaded, self.problem = self._load(), None
                except (Unavailable, OSError) as error:
                    self.problem, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
                    log.warning("%s", error)
            if self.loaded is None:
                raise Unavailable(str(self.problem))
            return self.loaded

    def if_available(self) -> T | None:
        """For a step that is skipped without this model. `problem` then says why."""
        try:
            return self.get()
        except Unavailable:
            return None

    def if_soon(self) -> T | None:
        """For a live request, which does without the model rather than wait for its download."""
        if self.loaded is None and time.monotonic() >= self._retry_at:
            loader = self._loader
            if not (loader and loader[0].is_alive()):
                thread = threading.Thread(target=self.if_available, daemon=True)
                thread.start()
                loader = self._loader = thread, time.monotonic() + LOAD_SECONDS
            loader[0].join(max(0, loader[1] - time.monotonic()))
        return self.loaded
