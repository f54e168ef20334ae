"""Files as they were sent, in a folder. Whenever the process dies, none is left there unaccounted for."""

import hashlib
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO
from uuid import uuid4

from sqlalchemy import delete, select
from sqlalchemy.dialects.sqlite import insert

from laoyou.domain.errors import TooLarge, Unavailable
from laoyou.domain.limits import MEDIA_BYTES
from laoyou.store.database import Database, Tx
from laoyou.store.schema import EPOCH, loose_blobs

CHUNK = 2**20
ARRIVAL = timedelta(hours=1)
"""A file that has no row by then was left by a crash."""


@dataclass(frozen=True, slots=True)
class Blob:
    name: str
    path: Path
    size: int
    sha256: str


def hold(tx: Tx, blob: str) -> None:
    """A row owns it now."""
    if not tx.execute(delete(loose_blobs).where(loose_blobs.c.blob == blob)).rowcount:
        raise Unavailable("The file took too long to store. Send it again.")


def release(tx: Tx, blobs: Collection[str], due_at: datetime = EPOCH) -> None:
    if blobs:
        tx.execute(insert(loose_blobs), [{"blob": blob, "due_at": due_at} for blob in blobs])


class Blobs:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self._folder = db, folder

    def path(self, blob: str) -> Path:
        return self._folder / blob

    @contextmanager
    def arriving(self, source: IO[bytes], now: datetime) -> Iterator[Blob]:
        """On disk within the block, and afterwards too if a transaction has called `hold`."""
        name = uuid4().hex
        with self._db.write() as tx:
            release(tx, [name], now + ARRIVAL)
        try:
            yield self._write(name, source)
        finally:
            with self._db.read() as tx:
                unheld = tx.scalars(select(loose_blobs.c.blob).where(loose_blobs.c.blob == name)).all()
            self._unlink(unheld)

    def _write(self, name: str, source: IO[bytes]) -> Blob:
        path, digest, size = self.path(name), hashlib.sha256(), 0
        try:
            self._folder.mkdir(0o700, exist_ok=True)
            with path.open("xb") as file:
                while chunk := source.read(CHUNK):
                    if (size := size + len(chunk)) > MEDIA_BYTES:
                        raise TooLarge(f"The file is over {MEDIA_BYTES >> 30} GB. Send it in parts.")
                    digest.update(chunk)
                    file.write(chunk)
                file.flush()
                os.fsync(file.fileno())
            if os.name == "posix":  # where a new name is durable only once its folder is
                os.fsync(folder := os.open(self._folder, os.O_RDONLY))
                os.close(folder)
        except OSError as error:
            raise Unavailable(f"The file could not be stored: {error.strerror}. Check the disk.") from None
        return Blob(name, path, size, digest.hexdigest())

    def sweep(self, now: datetime) -> None:
        with self._db.read() as tx:
            due = tx.scalars(select(loose_blobs.c.blob).where(loose_blobs.c.due_at <= now)).all()
        self._unlink(due)

    def _unlink(self, blobs: Collection[str]) -> None:
        if not blobs:
            return
        with self._db.write() as tx:
            for blob in blobs:
                with suppress(PermissionError):  # Windows keeps a file that is open, until the next sweep
                    self.path(blob).unlink(missing_ok=True)
                    tx.execute(delete(loose_blobs).where(loose_blobs.c.blob == blob))
