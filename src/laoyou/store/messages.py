"""The message log."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, bindparam, delete, func, select, tuple_, update
from sqlalchemy.dialects.sqlite import insert

from laoyou.domain.messages import Message, Page, Stage
from laoyou.domain.people import Bond
from laoyou.store import entries, paging, schema
from laoyou.store.database import Tx
from laoyou.store.schema import chat_logs as log
from laoyou.store.schema import localise, media, moments, offset_of, owned

MOST_VARIABLES = 30_000
"""SQLite, as it is usually built, takes no more in one statement."""
_ALOUD = ("user", "assistant")
SPOKEN = and_(log.c.role.in_(_ALOUD), func.coalesce(log.c.kept, "all") != "")
"""Said by the person or the avatar, and not cleared: the only messages that reach a prompt."""

_ADD = insert(log).on_conflict_do_nothing(["user", "message_id"]).returning(log.c.pk, log.c.role, log.c.kept)
_PREVIOUS = (
    select(log.c.conversation_id, log.c.at)
    .where(log.c.user == bindparam("user"), log.c.avatar_id == bindparam("avatar_id"))
    .where(log.c.at <= bindparam("at"), log.c.role != "given")
    .order_by(log.c.at.desc(), log.c.pk.desc())
    .limit(1)
)
_HELD_ALOUD = and_(log.c.role.in_(_ALOUD), ~log.c.replaced)
_TAIL = _PREVIOUS.with_only_columns(log).where(_HELD_ALOUD).limit(bindparam("most"))


def scope(user: int, avatar_id: str | None) -> ColumnElement[bool]:
    return owned(log, user, avatar_id=avatar_id)


def build(rows: Sequence[Row[Any]]) -> list[Message]:
    return [
        Message(
            pk=row.pk,
            id=row.message_id,
            avatar_id=row.avatar_id,
            conversation_id=row.conversation_id,
            role=row.role,
            name=row.name,
            at=localise(row.at, row.utc_offset),
            content=row.content,
            text=row.content if row.kept is None else row.kept,
            stage=Stage(row.stage),
            failures=row.failures,
            replaced=row.replaced,
        )
        for row in rows
    ]


def add(tx: Tx, user: int, messages: Sequence[Message], held: Sequence[bool]) -> list[int]:
    """Store the messages whose ids are new to this person. Gives those of them that are to be searched."""
    rows = [
        {
            "user": user,
            "avatar_id": message.avatar_id,
            "message_id": message.id,
            "conversation_id": message.conversation_id,
            "role": message.role,
            "name": message.name,
            "at": message.at,
            "utc_offset": offset_of(message.at),
            "stage": message.stage,
            "held": waits,
            "failures": 0,
            "replaced": message.replaced,
            "kept": None if message.text == message.content != "" else message.text,
            "content": message.content,
        }
        for message, waits in zip(messages, held, strict=True)
    ]
    added = sorted(pk for pk, role, kept in tx.execute(_ADD, rows) if role in _ALOUD and kept != "")
    entries.add_messages(tx, user, added)
    return added


def previous(tx: Tx, bond: Bond, message: Message) -> Message | None:
    """The spoken message before this one."""
    before = tuple_(log.c.at, log.c.pk) < (message.at, message.pk)
    return next(iter(_latest(tx, 1, scope(bond.user, bond.avatar_id), SPOKEN, before)), None)


def following(tx: Tx, bond: Bond, message: Message) -> Message | None:
    """The spoken message after this one."""
    after = tuple_(log.c.at, log.c.pk) > (message.at, message.pk)
    query = select(log).where(scope(bond.user, bond.avatar_id), SPOKEN, after)
    return next(iter(build(tx.execute(query.order_by(log.c.at, log.c.pk).limit(1)).all())), None)


def previous_turn(tx: Tx, bond: Bond, message: Message) -> Message | None:
    """The person's last message before this one, even if it has been forgotten."""
    before = tuple_(log.c.at, log.c.pk) < (message.at, message.pk)
    return next(
        iter(_latest(tx, 1, scope(bond.user, bond.avatar_id), log.c.role == "user", ~log.c.replaced, before)),
        None,
    )


def last_heard(tx: Tx, bond: Bond, until: datetime) -> tuple[str, datetime] | None:
    """The conversation and time of the latest message of any kind."""
    row = tx.execute(_PREVIOUS, {"user": bond.user, "avatar_id": bond.avatar_id, "at": until}).first()
    return (row.conversation_id, row.at) if row else None


def by_id(tx: Tx, user: int, message_id: str) -> Message | None:
    return next(iter(_latest(tx, 1, log.c.user == user, log.c.message_id == message_id)), None)


def taken(tx: Tx, user: int, message_ids: Collection[str]) -> set[str]:
    return set(
        tx.scalars(select(log.c.message_id).where(log.c.user == user, log.c.message_id.in_(message_ids)))
    )


def by_pks(tx: Tx, pks: Collection[int]) -> list[Message]:
    """In the order in which they were said."""
    every, some = list(pks), select(log).where(log.c.pk.in_(bindparam("pks", expanding=True)))
    parts = (every[start : start + MOST_VARIABLES] for start in range(0, len(every), MOST_VARIABLES))
    rows = [row for part in parts for row in tx.execute(some, {"pks": part})]
    return build(sorted(rows, key=lambda row: (row.at, row.pk)))


