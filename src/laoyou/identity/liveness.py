"""Whether a face belongs to someone who is there, and not to a picture or a recording."""

import random
from datetime import datetime, timedelta
from enum import Enum, auto
from itertools import pairwise, product
from typing import Protocol

from laoyou.domain.faces import Prompt
from laoyou.identity.glimpse import Glimpse
from laoyou.identity.parallax import parallax

# Turns are in eye distances, counted from how the person sat at first.
FRONT, TURNED, FAR = 0.1, 0.18, 0.28
DEPTH = 0.7
"""Parallax. A real head passed 1.4 at its first step, and none of 1,197 tilted photos reached 0.5."""
PATIENCE = timedelta(seconds=4)
FIRST_HOLD, LATER_HOLD = (0.2, 0.8), (0.0, 0.3)
"""Seconds of facing front before a turn is asked for, random so that a recording falls out of step."""

LEFT, RIGHT = 1, -1


class Outcome(Enum):
    PENDING = auto()
    LIVE = auto()
    FAILED = auto()


class Check(Protocol):
    prompt: Prompt | None
    has_begun: bool
    """Something has been asked that a recording could get wrong."""

    def see(self, glimpse: Glimpse | None, now: datetime) -> Outcome:
        """`glimpse` is None for a frame that does not certainly show the same person."""
        ...


class _Turn:
    """One movement of the head away from `front`."""

    def __init__(self, front: Glimpse) -> None:
        self.front = front
        self.has_depth = self._was_flat = False

    def is_made(self, glimpse: Glimpse, least: float) -> bool:
        """Landmarks say how far, and parallax that the face is no plane.

        A quick head can get too far for the two frames to be compared. The landmarks are then believed,
        unless the way there was flat.
        """
        turn = glimpse.turn - self.front.turn
        if abs(turn) >= FRONT and not self.has_depth:
            depth = parallax(self.front.chip, glimpse.chip)
            self.has_depth = depth is not None and depth * (LEFT if turn > 0 else RIGHT) >= DEPTH
            self._was_flat |= depth is not None and abs(turn) >= TURNED and abs(depth) < DEPTH / 2
        return abs(turn) >= least if self.has_depth else abs(turn) >= FAR and not self._was_flat


class Passive:
    """Waits, with no prompt, for the head to turn a little by itself."""

    prompt: Prompt | None = None
    has_begun = False

    def __init__(self, front: Glimpse) -> None:
        self._turn, self._frames = _Turn(front), 0

    def see(self, glimpse: Glimpse | None, now: datetime) -> Outcome:
        if glimpse and abs(glimpse.turn - self._turn.front.turn) < FRONT:
            self._turn, self._frames = _Turn(self._turn.front), 0
        elif glimpse:
            self._frames += self._turn.is_made(glimpse, FRONT)
        return Outcome.LIVE if self._frames >= 2 else Outcome.PENDING


def sequences(turns: int) -> list[tuple[int, ...]]:
    """None strictly alternates, as a video of a head swinging from side to side does."""
    return [
        sides for sides in product((LEFT, RIGHT), repeat=turns) if any(a == b for a, b in pairwise(sides))
    ]


class Challenge:
    def __init__(
        self, front: Glimpse, now: datetime, turns: int, chance: random.Random | None = None
    ) -> None:
        self._chance = chance or random.SystemRandom()
        self._sides = list(self._chance.choice(sequences(turns)))
        self._turn = _Turn(front)
        self._asked_at = now
        self._still_since: datetime | None = now
        self._hold = timedelta(seconds=self._chance.uniform(*FIRST_HOLD))
        self._is_returning = False
        """The head is still on its way back from the last turn."""
        self.prompt: Prompt | None = Prompt.FACE_FRONT
        self.has_begun = False

    def see(self, glimpse: Glimpse | None, now: datetime) -> Outcome:
        if self.has_begun and now - self._asked_at > PATIENCE:
            return Outcome.FAILED
        if glimpse is None:
            return Outcome.PENDING
        return (
            self._hold_still(glimpse, now) if self.prompt is Prompt.FACE_FRONT else self._follow(glimpse, now)
        )

    def _hold_still(self, glimpse: Glimpse, now: datetime) -> Outcome:
        turn = glimpse.turn - self._turn.front.turn
        if self.has_begun and turn * self._sides[0] <= -FAR:
            return Outcome.FAILED  # swung right through the middle
        if not self.has_begun and glimpse.is_frontal and abs(turn) >= FRONT:
            self._turn, self._still_since = _Turn(glimpse), now  # they were still settling
        elif abs(turn) >= (TURNED if self.has_begun else FRONT):
            self._still_since = None
        elif abs(turn) < FRONT or self._still_since:
            self._still_since = self._still_since or now
            if now - self._still_since >= self._hold:
                self._ask(now)
        return Outcome.PENDING

    def _follow(self, glimpse: Glimpse, now: datetime) -> Outcome:
        turn = (glimpse.turn - self._turn.front.turn) * self._sides[0]
        self._is_returning &= turn < -FRONT
        if turn <= -FAR and not self._is_returning:
            return Outcome.FAILED
        if turn <= 0 or not self._turn.is_made(glimpse, TURNED):
            return Outcome.PENDING
        side = self._sides.pop(0)
        if not self._sides:
            return Outcome.LIVE
        self._turn, self._is_returning = _Turn(self._turn.front), self._sides[0] != side
        if self._is_returning:
            self._ask(now)
        else:
            self.prompt, self._asked_at, self._still_since = Prompt.FACE_FRONT, now, None
            self._hold = timedelta(seconds=self._chance.uniform(*LATER_HOLD))
        return Outcome.PENDING

    def _ask(self, now: datetime) -> None:
        self.prompt = Prompt.TURN_LEFT if self._sides[0] == LEFT else Prompt.TURN_RIGHT
        self._asked_at, self.has_begun = now, True
