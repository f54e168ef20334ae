"""The searchable side of messages, memories and moments. Each change takes the person's next revision."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Text,
    and_,
    bindparam,
    case,
    cast,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    type_coerce,
    update,
)

from laoyou.domain.media import Track
from laoyou.domain.memories import Kind
from laoyou.domain.messages import Role
from laoyou.store.database import Tx
from laoyou.store.schema import chat_logs as log
from laoyou.store.schema import entries, media, memory_sources, moments, users, voices
from laoyou.store.schema import user_memories as memories

_ROOM, _SORTS = 1 << 36, 4
MOMENT_MARK = "@"
"""A moment's id is its file's, this, and its number."""


def of_message(user: int, message: int) -> int:
    """A person's entries have neighbouring keys, so they lie together on disk and load in one sweep."""
    return user * _ROOM + _SORTS * message


def of_memory(user: int, memory: int) -> int:
    return of_message(user, memory) + 1


def of_moment(user: int, moment: int) -> int:
    return of_message(user, moment) + 2


def source_of(entry: int) -> int:
    """The pk of the message, memory or moment."""
    return entry % _ROOM // _SORTS


def by_source(found: Collection[int]) -> list[list[int]]:
    """The pks of the messages, of the memories and of the moments."""
    return [[source_of(entry) for entry in found if entry % _SORTS == sort] for sort in range(3)]


@dataclass(frozen=True, slots=True)
class Reading:
    """What `recall` made of a text."""

    terms: bytes
    traits: bytes
    pieces: bytes = b""
    vectors: bytes = b""


class Entry(NamedTuple):
    """Times are microseconds since 1970: a hundred thousand of these are loaded at once."""

    pk: int
    avatar_id: str
    conversation_id: str | None
    kind: Kind
    role: Role | None
    name: str | None
    at: int
    utc_offset: int
    importance: float
    outdated: bool
    shown: bool
    """False for a fact that a fuller one says too."""
    successor: int
    uses: int
    used_at: int
    recipe: str
    text: str | None
    label: str | None
    """These two only where the reading is still to be made."""
    media: int
    track: Track | None
    is_described: bool
    picture_model: str | None
    picture: bytes | None
    arousal: float | None
    speaker_name: str | None
    terms: bytes
    traits: bytes
    pieces: bytes
    vectors: bytes


class Content(NamedTuple):
    id: str
    text: str
    media_id: str | None
    speaker: int | None
    speaker_name: str | None
    details: dict[str, Any] | None
    """Of a moment."""


def _either(name: str) -> ColumnElement[object]:
    return func.coalesce(log.c[name], memories.c[name], media.c[name])


