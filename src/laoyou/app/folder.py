"""The data folder, and the secrets that are made in it when the operator sets none."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from laoyou.domain.errors import Unavailable


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.database = self.path / "laoyou.db"
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.database.exists():  # opening and closing one in use would drop SQLite's locks
                self.database.touch(mode=0o600)
        except OSError as error:
            raise Unavailable(
                f"{self.path} cannot hold the data: {error.strerror}. Choose another."
            ) from None

    def operator_key(self) -> str:
        return self.kept("operator.key")

    def secret(self, *, is_new: bool) -> str:
        if not is_new and not (self.path / "secret.key").exists():
            raise Unavailable(
                f"This store's secret is missing. Set LAOYOU_SECRET, or restore secret.key in {self.path}."
            )
        return self.kept("secret.key")

    def kept(
        self, name: str, make: Callable[[], str] = secrets.token_urlsafe, holds: Callable[[str], bool] = bool
    ) -> str:
        """What the file has, if that still `holds`. Otherwise a new one is made and saved."""
        path = self.path / name
        with FileLock(self.path / "keys.lock"):
            path.touch(mode=0o600)
            if holds(kept := path.read_text("utf-8-sig").strip()):
                return kept
            with path.open("w", encoding="utf-8") as file:
                file.write(made := make())
                file.flush()
                os.fsync(file.fileno())
            return made
