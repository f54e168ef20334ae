"""What the rooms above know of the language model. The SDK behind it takes 0.8 s to import."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Protocol

from laoyou.domain.memories import Tokens
from laoyou.domain.messages import Role


@dataclass(frozen=True, slots=True)
class Line:
    role: Role
    text: str
    pictures: tuple[bytes, ...] = ()
    """As JPEG, for a vision model."""


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    spent: Tokens


class LanguageModel(Protocol):
    def complete(self, lines: Sequence[Line], *, as_json: bool = False) -> Completion: ...

    def stream(self, lines: Sequence[Line]) -> AsyncGenerator[str, None]: ...

    def close(self) -> None: ...
