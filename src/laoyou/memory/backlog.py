"""Turns that were imported, or stored with no language model. Reading them may cost real money."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from laoyou.domain.memories import Backlog
from laoyou.domain.messages import Message, Stage
from laoyou.language.terms import tokens_for, tokens_in
from laoyou.memory.batches import BATCH_TURNS
from laoyou.memory.prompts import prompt
from laoyou.store import jobs, progress, settings
from laoyou.store.database import Database, Tx

ALLOWANCE = 200
"""Turns that go to the model unasked. They add up, so an import in small calls is still an import."""
BACKDATED = timedelta(days=1)
ANSWER_TOKENS = 200
FRAMING_TOKENS = 12
_USED = "backlog_allowance_used"


def holds(new: Sequence[Message], now: datetime, *, connected: bool) -> list[bool]:
    bulk = sum(message.role == "user" for message in new) > ALLOWANCE
    return [m.stage == Stage.NEW and (bulk or not connected or now - m.at > BACKDATED) for m in new]


def release_if_small(db: Database, now: datetime) -> None:
    with db.read() as tx:
        if not progress.any_held(tx):
            return
    with db.write() as tx:
        turns = int(settings.get(tx, _USED) or 0) + progress.held_turns(tx, ALLOWANCE + 1)
        if turns <= ALLOWANCE:
            settings.put(tx, _USED, str(turns))
            _release(tx, None, now)


def resume(db: Database, now: datetime) -> None:
    """At a start with a language model: what was only sifted is now read properly."""
    release_if_small(db, now)
    with db.write() as tx:
        for bond in progress.awaiting_model(tx):
            jobs.ask_now(tx, bond, "refresh", now)


def estimate(tx: Tx) -> Backlog:
    held = progress.held(tx)
    requests = -(-held.turns // BATCH_TURNS)
    overhead = requests * (tokens_in(prompt("extract", "zh")) + ANSWER_TOKENS) + held.turns * FRAMING_TOKENS
    return Backlog(held.turns, overhead + tokens_for(held.chars, held.bytes), held.last)


def accept(tx: Tx, through: int, now: datetime) -> None:
    settings.put(tx, _USED, "0")
    _release(tx, through, now)


def _release(tx: Tx, through: int | None, now: datetime) -> None:
    for bond in progress.release(tx, through):
        jobs.ask_now(tx, bond, "refresh", now)
