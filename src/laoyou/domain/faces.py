from dataclasses import dataclass
from enum import StrEnum

from laoyou.domain.people import Login

Box = tuple[int, int, int, int]
"""Left, top, width and height, in the frame's pixels."""


class Verdict(StrEnum):
    KNOWN = "known"
    FAMILIAR = "familiar"
    STRANGER = "stranger"
    NO_FACE = "no_face"
    AMBIGUOUS = "ambiguous"
    CHECKING = "checking"
    NOT_LIVE = "not_live"


class Prompt(StrEnum):
    """Left and right are the person's own."""

    FACE_FRONT = "face_front"
    TURN_LEFT = "turn_left"
    TURN_RIGHT = "turn_right"


@dataclass(frozen=True, slots=True)
class Sighting:
    """Who is in front of the camera. Only `known` carries a login, and with it a name."""

    status: Verdict
    login: Login | None = None
    ticket: str | None = None
    prompt: Prompt | None = None


@dataclass(frozen=True, slots=True)
class Tracked:
    box: Box
    track: int


@dataclass(frozen=True, slots=True)
class View:
    """What a camera's frame showed."""

    faces: list[Tracked]
    sighting: Sighting
    visit: int | None
    """Stays the same while one person keeps the seat, even if they look away for a moment."""
