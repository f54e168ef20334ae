"""Sealed face templates, and the consent under which they are kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, insert, select

from laoyou.store.changes import announce
from laoyou.store.database import Tx
from laoyou.store.schema import consents, user_faces

TOPIC = "faces"


@dataclass(frozen=True, slots=True)
class Consent:
    subject: str
    wording: str
    given_at: datetime


def add(tx: Tx, user: int, model: str, templates: Sequence[bytes], now: datetime, keep: int) -> None:
    """Add templates, and keep only the person's newest `keep`."""
    rows = [{"user": user, "model": model, "template": sealed, "created_at": now} for sealed in templates]
    tx.execute(insert(user_faces), rows)
    theirs = user_faces.c.user == user
    newest = select(user_faces.c.pk).where(theirs).order_by(user_faces.c.pk.desc()).limit(keep)
    tx.execute(delete(user_faces).where(theirs, user_faces.c.pk.not_in(newest)))
    announce(tx, TOPIC)


def load(tx: Tx, model: str) -> list[tuple[int, bytes]]:
    """Owners and templates, each owner's together."""
    columns = select(user_faces.c.user, user_faces.c.template).where(user_faces.c.model == model)
    return [
        (user, sealed) for user, sealed in tx.execute(columns.order_by(user_faces.c.user, user_faces.c.pk))
    ]


def of(tx: Tx, user: int) -> list[tuple[str, bytes]]:
    """One person's templates, each with its model."""
    theirs = select(user_faces.c.model, user_faces.c.template).where(user_faces.c.user == user)
    return [(model, sealed) for model, sealed in tx.execute(theirs)]


def model_in_use(tx: Tx) -> str | None:
    model: str | None = tx.scalar(select(user_faces.c.model).order_by(user_faces.c.pk.desc()).limit(1))
    return model


def remove(tx: Tx, user: int) -> None:
    if tx.execute(delete(user_faces).where(user_faces.c.user == user)).rowcount:
        announce(tx, TOPIC)


def record_consent(tx: Tx, user: int, wording: str, now: datetime) -> None:
    tx.execute(insert(consents).values(user=user, subject="face", wording=wording, given_at=now))


def consents_of(tx: Tx, user: int) -> list[Consent]:
    columns = select(consents.c.subject, consents.c.wording, consents.c.given_at)
    return [Consent(*row) for row in tx.execute(columns.where(consents.c.user == user))]