# A moment that stands for the message that its file was sent with has that message's text, and goes with it.
_JOINED = (
    entries.outerjoin(log)
    .outerjoin(memories, entries.c.memory == memories.c.pk)
    .outerjoin(moments, entries.c.moment == moments.c.pk)
    .outerjoin(media, moments.c.media == media.c.pk)
)
_TEXT = func.coalesce(log.c.kept, log.c.content, memories.c.text, moments.c.text)
_SPEAKER = select(voices.c.name).where(
    voices.c.media == moments.c.media, voices.c.number == moments.c.speaker
)
_IS_UNREAD = entries.c.recipe.not_in(bindparam("recipes", expanding=True))
_THEIRS = entries.c.user == bindparam("user")
_CHANGED = select(
    entries.c.pk,
    _either("avatar_id"),
    func.coalesce(media.c.media_id + moments.c.track, log.c.conversation_id, memories.c.conversation_id),
    func.coalesce(memories.c.kind, media.c.kind, "message"),
    log.c.role,
    log.c.name,
    type_coerce(_either("at"), BigInteger),
    _either("utc_offset"),
    case((memories.c.pinned, 1.0), else_=func.coalesce(memories.c.importance, 0.5)),
    entries.c.outdated,
    memories.c.ending.is_distinct_from("refined"),
    func.coalesce(entries.c.successor, 0),
    entries.c.uses,
    func.coalesce(type_coerce(entries.c.used_at, BigInteger), 0),
    entries.c.recipe,
    case((_IS_UNREAD, _TEXT)),
    case((_IS_UNREAD, moments.c.label)),
    func.coalesce(moments.c.media, 0),
    *moments.c["track", "is_described", "picture_model", "picture"],
    moments.c.details["arousal"].as_float(),
    case((moments.c.speaker.is_not(None), _SPEAKER.scalar_subquery())),
    *entries.c["terms", "traits", "pieces", "vectors"],
).select_from(_JOINED)
_AFRESH = _CHANGED.where(entries.c.pk.in_(bindparam("pks", expanding=True)))
_CHANGED = _CHANGED.where(_THEIRS, entries.c.revision > bindparam("after"))
_links, _linked = moments.alias(), media.alias()
_SENT_WITH = select(func.min(_linked.c.media_id)).where(
    _links.c.message == entries.c.message, _links.c.media == _linked.c.pk, ~_links.c.struck
)
_TEXTS = (
    select(
        entries.c.pk,
        func.coalesce(
            media.c.media_id + MOMENT_MARK + cast(moments.c.pk, Text), log.c.message_id, memories.c.memory_id
        ),
        _TEXT,
        func.coalesce(media.c.media_id, _SENT_WITH.scalar_subquery()),
        moments.c.speaker,
        _SPEAKER.scalar_subquery(),
        moments.c.details,
    )
    .select_from(_JOINED)
    .where(entries.c.pk.in_(bindparam("pks", expanding=True)))
)
_REVISIONS = select(users.c.revision, users.c.removed_in).where(users.c.pk == bindparam("user"))
_REVISE = (
    update(users)
    .where(users.c.pk == bindparam("user"))
    .values(revision=users.c.revision + 1)
    .returning(users.c.revision)
)
_ADD = insert(entries)


def _revise(tx: Tx, user: int) -> int:
    return tx.scalar(_REVISE, {"user": user}) or 0


def add_messages(tx: Tx, user: int, pks: Collection[int]) -> None:
    if pks:
        shared = {"user": user, "revision": _revise(tx, user)}
        tx.execute(_ADD, [shared | {"pk": of_message(user, pk), "message": pk} for pk in pks])


def add_memory(tx: Tx, user: int, pk: int) -> None:
    tx.execute(_ADD, {"user": user, "revision": _revise(tx, user), "pk": of_memory(user, pk), "memory": pk})


def add_moments(tx: Tx, user: int, pks: Collection[int], message: int | None = None) -> None:
    if pks:
        shared = {"user": user, "revision": _revise(tx, user), "message": message}
        tx.execute(_ADD, [shared | {"pk": of_moment(user, pk), "moment": pk} for pk in pks])


def reread(tx: Tx, user: int, which: ColumnElement[bool]) -> None:
    """Their texts have changed, and what they lost must not stay behind in their terms or vectors.

    An index only ever adds terms, so tell it with `users.note_forgetting`.
    """
    blank = dict.fromkeys(["terms", "traits", "pieces", "vectors"])
    tx.execute(update(entries).where(which).values(recipe="", revision=_revise(tx, user), **blank))


def reread_memory(tx: Tx, user: int, pk: int) -> None:
    reread(tx, user, entries.c.memory == pk)


def move(tx: Tx, source: int, target: int) -> None:
    shift = (target - source) * _ROOM
    moved = {"user": target, "pk": entries.c.pk + shift, "successor": entries.c.successor + shift}
    tx.execute(update(entries).where(entries.c.user == source).values(revision=_revise(tx, target), **moved))


def note_removal(tx: Tx, user: int) -> None:
    tx.execute(update(users).where(users.c.pk == user).values(removed_in=_revise(tx, user)))


def remove_messages(tx: Tx, user: int, which: ColumnElement[bool]) -> None:
    tx.execute(delete(entries).where(entries.c.message.in_(select(log.c.pk).where(which))))
    note_removal(tx, user)


def count_use(tx: Tx, user: int, pks: Collection[int], now: datetime) -> None:
    if pks:
        used = update(entries).where(entries.c.pk.in_(pks))
        tx.execute(used.values(uses=entries.c.uses + 1, used_at=now, revision=_revise(tx, user)))