def _latest(tx: Tx, limit: int | None, *conditions: ColumnElement[bool]) -> list[Message]:
    query = select(log).where(*conditions).order_by(log.c.at.desc(), log.c.pk.desc()).limit(limit)
    return build(tx.execute(query).all())[::-1]


def recent(tx: Tx, bond: Bond, limit: int, until: datetime) -> list[Message]:
    """The latest spoken messages, oldest first."""
    return _latest(tx, limit, scope(bond.user, bond.avatar_id), SPOKEN, log.c.at <= until)


def tail(tx: Tx, bond: Bond, limit: int, until: datetime) -> list[Message]:
    """The latest of the conversation as it was held, struck or not, oldest first."""
    asked = {"user": bond.user, "avatar_id": bond.avatar_id, "at": until, "most": limit}
    return build(tx.execute(_TAIL, asked).all())[::-1]


def struck(tx: Tx, bond: Bond, limit: int) -> list[Message]:
    """The latest that have lost anything, of as many as a client may still be sending."""
    latest = (
        select(log.c.pk).where(scope(bond.user, bond.avatar_id)).order_by(log.c.at.desc()).limit(25 * limit)
    )
    return _latest(tx, None, log.c.pk.in_(latest), log.c.kept.is_not(None), _HELD_ALOUD)


def stands(tx: Tx, user: int, message_id: str) -> bool:
    message = by_id(tx, user, message_id)
    return message is not None and not message.replaced


def mark_replaced(tx: Tx, user: int, pks: Collection[int]) -> None:
    if pks:
        values = {"replaced": True, "kept": "", "stage": Stage.EXTRACTED, "held": False}
        tx.execute(update(log).where(log.c.pk.in_(pks)).values(values))
        entries.remove_messages(tx, user, log.c.pk.in_(pks))


def latest_turn(tx: Tx, bond: Bond) -> Message | None:
    return next(iter(_latest(tx, 1, scope(bond.user, bond.avatar_id), SPOKEN, log.c.role == "user")), None)


def conversation(tx: Tx, bond: Bond, conversation_id: str) -> list[Message]:
    """Its spoken messages, oldest first."""
    found = _latest(tx, None, log.c.user == bond.user, log.c.conversation_id == conversation_id, SPOKEN)
    return [message for message in found if message.avatar_id == bond.avatar_id]


def page(
    tx: Tx, user: int, avatar_id: str | None, limit: int, cursor: str | None, *, whole: bool = False
) -> Page[Message]:
    """`whole` adds the replaced turns and the facts that were given outright."""

    def with_files(rows: Sequence[Row[Any]]) -> list[Message]:
        files = sent_with(tx, [row.pk for row in rows])
        return [replace(m, media_ids=tuple(files[m.pk])) if m.pk in files else m for m in build(rows)]

    theirs = select(log).where(scope(user, avatar_id), log.c.role != "file")
    theirs = theirs if whole else theirs.where(~log.c.replaced, log.c.role != "given")
    return paging.newest_first(tx, theirs, log, limit, cursor, with_files)


def sent_with(tx: Tx, pks: Collection[int]) -> dict[int, list[str]]:
    """The ids of the files, for each of these messages that has any."""
    files: dict[int, list[str]] = {}
    links = select(moments.c.message, media.c.media_id).join_from(moments, media).order_by(moments.c.pk)
    for message, media_id in tx.execute(links.where(moments.c.message.in_(pks), moments.c.track == "said")):
        files.setdefault(message, []).append(media_id)
    return files


def rewrite(tx: Tx, note: Message, content: str) -> None:
    """A file's note, once more is known of the file. It is then read for facts again."""
    values = {"content": content, "kept": None, "stage": Stage.NEW, "failures": 0}
    tx.execute(update(log).where(log.c.pk == note.pk).values(values))


def conceal_all(tx: Tx, user: int, avatar_id: str | None) -> None:
    """Keep the messages for the person to read, and out of every prompt, extraction and search."""
    tx.execute(update(log).where(scope(user, avatar_id)).values(kept="", stage=Stage.EXTRACTED, held=False))
    entries.remove_messages(tx, user, scope(user, avatar_id))


def remove_all(tx: Tx, user: int, avatar_id: str | None) -> None:
    tx.execute(delete(log).where(scope(user, avatar_id)))
    entries.note_removal(tx, user)


def leave(tx: Tx, user: int, message: Message, text: str) -> None:
    """Only this much of it may still be remembered."""
    done = {} if text else {"stage": Stage.EXTRACTED, "held": False}
    tx.execute(update(log).where(log.c.pk == message.pk).values(kept=text, **done))
    if text:
        entries.reread(tx, user, schema.entries.c.message == message.pk)
    else:
        entries.remove_messages(tx, user, log.c.pk == message.pk)


def remove(tx: Tx, user: int, message: Message) -> None:
    tx.execute(delete(log).where(log.c.pk == message.pk))
    entries.note_removal(tx, user)
