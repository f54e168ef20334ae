"""How alike two faces must be. That depends on the model, and how many people a stranger could resemble."""

import json
import math
from dataclasses import asdict, dataclass, replace
from typing import Self

from laoyou.store import faces, settings
from laoyou.store.changes import announce
from laoyou.store.database import Tx

FALSE_ACCEPTS, STRANGERS_ASKED = 0.003, 0.2
"""Of strangers' visits, before the required lead turns more away."""
RARE = 0.001
KNOWN_AMONG, FAMILIAR_AMONG = 190, 50
"""A smaller gallery gets no lower bar: in a household, the stranger is a relative."""


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Cosines between unit vectors."""

    known: float
    lead: float
    familiar: float
    same_sitting: float
    """Two frames of one unbroken track, or of one registration, show the same person."""
    unlike: float
    """Below this, no turn of the head explains the difference."""
    spread: float
    """What a bar must gain for strangers to clear it e times less often."""

    @classmethod
    def from_tail(cls, rare: float, spread: float) -> Self:
        """`rare` is what one pair of different people in a thousand reach. Past it they thin out evenly."""
        return cls(
            known=rare + spread * math.log(RARE * KNOWN_AMONG / FALSE_ACCEPTS),
            lead=4.25 * spread,
            familiar=rare + spread * math.log(RARE * FAMILIAR_AMONG / STRANGERS_ASKED),
            same_sitting=rare + 2.5 * spread,
            unlike=rare - 5 * spread,
            spread=spread,
        )

    def among(self, templates: int) -> Self:
        known, familiar = (
            self.spread * math.log(max(templates / few, 1)) for few in (KNOWN_AMONG, FAMILIAR_AMONG)
        )
        return replace(self, known=self.known + known, familiar=self.familiar + familiar)


# Measured on Labeled Faces in the Wild (`benchmarks/faces.py`). dlib packs East Asian faces closely, and a
# stranger among them came to 0.962. That sets its bar for everyone, and so it asks more often.
_MEASURED = {
    "sface": Thresholds.from_tail(rare=0.362, spread=0.0236),
    "dlib": Thresholds(known=0.968, lead=0.008, familiar=0.93, same_sitting=0.945, unlike=0.9, spread=0.002),
}
_UNMEASURED = Thresholds(known=0.75, lead=0.15, familiar=0.3, same_sitting=0.45, unlike=0.2, spread=0.02)


def of(tx: Tx, model: str) -> Thresholds:
    own = settings.get(tx, f"thresholds:{model}")
    return Thresholds(**json.loads(own)) if own else _MEASURED.get(model, _UNMEASURED)


def put(tx: Tx, model: str, thresholds: Thresholds) -> None:
    settings.put(tx, f"thresholds:{model}", json.dumps(asdict(thresholds)))
    announce(tx, faces.TOPIC)
