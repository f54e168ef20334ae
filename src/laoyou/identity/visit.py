"""One person's stay in front of a camera, and whether each new frame still shows them."""

from collections import deque
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto

import numpy as np

from laoyou.identity.glimpse import Glimpse
from laoyou.identity.liveness import Check
from laoyou.identity.thresholds import Thresholds
from laoyou.identity.tickets import Claim
from laoyou.models.network import Vector

LOOKS = 5
DOUBTS = 3
"""Frames in a row of a somewhat different face that end a visit. One alone may be a hand or a yawn."""
RECHECK, GATHER = timedelta(seconds=1), timedelta(seconds=0.4)
"""How often an unchanged face is embedded all the same, and how often while its looks are being gathered."""
SEEN_BEFORE, GRADUAL = 0.95, 0.88
"""Cosines of outlines. Those of 780 pairs of different people reached 0.75."""


class Sameness(Enum):
    SAME = auto()
    AVERTED = auto()
    """Most likely them, on an unbroken track, but too blurred or turned to prove anything."""
    UNSURE = auto()
    OTHER = auto()


@dataclass(slots=True)
class Visit:
    number: int
    track: int
    claim: Claim
    seen_at: datetime
    check: Check | None
    """None once the person is known to be live."""
    checked_at: datetime
    doubts: int = 0
    is_decided: bool = False
    """The gallery has been asked about the looks as they now are."""
    ticket: tuple[str, datetime] | None = None
    _outlines: deque[tuple[Vector, Sameness]] = field(default_factory=lambda: deque(maxlen=16))
    _last: tuple[Vector, Sameness] | None = None

    def recalls(self, glimpse: Glimpse, track: int, now: datetime) -> Sameness | None:
        """The answer, where the picture has not changed enough for an embedding to tell anything new."""
        is_gathering = not self.claim.login and not self.check and len(self.claim.looks) < LOOKS
        if (
            track != self.track
            or self.doubts
            or now - self.checked_at >= (GATHER if is_gathering else RECHECK)
        ):
            return None
        options = [(outline, sameness, SEEN_BEFORE) for outline, sameness in self._outlines]
        if self._last and not self.check:  # in a liveness check no frame is vouched for by the one before
            options.append((*self._last, GRADUAL))
        sameness = next((same for outline, same, bar in options if outline @ glimpse.outline >= bar), None)
        if sameness:
            self._last, self.seen_at = (glimpse.outline, sameness), now
        return sameness

    def compares(self, glimpse: Glimpse, track: int, now: datetime, limits: Thresholds) -> Sameness:
        """After a break in the track, or a sudden change, it has to be as certain as a login."""
        likeness, is_unbroken = float((self.claim.looks @ glimpse.quick_look).max()), track == self.track
        is_gradual = is_unbroken and self._last is not None and self._last[0] @ glimpse.outline >= GRADUAL
        is_turning = not glimpse.is_frontal and (is_unbroken or self.check is not None) and not self.doubts
        if likeness >= (limits.same_sitting if is_gradual or is_turning else limits.known):
            is_wanted = not self.claim.login and len(self.claim.looks) < LOOKS and glimpse.is_frontal
            if is_wanted and likeness >= limits.known:  # or one doubtful frame would vouch for the next
                self.claim.looks, self.is_decided = np.vstack([self.claim.looks, glimpse.look]), False
            return self.accept(glimpse, track, now)
        if likeness < limits.unlike and glimpse.is_clear:
            return Sameness.OTHER
        if likeness >= limits.unlike and is_gradual and is_turning:
            return self.accept(glimpse, track, now, Sameness.AVERTED)
        self.doubts += glimpse.is_frontal
        self._last = None
        return Sameness.OTHER if self.doubts >= DOUBTS else Sameness.UNSURE

    def accept(
        self, glimpse: Glimpse, track: int, now: datetime, sameness: Sameness = Sameness.SAME
    ) -> Sameness:
        self.track, self.seen_at, self.checked_at, self.doubts = track, now, now, 0
        self._last = glimpse.outline, sameness
        self._outlines.appendleft(self._last)
        return sameness
