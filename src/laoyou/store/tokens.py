"""People's tokens, kept as digests."""

from datetime import datetime

from sqlalchemy import delete, insert, select, update

from laoyou.domain.people import Caller
from laoyou.store.changes import announce
from laoyou.store.database import Tx
from laoyou.store.schema import tokens, users


def topic(user: int) -> str:
    return f"tokens:{user}"


def add(tx: Tx, digest: str, user: int, limited: bool, now: datetime, expires_at: datetime) -> None:
    tx.execute(delete(tokens).where(tokens.c.expires_at < now))
    tx.execute(insert(tokens).values(digest=digest, user=user, limited=limited, expires_at=expires_at))


def find(tx: Tx, digest: str) -> tuple[str, Caller] | None:
    """The token's holder, with the topic that changes when it is revoked."""
    columns = select(users.c.pk, users.c.user_id, tokens.c.expires_at, tokens.c.limited)
    row = tx.execute(columns.join_from(tokens, users).where(tokens.c.digest == digest)).first()
    return (topic(row.pk), Caller(row.user_id, row.expires_at, row.limited)) if row else None


def expire(tx: Tx, digest: str, at: datetime) -> None:
    """Bring a token's end forward."""
    statement = update(tokens).where(tokens.c.digest == digest, tokens.c.expires_at > at)
    user = tx.scalar(statement.values(expires_at=at).returning(tokens.c.user))
    if user is not None:
        announce(tx, topic(user))


def revoke_all(tx: Tx, user: int) -> None:
    tx.execute(delete(tokens).where(tokens.c.user == user))
    announce(tx, topic(user))
