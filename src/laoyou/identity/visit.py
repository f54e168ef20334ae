"""One person's stay in front of a camera."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from laoyou.identity.matching import Thresholds
from laoyou.identity.tickets import Claim
from laoyou.models.network import Vector

LOOKS = 5
GRACE = timedelta(seconds=8)
"""How long a person may look away, at a keyboard say, before they have left."""
DOUBTS = 3
"""Frames in a row of another face that end a visit. One alone may be a blur or a hand."""


@dataclass(slots=True)
class Visit:
    number: int
    track: int
    claim: Claim
    seen_at: datetime
    doubts: int = 0
    ticket: str | None = None
    ticket_at: datetime | None = None

    def continues(self, look: Vector, track: int, now: datetime, limits: Thresholds) -> bool:
        """Whether this is still the same person. After a break in the track, that has to be certain."""
        likeness = float((self.claim.looks @ look).max())
        if likeness < (limits.same_sitting if track == self.track else limits.known):
            self.doubts += 1
            return False
        self.resume(track, now)
        if likeness >= limits.known:  # or one doubtful frame would vouch for the next
            self.claim.looks = np.vstack([self.claim.looks, look])[-LOOKS:]
        return True

    def resume(self, track: int, now: datetime) -> None:
        self.track, self.seen_at, self.doubts = track, now, 0

    def is_over(self, now: datetime) -> bool:
        return self.doubts >= DOUBTS or now - self.seen_at > GRACE
