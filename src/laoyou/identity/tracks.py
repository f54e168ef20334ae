"""Finding the faces in a stream, and following each from one frame to the next."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import count

from laoyou.domain.faces import Box, Verdict
from laoyou.identity.matching import speaker
from laoyou.models.faces import Face, FaceModel, Pixels

LEAST_OVERLAP = 0.3
SCAN, MOST_FOLLOWED = timedelta(seconds=0.3), 8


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
        self._scanned_at: datetime | None = None
        self._followed = 0

    def find(self, model: FaceModel, pixels: Pixels, now: datetime) -> tuple[dict[int, Face], Face | Verdict]:
        """Each face by its track, and the speaker's."""
        found = self._faces(model, pixels, now)
        tracks = self.follow([face.box for face in found])
        return dict(zip(tracks, found, strict=True)), speaker(found, pixels.shape[1])

    def _faces(self, model: FaceModel, pixels: Pixels, now: datetime) -> list[Face]:
        """A lone face is followed where it is. The whole frame is scanned now and then, for newcomers."""
        is_fresh = (
            self._scanned_at is not None and now - self._scanned_at < SCAN and self._followed < MOST_FOLLOWED
        )
        if is_fresh and len(self._last) == 1 and (face := model.follow(pixels, *self._last.values())):
            self._followed += 1
            return [face]
        self._scanned_at, self._followed = now, 0
        found = model.detect(pixels, quick=True)
        nearest = speaker(found, pixels.shape[1])  # its landmarks are taken as they are on the frames between
        return [(face is nearest and model.follow(pixels, face.box)) or face for face in found]

    def follow(self, boxes: Sequence[Box]) -> list[int]:
        """A track for each box. One that misses a frame has ended: someone else may be there next."""
        current: dict[int, Box] = {}
        for box in boxes:
            free = {track: overlap(box, last) for track, last in self._last.items() if track not in current}
            track = max(free, key=free.__getitem__, default=None)
            current[track if track and free[track] >= LEAST_OVERLAP else next(self._numbers)] = box
        self._last = current
        return list(current)
