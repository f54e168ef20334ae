from datetime import datetime

from sqlalchemy import bindparam, delete, insert, select, update

from laoyou.domain.people import User
from laoyou.store.changes import announce
from laoyou.store.database import Tx
from laoyou.store.schema import users

_USERS = select(users.c.pk, users.c.user_id, users.c.name)
_BY_ID = _USERS.where(users.c.user_id == bindparam("user_id"))


def topic(user: int) -> str:
    """Changes when the person is renamed or erased, or what we remember of them changes."""
    return f"user:{user}"


FORGOT = "forgot:"
"""With a person's number, the topic that is announced when anything of theirs must leave every cache."""


def find(tx: Tx, user_id: str) -> User | None:
    row = tx.execute(_BY_ID, {"user_id": user_id}).first()
    return User(*row) if row else None


def by_pk(tx: Tx, user: int) -> User | None:
    row = tx.execute(_USERS.where(users.c.pk == user)).first()
    return User(*row) if row else None


def ensure(tx: Tx, user_id: str, now: datetime, name: str | None = None) -> User:
    """The person with this id, made if they are new and renamed if a name is given."""
    user = find(tx, user_id)
    if user is None:
        statement = insert(users).values(user_id=user_id, name=name, created_at=now).returning(users.c.pk)
        return User(tx.execute(statement).scalar_one(), user_id, name)
    if name in (None, user.name):
        return user
    tx.execute(update(users).where(users.c.pk == user.pk).values(name=name))
    announce(tx, topic(user.pk))
    return User(user.pk, user_id, name)


def forgettings(tx: Tx, user: int) -> int | None:
    """How often the person has had something forgotten. Work that began before the last time may hold it."""
    count: int | None = tx.scalar(select(users.c.forgettings).where(users.c.pk == user))
    return count


def note_forgetting(tx: Tx, user: int) -> None:
    tx.execute(update(users).where(users.c.pk == user).values(forgettings=users.c.forgettings + 1))
    announce(tx, topic(user), f"{FORGOT}{user}")


def remove(tx: Tx, user: int) -> None:
    tx.execute(delete(users).where(users.c.pk == user))
    announce(tx, topic(user), f"{FORGOT}{user}")
