"""The queue. A job commits with the write that needs it, and a lease hands a dead worker's job on."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Select, and_, case, delete, false, func, or_, select, true, update
from sqlalchemy.dialects.sqlite import insert

from laoyou.domain.media import Work
from laoyou.domain.people import Bond
from laoyou.store.changes import announce
from laoyou.store.database import Tx
from laoyou.store.schema import jobs

JobKind = Literal["refresh", "leave", "index", Work, "complete"]
AT_ONCE: dict[tuple[JobKind, ...], int] = {
    ("refresh", "leave"): 3,
    ("describe",): 2,
    ("index",): 1,
    ("glance",): 1,
    ("study", "complete"): 1,
}
"""Each lane by itself: a hanging language model holds up no other work, nor a long meeting a photo."""
TOPIC = "jobs"
"""Announced when a job is due at once. Timers are found by polling."""

_ASK = insert(jobs).values(requests=1, attempts=0)
_ASK = _ASK.on_conflict_do_update(
    ["user", "avatar_id", "kind"],
    set_={
        "requests": jobs.c.requests + 1,
        # A job that is backing off keeps its delay, however often it is asked for.
        "due_at": case(
            (jobs.c.attempts > 0, func.max(jobs.c.due_at, _ASK.excluded.due_at)), else_=_ASK.excluded.due_at
        ),
    },
)


@dataclass(frozen=True, slots=True)
class Job:
    pk: int
    bond: Bond
    kind: JobKind
    requests: int
    attempts: int


def ask(tx: Tx, bond: Bond, kind: JobKind, due_at: datetime) -> None:
    """A bond has one job of each kind. Asking again moves its time, or makes it run once more."""
    tx.execute(_ASK, {"user": bond.user, "avatar_id": bond.avatar_id, "kind": kind, "due_at": due_at})


def ask_now(tx: Tx, bond: Bond, kind: JobKind, now: datetime) -> None:
    ask(tx, bond, kind, now)
    announce(tx, TOPIC)


def ask_to_index(tx: Tx, user: int, now: datetime) -> None:
    """One job for all the person's avatars. It waits for the next poll, and so takes several messages."""
    ask(tx, Bond(user, ""), "index", now)


def ask_after_failure(tx: Tx, bond: Bond, kind: JobKind, due_at: datetime) -> None:
    ask(tx, bond, kind, due_at)
    theirs = and_(jobs.c.user == bond.user, jobs.c.avatar_id == bond.avatar_id, jobs.c.kind == kind)
    tx.execute(update(jobs).where(theirs).values(attempts=jobs.c.attempts + 1))


def _next(now: datetime, running: Collection[Job]) -> Select[int]:
    """The job that has waited longest, of those whose lane has room and is not serving that person."""
    free = or_(jobs.c.leased_until.is_(None), jobs.c.leased_until <= now)
    lanes = [
        and_(jobs.c.kind.in_(kinds), jobs.c.user.not_in(served))
        for kinds, most in AT_ONCE.items()
        if len(served := [job.bond.user for job in running if job.kind in kinds]) < most
    ]
    ready = select(jobs.c.pk).where(jobs.c.due_at <= now, free, or_(false(), *lanes))
    return ready.order_by(jobs.c.due_at).limit(1)


def any_ready(tx: Tx, now: datetime, running: Collection[Job]) -> bool:
    return tx.scalar(_next(now, running)) is not None


def claim(tx: Tx, now: datetime, until: datetime, running: Collection[Job]) -> Job | None:
    first = _next(now, running)
    statement = update(jobs).where(jobs.c.pk == first.scalar_subquery()).values(leased_until=until)
    row = tx.execute(statement.returning(jobs)).first()
    return Job(row.pk, Bond(row.user, row.avatar_id), row.kind, row.requests, row.attempts) if row else None


def lease(tx: Tx, running: Collection[Job], until: datetime) -> None:
    mine = and_(jobs.c.pk.in_([job.pk for job in running]), jobs.c.leased_until.is_not(None))
    tx.execute(update(jobs).where(mine).values(leased_until=until))


def finish(tx: Tx, job: Job) -> None:
    """The job stays if it was asked for again while it ran."""
    tx.execute(delete(jobs).where(jobs.c.pk == job.pk, jobs.c.requests == job.requests))
    tx.execute(update(jobs).where(jobs.c.pk == job.pk).values(attempts=0, leased_until=None))


def retry(tx: Tx, job: Job, due_at: datetime) -> None:
    values = {"attempts": jobs.c.attempts + 1, "leased_until": None, "due_at": due_at}
    tx.execute(update(jobs).where(jobs.c.pk == job.pk).values(values))


def stop_backing_off(tx: Tx, now: datetime, user: int | None = None, kind: JobKind | None = None) -> None:
    """Try failed jobs again at once, now that there is reason to think that they will work."""
    failed = and_(jobs.c.attempts > 0, jobs.c.kind == kind if kind else true())
    statement = update(jobs).where(failed).values(attempts=0, due_at=now)
    if tx.execute(statement if user is None else statement.where(jobs.c.user == user)).rowcount:
        announce(tx, TOPIC)


def hasten(tx: Tx, user: int, kind: JobKind, now: datetime) -> None:
    """Stop waiting for the person's timers of this kind, with every avatar."""
    timers = and_(jobs.c.user == user, jobs.c.kind == kind, jobs.c.attempts == 0, jobs.c.due_at > now)
    tx.execute(update(jobs).where(timers).values(due_at=now))
    announce(tx, TOPIC)


def pending(tx: Tx, user: int, now: datetime) -> int:
    """Work that is due, running or to be retried. The timer that waits for silence is not yet work."""
    unfinished = or_(jobs.c.due_at <= now, jobs.c.attempts > 0, jobs.c.leased_until.is_not(None))
    return tx.execute(select(func.count()).where(jobs.c.user == user, unfinished)).scalar_one()
