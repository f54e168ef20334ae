"""People's PINs, as sealed hashes, under the name with which they log in."""

from sqlalchemy import delete, select
from sqlalchemy.dialects.sqlite import insert

from laoyou.store.database import Tx
from laoyou.store.schema import pins


def put(tx: Tx, user: int, name: str, sealed: bytes) -> None:
    statement = insert(pins).values(user=user, name=name, sealed=sealed)
    tx.execute(statement.on_conflict_do_update(["user"], set_={"name": name, "sealed": sealed}))


def owner(tx: Tx, name: str) -> int | None:
    user: int | None = tx.scalar(select(pins.c.user).where(pins.c.name == name))
    return user


def of(tx: Tx, user: int) -> tuple[str, bytes] | None:
    row = tx.execute(select(pins.c.name, pins.c.sealed).where(pins.c.user == user)).first()
    return (row.name, row.sealed) if row else None


def remove(tx: Tx, user: int) -> None:
    tx.execute(delete(pins).where(pins.c.user == user))
