"""Where model files lie: the operator's folder first, then the user's cache, which the hub fills."""

from collections.abc import Callable, Sequence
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

    def converted(self, name: str, sources: Sequence[ModelFile], convert: Callable[..., None]) -> Path:
        """The folder that `convert(folder, *sources)` fills. The far larger downloads are not kept."""

        def make(target: Path) -> None:
            files, partial = [self.fetch(source) for source in sources], target.with_name(f"{name}.part")
            partial.mkdir(exist_ok=True)
            convert(partial, *files)
            partial.replace(target)
            for source in sources:
                (self.cache / source.name).unlink(missing_ok=True)

        return self.obtain(name, make)

    def obtain(self, name: str, make: Callable[[Path], None]) -> Path:
        """The file or folder of this name. If there is none, `make` writes it, in one process at a time."""
        if (path := self.find(name)) is None:
            self.cache.mkdir(parents=True, exist_ok=True)
            with FileLock(self.cache / f"{name}.lock"):
                if not (path := self.cache / name).exists():
                    make(path)
        return path

    def find(self, name: str) -> Path | None:
        places = (folder / name for folder in (self.folder, self.cache) if folder)
        return next((path for path in places if path.exists()), None)
