"""The studio, in a process of its own: a file that crashes or hangs a decoder takes nothing else with it.

The process starts at the first call and ends when idle, so its models take no memory between files.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from laoyou.domain.errors import Invalid, Unavailable
from laoyou.models.shelf import Shelf

IDLE_SECONDS = 300
TRIES = 2
_YIELDING = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)  # elsewhere the process lowers itself


class Annex:
    def __init__(self, shelf: Shelf, speech_model: str, *, is_background: bool) -> None:
        self._setup = shelf, speech_model, is_background
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._used_at, self._is_closed = 0.0, False

    def call(self, method: str, *given: object, report: Callable[[float], None] = lambda _: None) -> Any:
        """A method of `Studio`. Whatever `report` raises stops the work."""
        with self._lock:
            for _ in range(TRIES):
                try:
                    outcome = self._exchange((method, given), report)
                except (EOFError, OSError, pickle.UnpicklingError):
                    self._end()
                    continue
                except BaseException:
                    self._end()
                    raise
                self._used_at = time.monotonic()
                if isinstance(outcome, Exception):
                    raise outcome
                return outcome
        self._require_open()
        raise Invalid(
            "Reading the file crashed, hung or ran out of memory, twice. Save it afresh, or shorten it.",
            code="broken_file",
        )

    def _exchange(self, request: object, report: Callable[[float], None]) -> object:
        self._require_open()
        if self._process is None or self._process.poll() is not None:
            self._start()
        process = self._send(request)
        while process.stdout and isinstance(answer := pickle.load(process.stdout), float):
            report(answer)
        return answer[0]

    def _start(self) -> None:
        self._end()
        command = [sys.executable, "-P", "-m", "laoyou.media.attendant"]
        paths = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | paths,
                creationflags=_YIELDING if self._setup[2] else 0,
            )
        except OSError as error:
            raise Unavailable(f"No process could be started to read files: {error.strerror}.") from None
        self._send(self._setup)

    def _send(self, message: object) -> subprocess.Popen[bytes]:
        if not (self._process and self._process.stdin):
            raise EOFError
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()
        return self._process

    def _require_open(self) -> None:
        if self._is_closed:
            raise Unavailable("laoyou is stopping. The file is read when it has started again.")

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()

    def rest(self, after: float = IDLE_SECONDS) -> None:
        if self._lock.acquire(blocking=False):
            try:
                if time.monotonic() - self._used_at >= after:
                    self._end()
            finally:
                self._lock.release()

    def close(self) -> None:
        self._is_closed = True
        if process := self._process:
            process.kill()
        self.rest(0)
