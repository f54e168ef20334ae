"""Who is speaking: the decisions, as pure functions of faces and scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from laoyou.domain.faces import Verdict
from laoyou.identity.thresholds import Thresholds
from laoyou.models.faces import Face

SMALLEST_FACE = 48
"""Pixels across. The networks look at 112 or 150, and a face much smaller is mostly guesswork."""
RIVAL = 0.75
"""A second face this prominent, against the first, may as well be the speaker."""


@dataclass(frozen=True, slots=True)
class Candidate:
    user: int
    score: float


@dataclass(frozen=True, slots=True)
class Match:
    verdict: Verdict
    users: tuple[int, ...] = ()
    """The one who is known, or all whom a familiar face may be."""
    is_sure: bool = False
    """Well past the bar: no mere look-alike."""
    is_new: bool = False
    """Unlike any of the person's templates so far."""


def decide(ranked: Sequence[Candidate], limits: Thresholds) -> Match:
    """Known needs a high score and a clear lead, since relatives score high together."""
    close = tuple(candidate.user for candidate in ranked if candidate.score >= limits.familiar)
    if not close:
        return Match(Verdict.STRANGER)
    best, *others = ranked
    lead = min((best.score - other.score for other in others), default=1)
    if best.score < limits.known or lead < limits.lead:
        return Match(Verdict.FAMILIAR, close)
    is_sure = best.score >= limits.known + limits.lead
    return Match(Verdict.KNOWN, (best.user,), is_sure, best.score < 1 - (1 - limits.known) / 3)


def speaker(faces: Sequence[Face], frame_width: int) -> Face | Verdict:
    """The face that is clearly the nearest and most central, or why there is none."""

    def prominence(face: Face) -> float:
        left, _, width, height = face.box
        return float((width * height) ** 0.5 * (1 - abs((left + width / 2) / frame_width - 0.5)))

    ranked = sorted(faces, key=prominence, reverse=True)
    if not ranked or ranked[0].box[2] < SMALLEST_FACE:
        return Verdict.NO_FACE
    if len(ranked) > 1 and prominence(ranked[1]) >= RIVAL * prominence(ranked[0]):
        return Verdict.AMBIGUOUS
    return ranked[0]
