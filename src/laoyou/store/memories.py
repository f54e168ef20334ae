"""Facts and summaries, each with the words that it came from."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, and_, delete, func, insert, select, true, update
from sqlalchemy.dialects.sqlite import insert as upsert

from laoyou.domain.memories import Kind, Memory, Source
from laoyou.domain.messages import Page
from laoyou.domain.people import Bond
from laoyou.store import entries, paging, users
from laoyou.store.changes import announce
from laoyou.store.database import Tx
from laoyou.store.schema import chat_logs, localise, memory_sources, offset_of, owned
from laoyou.store.schema import user_memories as table

_CURRENT = table.c.until.is_(None)


def scope(user: int, avatar_id: str | None = None, kind: Kind | None = None) -> ColumnElement[bool]:
    return owned(table, user, avatar_id=avatar_id, kind=kind)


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
        pinned=row.pinned,
        due_at=row.due_at and localise(row.due_at, row.utc_offset),
        asked=row.asked,
        until=row.until and localise(row.until, row.utc_offset),
        ending=row.ending,
        replaced_by=row.replaced_by,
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


def add(tx: Tx, user: int, memory: Memory, digest: int = 0, topic: str | None = None) -> int:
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
        "topic": topic,
        **{
            name: getattr(memory, name)
            for name in ("text", "pinned", "due_at", "asked", "until", "ending", "replaced_by")
        },
    }
    pk: int = tx.execute(insert(table).returning(table.c.pk), values).scalar_one()
    cite(tx, pk, memory.sources)
    if memory.ending != "corrected":  # the person's history shows what they corrected, and nothing else does
        entries.add_memory(tx, user, pk)
    announce(tx, users.topic(user))
    return pk


def cite(tx: Tx, memory: int, sources: Collection[Source]) -> None:
    if sources:
        rows = [{"memory": memory, "message": source.message, "quote": source.quote} for source in sources]
        tx.execute(upsert(memory_sources).on_conflict_do_nothing(), rows)


def _current_facts(bond: Bond) -> Select[Any]:
    return select(table).where(scope(bond.user, bond.avatar_id, "fact"), _CURRENT)


def _plain(tx: Tx, query: Select[Any]) -> list[Memory]:
    return [_memory(row) for row in tx.execute(query)]


def facts(tx: Tx, bond: Bond) -> list[Memory]:
    """All current facts, oldest first, without their sources."""
    return _plain(tx, _current_facts(bond).order_by(table.c.at, table.c.pk))


def told_in(tx: Tx, bond: Bond, conversation_id: str) -> list[Memory]:
    theirs = select(chat_logs.c.pk).where(
        chat_logs.c.user == bond.user, chat_logs.c.conversation_id == conversation_id
    )
    cited = select(memory_sources.c.memory).where(memory_sources.c.message.in_(theirs))
    notes = select(memory_sources.c.memory).join(chat_logs).where(chat_logs.c.role == "file")
    of_a_file = notes.where(
        memory_sources.c.memory == table.c.pk
    ).exists()  # it must be free to go with its file
    told = select(table).where(table.c.pk.in_(cited), ~of_a_file, _CURRENT)
    found = _plain(tx, told.order_by(table.c.at, table.c.pk))
    return [memory for memory in found if (memory.kind, memory.avatar_id) == ("fact", bond.avatar_id)]


def foremost(tx: Tx, bond: Bond, count: int) -> list[Memory]:
    """The current facts that are among the `count` weightiest or the `count` latest."""
    latest = (table.c.at.desc(), table.c.pk.desc())
    orders = [(table.c.pinned.desc(), table.c.importance.desc(), *latest), latest]
    found = {
        fact.pk: fact
        for order in orders
        for fact in _plain(tx, _current_facts(bond).order_by(*order).limit(count))
    }
    return list(found.values())


def to_ask_about(tx: Tx, bond: Bond, now: datetime, conversation_id: str | None, count: int) -> list[Memory]:
    """Of the facts that no greeting has brought up: what has come due, what is open, then the last news."""
    due, is_latest = table.c.due_at <= now, table.c.conversation_id == (conversation_id or "")
    waiting = _current_facts(bond).where(
        ~table.c.asked, due | (table.c.due_at.is_(None) & (table.c.open | is_latest))
    )
    order = (table.c.due_at, is_latest, table.c.open, table.c.importance, table.c.at)
    rows = tx.execute(waiting.order_by(*(column.desc().nulls_last() for column in order)).limit(count))
    return _with_sources(tx, rows.all())


def twin(tx: Tx, bond: Bond, digest: int) -> Memory | None:
    """The current fact that says the same in the same words."""
    return next(iter(_alike(tx, bond, table.c.digest == digest, _CURRENT)), None)


def on_topic(tx: Tx, bond: Bond, topic: str) -> list[Memory]:
    """Current and superseded, oldest first."""
    return _alike(
        tx, bond, table.c.topic == topic, func.coalesce(table.c.ending, "superseded") == "superseded"
    )


def _alike(tx: Tx, bond: Bond, *conditions: ColumnElement[bool]) -> list[Memory]:
    found = _plain(tx, select(table).where(table.c.user == bond.user, *conditions))
    return sorted((m for m in found if m.avatar_id == bond.avatar_id), key=lambda m: (m.at, m.pk))


def count_facts(tx: Tx, bond: Bond) -> int:
    return tx.execute(_current_facts(bond).with_only_columns(func.count())).scalar_one()


def by_id(tx: Tx, user: int, memory_id: str) -> Memory | None:
    rows = tx.execute(select(table).where(table.c.memory_id == memory_id)).all()
    return next(iter(_with_sources(tx, [row for row in rows if row.user == user])), None)


def exists(tx: Tx, memory_id: str) -> bool:
    """Anyone's."""
    return tx.scalar(select(table.c.pk).where(table.c.memory_id == memory_id)) is not None


