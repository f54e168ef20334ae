"""The files that people have shown, and how far each has been read."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, delete, func, insert, select, update

from laoyou.domain.media import Media, MediaKind, Work
from laoyou.domain.messages import Page
from laoyou.store import blobs, entries, moments, paging
from laoyou.store.database import Tx
from laoyou.store.schema import localise, media, offset_of, owned

_AS_THEY_ARE = [field.name for field in fields(Media) if field.name not in ("id", "at", "skipped", "pk")]


def _scope(user: int, avatar_id: str | None, kind: MediaKind | None = None) -> ColumnElement[bool]:
    return owned(media, user, avatar_id=avatar_id, kind=kind)


def _build(rows: Sequence[Row[Any]]) -> list[Media]:
    return [
        Media(
            id=row.media_id,
            pk=row.pk,
            at=localise(row.at, row.utc_offset),
            skipped=row.skipped or {},
            **{name: getattr(row, name) for name in _AS_THEY_ARE},
        )
        for row in rows
    ]


def _all(tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Media]:
    return _build(tx.execute(select(media).where(*conditions).order_by(media.c.pk).limit(limit)).all())


def add(tx: Tx, file: Media) -> None:
    """Its blob is held, unless the person has this content already: then that blob is shared."""
    values = {name: getattr(file, name) for name in _AS_THEY_ARE}
    if twins := with_content(tx, file.user, file.sha256):
        values["blob"] = twins[0].blob
    else:
        blobs.hold(tx, file.blob)
    tx.execute(insert(media), values | {"media_id": file.id, "at": file.at, "utc_offset": offset_of(file.at)})


def by_id(tx: Tx, media_id: str) -> Media | None:
    return next(iter(_all(tx, media.c.media_id == media_id)), None)


def by_pk(tx: Tx, pk: int) -> Media | None:
    return next(iter(_all(tx, media.c.pk == pk)), None)


def with_content(tx: Tx, user: int, sha256: str) -> list[Media]:
    """One for each avatar that was shown it. They share a blob."""
    return _all(tx, media.c.user == user, media.c.sha256 == sha256)


def page(
    tx: Tx, user: int, avatar_id: str | None, kind: MediaKind | None, limit: int, cursor: str | None
) -> Page[Media]:
    return paging.newest_first(
        tx, select(media).where(_scope(user, avatar_id, kind)), media, limit, cursor, _build
    )


def waiting(tx: Tx, user: int, work: Work, limit: int | None = None) -> list[Media]:
    return _all(tx, media.c.user == user, media.c.waits_for == work, limit=limit)


def count_waiting(tx: Tx, user: int) -> int:
    return tx.execute(select(func.count()).where(media.c.user == user, media.c.waits_for > "")).scalar_one()


_INCOMPLETE = and_(media.c.skipped.is_not(None), media.c.waits_for.is_(None), ~media.c.concealed)


def incomplete(tx: Tx, user: int) -> list[Media]:
    return _all(tx, media.c.user == user, _INCOMPLETE)


def owners_of_incomplete(tx: Tx) -> list[int]:
    return list(tx.scalars(select(media.c.user).where(_INCOMPLETE).distinct()))


def amend(tx: Tx, file: Media, **values: object) -> None:
    values |= {"skipped": None} if values.get("skipped") == {} else {}
    tx.execute(update(media).where(media.c.pk == file.pk).values(values))


def conceal(tx: Tx, file: Media) -> None:
    _conceal(tx, file.user, media.c.pk == file.pk)


def conceal_all(tx: Tx, user: int, avatar_id: str | None) -> None:
    """Keep the files for the person to open, and out of every prompt, extraction and search."""
    _conceal(tx, user, _scope(user, avatar_id))


def _conceal(tx: Tx, user: int, which: ColumnElement[bool]) -> None:
    tx.execute(update(media).where(which).values(concealed=True))
    moments.strike_all(tx, user, select(media.c.pk).where(which))


def remove(tx: Tx, file: Media) -> None:
    _remove(tx, file.user, media.c.pk == file.pk)


def remove_all(tx: Tx, user: int, avatar_id: str | None) -> None:
    _remove(tx, user, _scope(user, avatar_id))


def _remove(tx: Tx, user: int, which: ColumnElement[bool]) -> None:
    """Their blobs go at the next sweep."""
    names = set(tx.scalars(delete(media).where(which).returning(media.c.blob)))
    blobs.release(tx, [name for name in names if not _all(tx, media.c.blob == name, limit=1)])
    entries.note_removal(tx, user)
