"""The SQLite file: durable transactions, its format version, and scrubbing what was deleted."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeAlias
from uuid import uuid4

from sqlalchemy import Connection, QueuePool, create_engine, inspect, text
from sqlalchemy.exc import DatabaseError, OperationalError

from laoyou.domain.errors import Unavailable
from laoyou.store import settings
from laoyou.store.changes import Changes
from laoyou.store.schema import REVISION

Tx: TypeAlias = Connection
BUSY_SECONDS = 30
READER_MILLISECONDS = 2_000
SCRUB_OWED = "scrub_owed"


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer = threading.Lock()  # queueing here is far quicker than SQLite's sleep-and-retry
        self._engine = create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            hide_parameters=True,  # or a traceback would put messages in the log
        )
        try:
            self._migrate()
        except DatabaseError as error:
            raise Unavailable(f"{path} cannot be opened: {error.orig}. Restore it from a backup.") from None
        self.changes = Changes(self._connect())

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Tx]:
        try:
            with self._engine.begin() as tx:
                tx.exec_driver_sql(begin)
                yield tx
        except OperationalError as error:
            raise Unavailable(
                f"The store failed: {error.orig}. Nothing was changed; check the disk and try again."
            ) from error

    @contextmanager
    def read(self) -> Iterator[Tx]:
        with self._transaction("BEGIN") as tx:
            yield tx

    @contextmanager
    def write(self) -> Iterator[Tx]:
        """All of it is on disk when the block ends, or none of it is."""
        with self._writer, self._transaction("BEGIN IMMEDIATE") as tx:
            yield tx
        self.changes.poll()

    def _migrate(self) -> None:
        with self.read() as tx:
            if _revision(tx) == REVISION:
                return  # and Alembic, slow to import, stays out of an ordinary start
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", "laoyou.store:migrations")
        ours = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        with self._transaction("BEGIN IMMEDIATE") as tx:
            if _revision(tx) not in {None, *ours}:
                raise Unavailable(f"{self._path} was written by a newer laoyou. Upgrade to open it.")
            config.attributes["connection"] = tx
            command.upgrade(config, "head")

    @contextmanager
    def erase(self, *, at_once: bool = True) -> Iterator[Tx]:
        """A write whose deleted rows leave no trace in the file or its write-ahead log.

        Unless `at_once`, they are zeroed now, and the rewriting of the whole file waits for the next `scrub`.
        """
        with self.write() as tx:
            yield tx
            settings.put(tx, SCRUB_OWED, uuid4().hex)
        if at_once:
            self.scrub()
            return
        with self._writer, closing(self._connect()) as connection:
            connection.execute(f"PRAGMA busy_timeout={READER_MILLISECONDS}")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def scrub(self) -> None:
        """Finish any erasure, also one that a crash cut short.

        `secure_delete` zeroes a row where it lies, but not the copies left behind when pages were
        rebalanced: about one erasure in ten left one. Only VACUUM removes those.
        """
        with self.read() as tx:
            owed = settings.get(tx, SCRUB_OWED)
        if owed is None:
            return
        try:
            with self._writer, closing(self._connect()) as connection:
                connection.execute("VACUUM")
                if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise sqlite3.OperationalError("another program is reading the store")
        except sqlite3.OperationalError as error:
            raise Unavailable(
                f"The data is deleted, but traces may remain on disk: {error}. Put that right and ask again."
            ) from error
        with self.write() as tx:
            settings.drop(tx, SCRUB_OWED, owed)

    def fault(self) -> str | None:
        """What SQLite finds wrong with the file. It reads all of it."""
        with self.read() as tx:
            verdict: str = tx.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
        return None if verdict == "ok" else verdict

    def close(self) -> None:
        self.changes.close()
        self._engine.dispose()


def _revision(tx: Tx) -> str | None:
    if not inspect(tx).has_table("alembic_version"):
        return None
    revision: str | None = tx.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
