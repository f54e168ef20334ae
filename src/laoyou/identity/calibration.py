"""Thresholds from a deployer's own photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from laoyou.domain.errors import Invalid
from laoyou.identity.thresholds import RARE, Thresholds
from laoyou.models.network import Vector

LEAST_PEOPLE, LEAST_PAIRS = 30, 3_000
MOST_PHOTOS = 5_000
TAIL = 100
"""The closest pairs of different people, from which the rest of the tail is projected."""


@dataclass(frozen=True, slots=True)
class Calibration:
    thresholds: Thresholds
    people: int
    photos: int
    known: float | None
    """The share of pairs of one person's photos that would log in at once."""


def calibrate(looks: Mapping[str, Sequence[Vector]]) -> Calibration:
    names = [name for name, own in looks.items() for _ in own]
    owners = np.unique(names, return_inverse=True)[1]
    first, second = np.triu_indices(len(names), 1)
    is_other = owners[first] != owners[second]
    if len(set(names)) < LEAST_PEOPLE or is_other.sum() < LEAST_PAIRS:
        raise Invalid(
            f"Usable faces: {len(names)}, of {len(set(names))} people. It takes about 80, of {LEAST_PEOPLE} "
            "people or more, in a folder for each person."
        )
    matrix = np.stack([look for own in looks.values() for look in own])
    scores = (matrix @ matrix.T)[first, second]
    others, own = np.sort(scores[is_other])[::-1], scores[~is_other]
    tail = others[: max(TAIL, round(RARE * len(others)))]
    spread = float((tail - tail[-1]).mean())
    thresholds = Thresholds.from_tail(
        float(tail[-1] + spread * np.log(len(tail) / len(others) / RARE)), spread
    )
    if others[0] >= min(thresholds.known + 2 * thresholds.lead, 0.995):
        pair = np.flatnonzero(is_other & (scores == others[0]))[0]
        raise Invalid(
            f"{names[first[pair]]} and {names[second[pair]]} seem to be one person. Put them in one folder."
        )
    known = float((own >= thresholds.known).mean()) if len(own) else None
    return Calibration(thresholds, len(set(names)), len(names), known)
