"""Sealed face templates."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Row, delete, func, insert, select

from laoyou.store import consents
from laoyou.store.changes import announce
from laoyou.store.database import Tx
from laoyou.store.schema import user_faces

TOPIC, REMOVED = "faces", "faces removed"


def add(
    tx: Tx, user: int, model: str, templates: Sequence[bytes], now: datetime, keep: int, *, learned: bool
) -> None:
    """Keep only the newest `keep` of this sort: what is learned never displaces what was registered."""
    shared = {"user": user, "model": model, "created_at": now, "learned": learned}
    tx.execute(insert(user_faces), [shared | {"template": sealed} for sealed in templates])
    theirs = user_faces.c.user == user
    alike = theirs & (user_faces.c.learned == learned)
    newest = select(user_faces.c.pk).where(alike).order_by(user_faces.c.pk.desc()).limit(keep)
    tx.execute(
        delete(user_faces).where(
            (alike & user_faces.c.pk.not_in(newest)) | (theirs & (user_faces.c.model != model))
        )
    )
    announce(tx, TOPIC)


def added(tx: Tx, model: str, after: int) -> Sequence[Row[int, int, bytes]]:
    """The pk, owner and template of each."""
    columns = select(user_faces.c.pk, user_faces.c.user, user_faces.c.template)
    return tx.execute(
        columns.where(user_faces.c.model == model, user_faces.c.pk > after).order_by(user_faces.c.pk)
    ).all()


def count(tx: Tx, model: str) -> int:
    return tx.execute(select(func.count()).where(user_faces.c.model == model)).scalar_one()


def pks(tx: Tx, model: str) -> list[int]:
    return list(tx.scalars(select(user_faces.c.pk).where(user_faces.c.model == model)))


def models(tx: Tx) -> list[str]:
    """Those that made any template, the latest to do so first."""
    query = select(user_faces.c.model).group_by(user_faces.c.model)
    return list(tx.scalars(query.order_by(func.max(user_faces.c.pk).desc())))


def of(tx: Tx, user: int) -> list[tuple[str, bytes]]:
    """One person's templates, each with its model."""
    theirs = select(user_faces.c.model, user_faces.c.template).where(user_faces.c.user == user)
    return [(model, sealed) for model, sealed in tx.execute(theirs)]


def remove(tx: Tx, user: int, now: datetime) -> None:
    """With the consent under which they were kept."""
    consents.withdraw(tx, user, "face", now)
    if tx.execute(delete(user_faces).where(user_faces.c.user == user)).rowcount:
        announce(tx, TOPIC, REMOVED)
