"""The far side of an `Annex`. It sends progress as floats, and then an outcome in a tuple."""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress

from laoyou.domain.errors import LaoyouError

NICENESS = 15
MOST_THREADS = 4
STUCK_SECONDS = 900
"""Of CPU time with no progress. A slow download takes hardly any."""


class _Attendant:
    def __init__(self) -> None:
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # whatever a library prints stays out of the pipe
        self._moved_at, self._told_at = time.process_time(), 0.0
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while time.process_time() - self._moved_at < STUCK_SECONDS:
            time.sleep(5)
        os._exit(1)

    def _send(self, message: object) -> None:
        pickle.dump(message, self._out)
        self._out.flush()

    def _report(self, share: float) -> None:
        self._moved_at = time.process_time()
        if time.monotonic() - self._told_at >= 1:
            self._told_at = time.monotonic()
            self._send(float(share))

    def serve(self) -> None:
        shelf, speech_model, is_background = pickle.load(sys.stdin.buffer)
        if is_background and sys.platform != "win32":
            os.nice(NICENESS)
        from laoyou.media.studio import Studio

        threads = min(os.cpu_count() or 1, MOST_THREADS)
        studio = Studio(shelf, speech_model, threads, self._report)
        while True:
            method, given = pickle.load(sys.stdin.buffer)
            self._moved_at, self._told_at = time.process_time(), time.monotonic()
            try:
                self._send((getattr(studio, method)(*given),))
            except LaoyouError as error:
                self._send((error,))


def _blame(kind: type[BaseException], error: BaseException, trace: object) -> None:
    """An error's own words may quote the file, so the log has only its kind and place."""
    print(
        f"Reading a file failed ({kind.__name__}).",
        *traceback.format_tb(error.__traceback__),
        file=sys.stderr,
    )


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the service ends this process itself
    sys.excepthook = _blame
    with suppress(BrokenPipeError, EOFError):
        _Attendant().serve()
    os._exit(0)
