from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Generic, Literal, TypeVar

Sender = Literal["user", "assistant", "system", "tool"]
Role = Literal[Sender, "file", "given"]
"""A file's note says what was seen and heard in it, and has its id. It goes into facts as a message does.

What is given is a fact as it was imported, or told to be remembered."""
Language = Literal["zh", "en"]
YEARS = range(1900, 2200)
T = TypeVar("T")


class Stage(IntEnum):
    """How far a message has come on its way into facts."""

    NEW = 0
    SIFTED = 1
    """Its notable sentences were kept as they stand, until a language model reads it."""
    EXTRACTED = 2


@dataclass(frozen=True, slots=True)
class NewMessage:
    role: Role
    content: str
    id: str | None = None
    name: str | None = None
    at: datetime | None = None
    conversation_id: str | None = None


@dataclass(frozen=True, slots=True)
class Message:
    pk: int
    id: str
    avatar_id: str
    conversation_id: str
    role: Role
    name: str | None
    at: datetime
    content: str
    """As it was said. Only the person's own history and export show this."""
    text: str
    """What may be remembered: the content, less what the person cleared or asked us to forget."""
    stage: Stage = Stage.NEW
    failures: int = 0
    replaced: bool = False
    """A client retried or abandoned its turn. Only an export shows it."""
    media_ids: tuple[str, ...] = ()
    """The files that it was sent with. Only the person's history fills this in."""


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None
