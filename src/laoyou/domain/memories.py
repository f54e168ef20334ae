from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self

from laoyou.domain.messages import Message, Role

Kind = Literal["message", "fact", "summary", "document", "image", "audio", "video"]
Origin = Literal["model", "sifted", "person"]
"""Written by the language model; kept word for word in its absence; or corrected by the person."""


@dataclass(frozen=True, slots=True)
class Source:
    """The words of one message that a memory rests on."""

    message: int
    message_id: str
    role: Role
    quote: str

    @classmethod
    def of(cls, message: Message, quote: str = "") -> Self:
        return cls(message.pk, message.id, message.role, quote)


@dataclass(frozen=True, slots=True)
class Memory:
    id: str
    kind: Kind
    avatar_id: str
    text: str
    at: datetime
    """When it was said."""
    origin: Origin
    importance: float = 0.5
    """From 0, a passing remark, to 1, such as an allergy."""
    open: bool = False
    """A plan, promise or worry: something to ask about next time."""
    conversation_id: str | None = None
    sources: tuple[Source, ...] = ()
    pk: int = 0


@dataclass(frozen=True, slots=True)
class Tokens:
    prompt: int = 0
    completion: int = 0


@dataclass(frozen=True, slots=True)
class Status:
    cached: bool = False
    fragment_count: int = 0
    turns_since_refresh: int = 0
    refresh_turns: int = 0
    held_turns: int = 0
    last_updated: datetime | None = None
    pending_jobs: int = 0
    tokens: Tokens = Tokens()
    last_error: str | None = None


@dataclass(frozen=True, slots=True)
class Backlog:
    """Turns that wait for the operator's word before they go to the language model."""

    turns: int
    estimated_tokens: int
    through: int
    """Marks the last message counted, so that accepting covers no more than was estimated."""
