"""Facts and summaries, each with the words that it came from."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, delete, exists, func, insert, select
from sqlalchemy.dialects.sqlite import insert as upsert

from laoyou.domain.memories import Kind, Memory, Source
from laoyou.domain.messages import Page
from laoyou.domain.people import Bond
from laoyou.store import paging, users
from laoyou.store.changes import announce
from laoyou.store.database import Tx
from laoyou.store.schema import chat_logs, localise, memory_sources, offset_of
from laoyou.store.schema import user_memories as table


def scope(user: int, avatar_id: str | None = None, kind: Kind | None = None) -> ColumnElement[bool]:
    wanted = {"user": user, "avatar_id": avatar_id, "kind": kind}
    return and_(*(table.c[name] == value for name, value in wanted.items() if value is not None))


def _memory(row: Row[Any], sources: Sequence[Source] = ()) -> Memory:
    return Memory(
        pk=row.pk,
        id=row.memory_id,
        kind=row.kind,
        avatar_id=row.avatar_id,
        text=row.text,
        at=localise(row.at, row.utc_offset),
        origin=row.origin,
        importance=row.importance,
        open=row.open,
        conversation_id=row.conversation_id,
        sources=tuple(sources),
    )


def _with_sources(tx: Tx, rows: Sequence[Row[Any]]) -> list[Memory]:
    cited = (
        select(
            memory_sources.c.memory,
            chat_logs.c.pk,
            chat_logs.c.message_id,
            chat_logs.c.role,
            memory_sources.c.quote,
        )
        .join_from(memory_sources, chat_logs)
        .where(memory_sources.c.memory.in_([row.pk for row in rows]))
        .order_by(chat_logs.c.at, chat_logs.c.pk)
    )
    sources = defaultdict(list)
    for memory, *source in tx.execute(cited):
        sources[memory].append(Source(*source))
    return [_memory(row, sources[row.pk]) for row in rows]


def add(tx: Tx, user: int, memory: Memory, digest: int = 0) -> int:
    values = {
        "user": user,
        "avatar_id": memory.avatar_id,
        "memory_id": memory.id,
        "kind": memory.kind,
        "origin": memory.origin,
        "at": memory.at,
        "utc_offset": offset_of(memory.at),
        "importance": memory.importance,
        "open": memory.open,
        "conversation_id": memory.conversation_id,
        "digest": digest,
        "text": memory.text,
    }
    pk: int = tx.execute(insert(table).returning(table.c.pk), values).scalar_one()
    cite(tx, pk, memory.sources)
    announce(tx, users.topic(user))
    return pk


def cite(tx: Tx, memory: int, sources: Collection[Source]) -> None:
    if sources:
        rows = [{"memory": memory, "message": source.message, "quote": source.quote} for source in sources]
        tx.execute(upsert(memory_sources).on_conflict_do_nothing(), rows)


def facts(tx: Tx, bond: Bond) -> list[Memory]:
    """All current facts, oldest first, without their sources."""
    query = select(table).where(scope(bond.user, bond.avatar_id, "fact")).order_by(table.c.at, table.c.pk)
    return [_memory(row) for row in tx.execute(query)]


def twin(tx: Tx, bond: Bond, digest: int) -> Memory | None:
    """The current fact that says the same in the same words."""
    rows = tx.execute(select(table).where(table.c.user == bond.user, table.c.digest == digest))
    return next((_memory(row) for row in rows if row.avatar_id == bond.avatar_id), None)


def count_facts(tx: Tx, bond: Bond) -> int:
    return tx.execute(select(func.count()).where(scope(bond.user, bond.avatar_id, "fact"))).scalar_one()


def by_pks(tx: Tx, pks: Collection[int]) -> list[Memory]:
    return _with_sources(tx, tx.execute(select(table).where(table.c.pk.in_(pks))).all())


def summary_of(tx: Tx, bond: Bond, conversation_id: str) -> Memory | None:
    query = select(table).where(scope(bond.user, bond.avatar_id, "summary"))
    rows = tx.execute(query.where(table.c.conversation_id == conversation_id)).all()
    return next(iter(_with_sources(tx, rows)), None)


def page(
    tx: Tx, user: int, avatar_id: str | None, kind: Kind | None, limit: int, cursor: str | None
) -> Page[Memory]:
    query = select(table).where(scope(user, avatar_id, kind))
    return paging.newest_first(tx, query, table, limit, cursor, partial(_with_sources, tx))


def remove(tx: Tx, user: int, pks: Collection[int]) -> None:
    _remove(tx, user, table.c.pk.in_(pks))


def remove_sifted(tx: Tx, user: int, messages: Collection[int]) -> None:
    """Take back the word-for-word facts that these messages gave, unless others gave them too."""
    cited = select(memory_sources.c.memory).where(memory_sources.c.message.in_(messages))
    sifted = select(table.c.pk).where(table.c.pk.in_(cited), table.c.kind == "fact")
    pks = tx.scalars(sifted.where(table.c.origin == "sifted")).all()
    if pks:
        theirs = and_(memory_sources.c.memory.in_(pks), memory_sources.c.message.in_(messages))
        tx.execute(delete(memory_sources).where(theirs))
        _remove(tx, user, table.c.pk.in_(pks) & ~exists().where(memory_sources.c.memory == table.c.pk))


def remove_all(tx: Tx, user: int, avatar_id: str | None) -> None:
    _remove(tx, user, scope(user, avatar_id))


def _remove(tx: Tx, user: int, which: ColumnElement[bool]) -> None:
    tx.execute(delete(table).where(which))
    announce(tx, users.topic(user))
