"""A file that a person showed or played, and the moments that are made of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import Literal

MediaKind = Literal["document", "image", "audio", "video"]
PictureType = Literal["photo", "screenshot", "chart", "document"]
Track = Literal["look", "speech", "text", "summary", "said", "reply"]
"""What is seen; what is heard; what is written in it; all that in brief. The last two are only links:
to a message that it was sent with, and to a reply that drew on it."""
Work = Literal["glance", "study", "describe"]
"""The job that a file waits for: a quick reading, a long one, or the language model's."""
Step = Literal["pictures", "speech", "voices", "meaning", "description"]
"""What is skipped when its model is missing."""
AROUSED = 0.6
"""The arousal from which a sentence stands out."""
MediaStatus = Literal["pending", "done", "failed"]


@dataclass(frozen=True, slots=True)
class Tag:
    en: str
    zh: str


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Moment:
    """A picture, a keyframe, a spoken sentence or a passage. Times are seconds into the file."""

    track: Track
    text: str = ""
    start: float | None = None
    end: float | None = None
    page: int | None = None

    speaker: int | None = None
    confidence: float | None = None
    arousal: float | None = None
    sentiment: float | None = None
    words: tuple[Word, ...] = ()
    key: Literal["emotion", "keywords"] | None = None
    """Why it is a key moment, if it is."""

    picture: bytes = b""
    """Its vector, as float16."""
    type: PictureType | None = None
    tags: tuple[Tag, ...] = ()
    scene: int | None = None
    frame_at: float | None = None
    is_described: bool = False
    """Its text is a language model's, and not put together from tags or sentences."""
    label: str = ""
    """More words by which it is found."""

    struck: bool = False
    """The person had it forgotten. They can still read it."""
    media: int = 0
    pk: int = 0


@dataclass(frozen=True, slots=True)
class Voice:
    """One speaker of one recording."""

    number: int
    seconds: float
    vector: bytes = b""
    """As float32. Empty where voices could not be told apart."""
    calm: tuple[float, ...] = ()
    """How they sound when they are not aroused."""
    name: str | None = None
    is_owner: bool = False
    """It was named for being like the voice that the person enrolled."""
    media: int = 0


@dataclass(frozen=True, slots=True)
class Probe:
    kind: MediaKind
    mime: str
    duration: float | None = None


@dataclass(frozen=True, slots=True)
class Digest:
    """All that the local models made of a file."""

    moments: tuple[Moment, ...] = ()
    voices: tuple[Voice, ...] = ()
    duration: float | None = None
    skipped: Mapping[Step, str] = field(default_factory=dict)
    error: str | None = None
    """What is wrong with the file. The moments are those before the fault."""


@dataclass(frozen=True, slots=True)
class Media:
    id: str
    user: int
    avatar_id: str
    kind: MediaKind
    mime: str
    name: str
    size: int
    sha256: str
    blob: str
    """Its file's name on disk."""
    at: datetime
    duration: float | None = None
    speakers: int | None = None
    encoding: str | None = None
    status: MediaStatus = "pending"
    progress: float = 0
    error: str | None = None
    skipped: Mapping[Step, str] = field(default_factory=dict)
    """Each with the reason."""
    waits_for: Work | None = None
    concealed: bool = False
    """The person had it forgotten, or cleared their memory."""
    pk: int = 0


@dataclass(frozen=True, slots=True)
class Scene:
    start: float
    end: float
    keyframes: tuple[Moment, ...]


@dataclass(frozen=True, slots=True)
class Record:
    """A file with all that is known of it, and what it is linked to."""

    media: Media
    moments: tuple[Moment, ...] = ()
    voices: tuple[Voice, ...] = ()
    conversation_id: str | None = None
    message_ids: tuple[str, ...] = ()
    memory_ids: tuple[str, ...] = ()

    def on(self, *tracks: Track) -> list[Moment]:
        return [moment for moment in self.moments if moment.track in tracks]

    @property
    def text(self) -> str:
        """All that was read or heard."""
        return "\n".join(moment.text for moment in self.on("speech", "text"))

    @property
    def caption(self) -> str:
        return next((moment.text for moment in self.on("look")), "")

    @property
    def summary(self) -> str:
        return next((moment.text for moment in self.on("summary")), self.caption)

    @property
    def tags(self) -> list[str]:
        return list(
            dict.fromkeys(name for m in self.on("look") for tag in m.tags for name in (tag.en, tag.zh))
        )

    @property
    def scenes(self) -> list[Scene]:
        shots = (
            tuple(looks) for scene, looks in groupby(self.on("look"), lambda m: m.scene) if scene is not None
        )
        return [Scene(looks[0].start or 0, looks[-1].end or 0, looks) for looks in shots]
