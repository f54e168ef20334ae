"""Where model files lie: the operator's folder first, then the user's cache, which the hub fills."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from laoyou.models.catalog import ModelFile


@dataclass(frozen=True, slots=True)
class Shelf:
    cache: Path
    folder: Path | None = None

    def fetch(self, file: ModelFile) -> Path:
        def make(target: Path) -> None:
            from laoyou.models.download import download  # the hub's library takes 0.3 s to import

            download(file, target)

        return self.obtain(file.name, make)

    def obtain(self, name: str, make: Callable[[Path], None]) -> Path:
        """The file of this name. If there is none, `make` writes it, in one process at a time."""
        if self.folder and (self.folder / name).is_file():
            return self.folder / name
        path = self.cache / name
        if not path.is_file():
            self.cache.mkdir(parents=True, exist_ok=True)
            with FileLock(self.cache / f"{name}.lock"):
                if not path.is_file():
                    make(path)
        return path