def review(tx: Tx, user: int, facts: Collection[int]) -> None:
    """These facts have changed. A superseded one outdates the messages and summaries that say it."""
    said, cited, later = (memory_sources.alias() for _ in range(3))
    fact, base = memories.alias(), of_message(user, 0)
    messages = select(memory_sources.c.message).where(memory_sources.c.memory.in_(facts))
    summaries = (
        select(cited.c.memory)
        .join(memories, memories.c.pk == cited.c.memory)
        .where(cited.c.message.in_(messages), memories.c.kind == "summary")
    )
    itself = fact.c.pk == entries.c.memory
    superseded = and_(said.c.memory == fact.c.pk, fact.c.ending == "superseded")
    sums_up = and_(cited.c.memory == entries.c.memory, cited.c.message == said.c.message, superseded)
    said_later = (
        select(func.max(later.c.message))
        .where(said.c.message == entries.c.message, superseded, later.c.memory == fact.c.replaced_by)
        .scalar_subquery()
    )
    replacement = select(fact.c.replaced_by).where(itself).scalar_subquery()
    revision = _revise(tx, user)
    for which, outdated, successor in (
        (
            entries.c.memory.in_(facts),
            exists().where(itself, fact.c.until.is_not(None)),
            base + _SORTS * replacement + 1,
        ),
        (
            entries.c.message.in_(messages) & entries.c.moment.is_(None),
            func.coalesce(said_later != entries.c.message, False),
            base + _SORTS * said_later,
        ),
        (entries.c.memory.in_(summaries), exists().where(sums_up), None),
    ):
        tx.execute(
            update(entries).where(which).values(outdated=outdated, successor=successor, revision=revision)
        )


def revisions(tx: Tx, user: int) -> tuple[int, int]:
    """The person's latest, and the latest that removed an entry."""
    row = tx.execute(_REVISIONS, {"user": user}).first()
    return (row.revision, row.removed_in) if row else (0, 0)


def changed(tx: Tx, user: int, after: int, recipes: Collection[str]) -> Iterator[list[Entry]]:
    found = tx.execute(_CHANGED, {"user": user, "after": after, "recipes": list(recipes)})
    for rows in found.partitions(10_000):
        yield list(map(Entry._make, rows))


def all_pks(tx: Tx, user: int) -> list[int]:
    return list(tx.scalars(select(entries.c.pk).where(_THEIRS), {"user": user}))


def contents(tx: Tx, pks: Collection[int]) -> dict[int, Content]:
    """Of each that still exists."""
    return {pk: Content(*content) for pk, *content in tx.execute(_TEXTS, {"pks": list(pks)})}


def unread(tx: Tx, user: int, recipes: Collection[str], limit: int) -> list[Entry]:
    """Entries that none of these recipes has read."""
    waiting = select(entries.c.pk).where(_THEIRS, entries.c.recipe.not_in(recipes)).limit(limit)
    return afresh(tx, tx.scalars(waiting, {"user": user}).all())


def afresh(tx: Tx, pks: Collection[int]) -> list[Entry]:
    """With their texts, to be read."""
    return list(map(Entry._make, tx.execute(_AFRESH, {"pks": list(pks), "recipes": []})))


def owners_of_unread(tx: Tx, recipe: str) -> list[int]:
    other = [
        exists().where(entries.c.user == users.c.pk, side)
        for side in (entries.c.recipe < recipe, entries.c.recipe > recipe)
    ]
    return list(tx.scalars(select(users.c.pk).where(or_(*other))))


def save(tx: Tx, user: int, recipe: str, readings: Mapping[int, Reading]) -> None:
    if readings:
        statement = update(entries).where(entries.c.pk == bindparam("entry"))
        rows = [
            {"entry": pk, "terms": r.terms, "traits": r.traits, "pieces": r.pieces, "vectors": r.vectors}
            for pk, r in readings.items()
        ]
        tx.execute(statement.values(recipe=recipe, revision=_revise(tx, user)), rows)
