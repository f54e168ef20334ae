"""Who is speaking: the decisions, as pure functions of faces and scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from laoyou.domain.faces import Verdict
from laoyou.models.faces import Face

SMALLEST_FACE = 48
"""Pixels across. The networks look at 112 or 150, and a face much smaller is mostly guesswork."""
RIVAL_WIDTH = 0.75
"""A second face this wide, against the widest, is about as near to the camera."""


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Cosines between unit vectors."""

    known: float
    lead: float
    familiar: float
    same_sitting: float
    """Two frames of one unbroken track, or of one registration, show the same person."""


# Measured on 339 people and 730 strangers of Labeled Faces in the Wild (`benchmarks/faces.py`). The closest
# stranger came to 0.46 with SFace. With dlib it was 0.962, among East Asian faces, which dlib packs closely:
# that sets its bar for everyone, and so it asks more often.
THRESHOLDS = {
    "sface": Thresholds(known=0.49, lead=0.08, familiar=0.37, same_sitting=0.42),
    "dlib": Thresholds(known=0.968, lead=0.008, familiar=0.93, same_sitting=0.945),
}


@dataclass(frozen=True, slots=True)
class Candidate:
    user: int
    score: float


@dataclass(frozen=True, slots=True)
class Match:
    verdict: Verdict
    users: tuple[int, ...] = ()
    """The one who is known, or all whom a familiar face may be."""


def decide(ranked: Sequence[Candidate], limits: Thresholds) -> Match:
    """Known needs a high score and a clear lead, since relatives score high together."""
    close = tuple(candidate.user for candidate in ranked if candidate.score >= limits.familiar)
    if not close:
        return Match(Verdict.STRANGER)
    best, *others = ranked
    if best.score >= limits.known and all(best.score - other.score >= limits.lead for other in others):
        return Match(Verdict.KNOWN, (best.user,))
    return Match(Verdict.FAMILIAR, close)


def speaker(faces: Sequence[Face]) -> Face | Verdict:
    """The face that is clearly the nearest, or why there is none."""
    widest = sorted(faces, key=lambda face: -face.box[2])
    if not widest or widest[0].box[2] < SMALLEST_FACE:
        return Verdict.NO_FACE
    if len(widest) > 1 and widest[1].box[2] >= RIVAL_WIDTH * widest[0].box[2]:
        return Verdict.AMBIGUOUS
    return widest[0]
