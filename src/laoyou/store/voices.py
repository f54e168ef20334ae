"""The speakers of each recording, and the voices that people have enrolled. Vectors come and go sealed."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import delete, select, update
from sqlalchemy.dialects.sqlite import insert

from laoyou.domain.media import Media, Voice
from laoyou.store.database import Tx
from laoyou.store.schema import media, user_voices, voices


def put(tx: Tx, file: Media, model: str, heard: Sequence[Voice]) -> None:
    tx.execute(delete(voices).where(voices.c.media == file.pk))
    for voice in heard:
        values = {name: getattr(voice, name) for name in ("number", "seconds", "calm", "name", "is_owner")}
        tx.execute(insert(voices), values | {"media": file.pk, "model": model, "sealed": voice.vector})


def heard(tx: Tx, user: int, model: str, file: Media | None = None) -> list[Voice]:
    """In one of the person's files, or in all. Another model's vector is left out."""
    query = select(voices).join(media).where(media.c.pk == file.pk if file else media.c.user == user)
    rows = tx.execute(query.order_by(voices.c.media, voices.c.number))
    return [
        replace(
            Voice(row.number, row.seconds, calm=tuple(row.calm), name=row.name, is_owner=row.is_owner),
            vector=row.sealed if row.model == model else b"",
            media=row.media,
        )
        for row in rows
    ]


def amend(tx: Tx, voice: Voice, **values: object) -> None:
    tx.execute(update(voices).filter_by(media=voice.media, number=voice.number).values(values))


def enrol(tx: Tx, user: int, model: str, sealed: bytes) -> None:
    values = {"model": model, "sealed": sealed}
    tx.execute(insert(user_voices).values(user=user, **values).on_conflict_do_update(["user"], set_=values))


def enrolled(tx: Tx, model: str, user: int | None = None) -> dict[int, bytes]:
    query = select(user_voices.c.user, user_voices.c.sealed).where(user_voices.c.model == model)
    return {row.user: row.sealed for row in tx.execute(query if user is None else query.filter_by(user=user))}


def withdraw(tx: Tx, user: int) -> None:
    tx.execute(delete(user_voices).where(user_voices.c.user == user))
