from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row, bindparam, delete, exists, insert, select, update

from laoyou.domain.messages import Page
from laoyou.domain.people import Profile, User
from laoyou.store import paging
from laoyou.store.changes import announce
from laoyou.store.database import Tx
from laoyou.store.schema import pins, user_faces, users

_USERS = select(users.c.pk, users.c.user_id, users.c.name)
_BY_ID = _USERS.where(users.c.user_id == bindparam("user_id"))
_SAW = (
    update(users)
    .where(users.c.pk == bindparam("user"), users.c.at < bindparam("earlier"))
    .values(at=bindparam("now"))
)
_PROFILES = _USERS.add_columns(
    users.c.at,
    exists().where(user_faces.c.user == users.c.pk).label("has_face"),
    exists().where(pins.c.user == users.c.pk).label("has_pin"),
)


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
        statement = (
            insert(users).values(user_id=user_id, name=name, created_at=now, at=now).returning(users.c.pk)
        )
        return User(tx.execute(statement).scalar_one(), user_id, name)
    if name in (None, user.name):
        return user
    tx.execute(update(users).where(users.c.pk == user.pk).values(name=name))
    announce(tx, topic(user.pk))
    return User(user.pk, user_id, name)


def saw(tx: Tx, user: int, now: datetime) -> None:
    tx.execute(_SAW, {"user": user, "now": now, "earlier": now - timedelta(hours=1)})


def unseen(tx: Tx, since: datetime) -> list[User]:
    return [User(*row) for row in tx.execute(_USERS.where(users.c.at < since))]


def _profiles(rows: Sequence[Row[Any]]) -> list[Profile]:
    return [Profile(User(row.pk, row.user_id, row.name), row.at, row.has_face, row.has_pin) for row in rows]


def profile(tx: Tx, user_id: str) -> Profile | None:
    return next(iter(_profiles(tx.execute(_PROFILES.where(users.c.user_id == user_id)).all())), None)


def page(tx: Tx, limit: int, cursor: str | None) -> Page[Profile]:
    return paging.newest_first(tx, _PROFILES, users, limit, cursor, _profiles)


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