def citing(tx: Tx, messages: Collection[int]) -> list[Memory]:
    cited = select(memory_sources.c.memory).where(memory_sources.c.message.in_(messages))
    return _with_sources(tx, tx.execute(select(table).where(table.c.pk.in_(cited))).all())


def predecessors(tx: Tx, pks: Collection[int]) -> list[Memory]:
    return _with_sources(tx, tx.execute(select(table).where(table.c.replaced_by.in_(pks))).all())


def amend(tx: Tx, user: int, pks: Collection[int], **values: object) -> None:
    if pks:
        tx.execute(update(table).where(table.c.pk.in_(pks)).values(values))
        entries.review(tx, user, pks)
        announce(tx, users.topic(user))


def requote(tx: Tx, memory: int, message: int, quote: str) -> None:
    cited = and_(memory_sources.c.memory == memory, memory_sources.c.message == message)
    tx.execute(update(memory_sources).where(cited).values(quote=quote))


def by_pks(tx: Tx, pks: Collection[int]) -> list[Memory]:
    return _with_sources(tx, tx.execute(select(table).where(table.c.pk.in_(pks))).all())


def summary_of(tx: Tx, bond: Bond, conversation_id: str) -> Memory | None:
    query = select(table).where(scope(bond.user, bond.avatar_id, "summary"))
    rows = tx.execute(query.where(table.c.conversation_id == conversation_id)).all()
    return next(iter(_with_sources(tx, rows)), None)


def unsummarised(tx: Tx, bond: Bond, least: int) -> list[str]:
    """The conversations that gave this many facts, and more of them than their summary has seen."""
    is_fact = table.c.kind == "fact"
    latest_fact, summary = (func.max(table.c.pk).filter(which) for which in (is_fact, ~is_fact))
    query = select(table.c.conversation_id).where(scope(bond.user, bond.avatar_id), _CURRENT)
    query = query.group_by(table.c.conversation_id).having(func.count().filter(is_fact) >= least)
    return list(tx.scalars(query.having(latest_fact > func.coalesce(summary, 0))))


def page(
    tx: Tx, user: int, avatar_id: str | None, kind: Kind | None, limit: int, cursor: str | None, *, past: bool
) -> Page[Memory]:
    query = select(table).where(scope(user, avatar_id, kind), true() if past else _CURRENT)
    return paging.newest_first(tx, query, table, limit, cursor, partial(_with_sources, tx))


def remove(tx: Tx, user: int, gone: Sequence[Memory]) -> None:
    """What one had replaced is now replaced by its successor, or holds again."""
    for pk in [memory.pk for memory in gone]:
        for memory in by_pks(tx, [pk]):  # read afresh: removing another may have changed it
            earlier = predecessors(tx, [pk])
            ending = {"until": memory.until, "replaced_by": memory.replaced_by}
            for other in earlier:
                why = memory.ending and (
                    "superseded" if "superseded" in (memory.ending, other.ending) else "refined"
                )
                if other.ending == "corrected":
                    _remove(tx, user, table.c.pk == other.pk)
                else:
                    amend(tx, user, [other.pk], ending=why, **ending)
            if memory.until:  # so that the messages that said it are no longer marked
                amend(tx, user, [pk], until=None, ending=None)
            _remove(tx, user, table.c.pk == pk)


def uncite(tx: Tx, user: int, cited: Sequence[Memory], messages: Collection[int]) -> None:
    """These messages no longer count as their sources. One that rested on them alone goes."""
    if not cited:
        return
    remove(tx, user, [m for m in cited if all(source.message in messages for source in m.sources)])
    pks = [memory.pk for memory in cited]
    tx.execute(
        delete(memory_sources).where(memory_sources.c.memory.in_(pks), memory_sources.c.message.in_(messages))
    )


def remove_all(tx: Tx, user: int, avatar_id: str | None) -> None:
    _remove(tx, user, scope(user, avatar_id))


def _remove(tx: Tx, user: int, which: ColumnElement[bool]) -> None:
    tx.execute(delete(table).where(which))
    entries.note_removal(tx, user)
    announce(tx, users.topic(user))
