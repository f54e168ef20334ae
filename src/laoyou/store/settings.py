"""Single values that belong to the store itself."""

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.sqlite import insert

from laoyou.store.schema import settings


def get(tx: Connection, name: str) -> str | None:
    value: str | None = tx.scalar(select(settings.c.value).where(settings.c.name == name))
    return value


def put(tx: Connection, name: str, value: str) -> None:
    statement = insert(settings).values(name=name, value=value)
    tx.execute(statement.on_conflict_do_update(["name"], set_={"value": value}))


def drop(tx: Connection, name: str, value: str) -> None:
    """Remove a setting, unless it has been given another value meanwhile."""
    tx.execute(delete(settings).where(settings.c.name == name, settings.c.value == value))
