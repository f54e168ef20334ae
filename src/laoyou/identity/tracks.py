"""Numbers that follow each face from one frame to the next."""

from collections.abc import Sequence
from itertools import count

from laoyou.domain.faces import Box

LEAST_OVERLAP = 0.3


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    shared = max(0, width) * max(0, height)
    return shared / max(1, a[2] * a[3] + b[2] * b[3] - shared)


class Tracks:
    def __init__(self) -> None:
        self._numbers = count(1)
        self._last: dict[int, Box] = {}

    def follow(self, boxes: Sequence[Box]) -> list[int]:
        """A track for each box. One that misses a frame has ended: someone else may be there next."""
        current: dict[int, Box] = {}
        for box in boxes:
            free = {track: overlap(box, last) for track, last in self._last.items() if track not in current}
            track = max(free, key=free.__getitem__, default=None)
            current[track if track and free[track] >= LEAST_OVERLAP else next(self._numbers)] = box
        self._last = current
        return list(current)
