"""How caches learn of a write, whether this process or another made it."""

import sqlite3
import threading
from collections.abc import Callable

from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.sqlite import insert

from laoyou.store.schema import changes


def announce(tx: Connection, *topics: str) -> None:
    """Once `tx` commits, every cache drops what it holds under these topics."""
    serial = select(func.coalesce(func.max(changes.c.serial), 0) + 1).scalar_subquery()
    statement = insert(changes).values(serial=serial)
    tx.execute(
        statement.on_conflict_do_update(["topic"], set_={"serial": statement.excluded.serial}),
        [{"topic": topic} for topic in topics],
    )


class Changes:
    """Watches the store through a bare connection: a poll is on the path of every cached read."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._listeners: list[Callable[[set[str]], None]] = []
        self._version: tuple[int] | None = None
        self._serial: int = connection.execute("SELECT coalesce(max(serial), 0) FROM changes").fetchone()[0]

    def listen(self, listener: Callable[[set[str]], None]) -> None:
        self._listeners.append(listener)

    def poll(self) -> None:
        """Tell the listeners what changed. While nothing is written, this reads no table."""
        with self._lock:
            version = self._connection.execute("PRAGMA data_version").fetchone()
            if version == self._version:
                return
            news = dict(
                self._connection.execute("SELECT topic, serial FROM changes WHERE serial > ?", [self._serial])
            )
            self._version = version
            if news:
                self._serial = max(news.values())
                for listener in self._listeners:
                    listener(set(news))

    def close(self) -> None:
        with self._lock:
            self._connection.close()
