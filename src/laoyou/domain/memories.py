from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self, get_args

from laoyou.domain.media import MediaKind
from laoyou.domain.messages import Message, Role

Kind = Literal["message", "fact", "summary", MediaKind]
Origin = Literal["model", "sifted", "person", "given"]
"""Written by the language model; kept word for word in its absence; corrected by the person; or given as
it stands, by an import or an agent."""
Ending = Literal["superseded", "refined", "corrected"]
"""Why a fact is no longer current: life moved on; a fuller one says it too; or it was never right."""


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
    pinned: bool = False
    due_at: datetime | None = None
    """When a promise is to be kept, or a plan will have been carried out."""
    asked: bool = False
    """A greeting has brought it up."""
    until: datetime | None = None
    """It held from `at` until then. None while it is current."""
    ending: Ending | None = None
    replaced_by: int | None = None
    pk: int = 0

    @property
    def is_from_a_file(self) -> bool:
        return any(source.role == "file" for source in self.sources)


@dataclass(frozen=True, slots=True)
class Result:
    """An entry that a search found."""

    id: str
    kind: Kind
    text: str
    score: float
    """Orders the results of one search. It is the sum of `explanation`."""
    at: datetime
    avatar_id: str
    role: Role | None
    """Who said a message."""
    relevant: bool
    """It bears on the query, and is not merely the nearest that there is."""
    outdated: bool
    """It is, or says, a fact that a later one has superseded."""
    explanation: dict[str, float]
    entry: int
    media_id: str | None = None
    """The file that it is from, or that a message was sent with."""
    start: float | None = None
    end: float | None = None
    page: int | None = None
    speaker: int | None = None
    speaker_name: str | None = None
    arousal: float | None = None
    sentiment: float | None = None

    @property
    def is_moment(self) -> bool:
        return self.kind in get_args(MediaKind)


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
