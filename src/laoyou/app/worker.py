"""Runs the queue's jobs beside the live requests."""

import logging
import threading
import traceback
from collections.abc import Callable
from datetime import timedelta

from laoyou.app.rooms import Rooms
from laoyou.domain.errors import LaoyouError, Unavailable
from laoyou.store import jobs, progress
from laoyou.store.jobs import Job

POLL_SECONDS = 0.5
HOUSEKEEPING = timedelta(seconds=30)
LEASE = timedelta(seconds=6)
FIRST_RETRY = timedelta(seconds=5)
LONGEST_RETRY = timedelta(minutes=10)
log = logging.getLogger(__name__)


def backoff(attempts: int) -> timedelta:
    return min(FIRST_RETRY * (1 << min(attempts, 10)), LONGEST_RETRY)


class Worker:
    def __init__(self, rooms: Rooms, perform: Callable[[Job], None], keep_house: Callable[[], None]) -> None:
        self._rooms, self._perform, self._keep_house = rooms, perform, keep_house
        self._running: dict[Job, threading.Thread] = {}
        self._renew_at = self._house_at = rooms.clock()
        self._stopping = threading.Event()
        self._wake = threading.Event()
        rooms.db.changes.listen(self._notice)
        self._thread = threading.Thread(target=self._dispatch, name="laoyou-worker", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A job that is still waiting for the model is abandoned: its lease runs out, and it runs again."""
        self._stopping.set()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()
        for thread in list(self._running.values()):
            thread.join(POLL_SECONDS)

    def _notice(self, topics: set[str]) -> None:
        if jobs.TOPIC in topics:
            self._wake.set()

    def _dispatch(self) -> None:
        while not self._stopping.is_set():
            self._wake.clear()
            try:
                self._rooms.db.changes.poll()  # so that what another process erased leaves our caches too
                self._renew_leases()
                if (now := self._rooms.clock()) >= self._house_at:
                    self._house_at = now + HOUSEKEEPING
                    self._keep_house()
                while job := self._claim():
                    thread = self._running[job] = threading.Thread(target=self._run, args=[job], daemon=True)
                    thread.start()
            except Unavailable as error:
                log.warning("%s", error)
                self._stopping.wait(FIRST_RETRY.total_seconds())
            self._wake.wait(POLL_SECONDS)

    def _renew_leases(self) -> None:
        now = self._rooms.clock()
        if self._running and now >= self._renew_at:
            with self._rooms.db.write() as tx:
                jobs.lease(tx, list(self._running), now + LEASE)
            self._renew_at = now + LEASE / 3

    def _claim(self) -> Job | None:
        now = self._rooms.clock()
        with self._rooms.db.read() as tx:
            if not jobs.any_ready(tx, now, list(self._running)):
                return None
        with self._rooms.db.write() as tx:
            return jobs.claim(tx, now, now + LEASE, list(self._running))

    def _run(self, job: Job) -> None:
        failure = None
        try:
            self._perform(job)
        except Exception as error:  # noqa: BLE001  (the job boundary)
            failure = error
        if self._stopping.is_set() and failure:
            return
        try:
            self._settle(job, failure)
        except Unavailable as error:
            log.warning("%s", error)  # the lease runs out, and the job runs again
        finally:
            self._running.pop(job, None)
            self._wake.set()

    def _settle(self, job: Job, failure: Exception | None) -> None:
        with self._rooms.db.write() as tx:
            if failure is None:
                jobs.finish(tx, job)
                return
            delay = backoff(job.attempts)
            jobs.retry(tx, job, self._rooms.clock() + delay)
            # An error's own words may quote a message, so the log has only its kind and place.
            kind = type(failure).__name__
            log.warning(
                "A %s job failed (%s) and runs again in %s. See /api/memory/status.", job.kind, kind, delay
            )
            cause = str(failure)
            if not isinstance(failure, LaoyouError):
                log.error("%s", "".join(traceback.format_tb(failure.__traceback__)))
                cause = f"laoyou failed ({kind}). See its log."
            if job.bond.avatar_id:
                progress.record(tx, job.bond, extraction_error=cause)
