"""Which messages are still to be read for facts, and how the last refresh went."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, LargeBinary, and_, bindparam, func, literal_column, select, update
from sqlalchemy.dialects.sqlite import insert

from laoyou.domain.memories import Status, Tokens
from laoyou.domain.messages import Message, Stage
from laoyou.domain.people import Bond
from laoyou.store import messages, users
from laoyou.store.database import Tx
from laoyou.store.schema import chat_logs as log
from laoyou.store.schema import refreshes

_HELD = log.c.held == literal_column("1")  # as the partial index spells it
_TURN = log.c.role == "user"
_COSTS = log.c.role.in_(["user", "file"])
"""A file is no turn, but costs the language model as much."""
_NEW_TURNS = select(func.count()).select_from(
    select(log.c.pk)
    .where(log.c.user == bindparam("user"), log.c.avatar_id == bindparam("avatar_id"))
    .where(log.c.stage == Stage.NEW, _TURN)
    .limit(bindparam("most"))
    .subquery()
)


@dataclass(frozen=True, slots=True)
class Unread:
    """A message that waits for a refresh, without its text."""

    pk: int
    is_turn: bool
    is_file: bool
    stage: Stage
    held: bool
    failures: int


@dataclass(frozen=True, slots=True)
class Held:
    turns: int
    chars: int
    bytes: int
    last: int


def _unread(bond: Bond) -> ColumnElement[bool]:
    return and_(messages.scope(bond.user, bond.avatar_id), log.c.stage.in_([Stage.NEW, Stage.SIFTED]))


def new_turns(tx: Tx, bond: Bond, most: int = 2**62) -> int:
    count: int = tx.execute(
        _NEW_TURNS, {"user": bond.user, "avatar_id": bond.avatar_id, "most": most}
    ).scalar_one()
    return count


def unread(tx: Tx, bond: Bond) -> list[Unread]:
    """In the order in which they were said."""
    columns = select(log.c.pk, _TURN, log.c.role == "file", log.c.stage, log.c.held, log.c.failures)
    rows = tx.execute(columns.add_columns(log.c.at).where(_unread(bond))).all()
    return [Unread(*row[:-1]) for row in sorted(rows, key=lambda row: (row.at, row.pk))]


def unchanged(tx: Tx, batch: Collection[Message]) -> bool:
    """False if the batch was read by another worker, cleared or erased while we worked on it."""
    return set(messages.by_pks(tx, [message.pk for message in batch])) == set(batch)


def advance(tx: Tx, batch: Collection[Message], stage: Stage) -> None:
    values: dict[str, Any] = {"stage": stage} | ({"held": False} if stage is Stage.EXTRACTED else {})
    tx.execute(update(log).where(log.c.pk.in_([message.pk for message in batch])).values(values))


def count_failure(tx: Tx, batch: Collection[Message]) -> None:
    pks = [message.pk for message in batch]
    tx.execute(update(log).where(log.c.pk.in_(pks)).values(failures=log.c.failures + 1))


def failed(tx: Tx, bond: Bond) -> set[int]:
    return set(tx.scalars(select(log.c.pk).where(_unread(bond), log.c.failures > 0)))


def any_held(tx: Tx) -> bool:
    return tx.scalar(select(log.c.pk).where(_HELD).limit(1)) is not None


def held_turns(tx: Tx, most: int) -> int:
    turns = select(log.c.pk).where(_HELD, _COSTS).limit(most).subquery()
    return tx.execute(select(func.count()).select_from(turns)).scalar_one()


def held(tx: Tx) -> Held:
    sizes = (func.length(log.c.content), func.length(log.c.content.cast(LargeBinary)))
    columns = (func.count().filter(_COSTS), *map(func.sum, sizes), func.max(log.c.pk))
    return Held(*(value or 0 for value in tx.execute(select(*columns).where(_HELD)).one()))


def release(tx: Tx, through: int | None = None) -> list[Bond]:
    """Let held messages go to the language model, and say whose they are."""
    chosen = _HELD if through is None else and_(_HELD, log.c.pk <= through)
    bonds = [Bond(*row) for row in tx.execute(select(log.c.user, log.c.avatar_id).where(chosen).distinct())]
    tx.execute(update(log).where(chosen).values(held=False))
    return bonds


def awaiting_model(tx: Tx) -> list[Bond]:
    sifted = select(log.c.user, log.c.avatar_id).where(log.c.stage == Stage.SIFTED, ~log.c.held)
    return [Bond(*row) for row in tx.execute(sifted.distinct())]


def record(tx: Tx, bond: Bond, spent: Tokens | None = None, **values: datetime | str | None) -> None:
    """Add to the tokens spent, and set `last_updated`, `extraction_error` or `chat_error`."""
    if users.by_pk(tx, bond.user) is None:
        return  # erased while the model was answering
    spent = spent or Tokens()
    counts = {"prompt_tokens": spent.prompt, "completion_tokens": spent.completion}
    sums = {name: refreshes.c[name] + count for name, count in counts.items()}
    statement = insert(refreshes).values(user=bond.user, avatar_id=bond.avatar_id, **counts, **values)
    tx.execute(statement.on_conflict_do_update(["user", "avatar_id"], set_={**sums, **values}))


def clear_errors(tx: Tx, user: int, avatar_id: str | None) -> None:
    """A provider's error may quote what it was sent."""
    statement = update(refreshes).where(refreshes.c.user == user)
    if avatar_id is not None:
        statement = statement.where(refreshes.c.avatar_id == avatar_id)
    tx.execute(statement.values(extraction_error=None, chat_error=None))


def status(tx: Tx, bond: Bond) -> Status:
    counted = Status(
        turns_since_refresh=new_turns(tx, bond),
        held_turns=tx.execute(select(func.count()).where(_unread(bond), log.c.held, _COSTS)).scalar_one(),
    )
    theirs = select(refreshes).where(refreshes.c.user == bond.user, refreshes.c.avatar_id == bond.avatar_id)
    row = tx.execute(theirs).first()
    if row is None:
        return counted
    return replace(
        counted,
        last_updated=row.last_updated,
        tokens=Tokens(row.prompt_tokens, row.completion_tokens),
        last_error=row.extraction_error or row.chat_error,
    )
