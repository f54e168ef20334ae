from dataclasses import dataclass
from pathlib import Path

from laoyou.domain.media import MediaKind, Voice


@dataclass(frozen=True, slots=True)
class Order:
    """What the studio is told of a file."""

    path: Path
    kind: MediaKind
    encoding: str | None = None
    speakers: int | None = None
    known: tuple[Voice, ...] = ()
    """From the person's earlier recordings."""
