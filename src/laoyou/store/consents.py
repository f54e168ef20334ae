"""What each person agreed to, in which words, and until when."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import insert, select, update

from laoyou.store.database import Tx
from laoyou.store.schema import consents

Subject = Literal["face", "voice"]


@dataclass(frozen=True, slots=True)
class Consent:
    subject: Subject
    wording: str
    given_at: datetime
    withdrawn_at: datetime | None


def record(tx: Tx, user: int, subject: Subject, wording: str, now: datetime) -> None:
    tx.execute(insert(consents).values(user=user, subject=subject, wording=wording, given_at=now))


def withdraw(tx: Tx, user: int, subject: Subject, now: datetime) -> None:
    standing = update(consents).where(consents.c.withdrawn_at.is_(None))
    tx.execute(standing.filter_by(user=user, subject=subject).values(withdrawn_at=now))


def of(tx: Tx, user: int) -> list[Consent]:
    columns = select(*consents.c["subject", "wording", "given_at", "withdrawn_at"])
    return [Consent(*row) for row in tx.execute(columns.where(consents.c.user == user))]
