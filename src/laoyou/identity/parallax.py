"""Whether a face has depth. However a flat picture is moved, one homography accounts for all of it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from laoyou.identity.glimpse import SIDE
from laoyou.models.faces import Pixels
from laoyou.models.network import Vector

_GRID = np.array([(x, y) for y in np.linspace(0.28, 0.78, 8) for x in np.linspace(0.27, 0.73, 7)], np.float32)
_POINTS = _GRID * SIDE
_IS_NOSE = (np.abs(_GRID[:, 0] - 0.5) < 0.1) & (np.abs(_GRID[:, 1] - 0.53) < 0.12)
LEAST_POINTS, LEAST_ON_THE_NOSE, ROUNDS = 20, 3, 3


def _evenly_lit(chip: Pixels) -> Pixels:
    detail = chip.astype(np.float32)
    detail -= cv2.GaussianBlur(detail, (0, 0), 6)
    lit: Pixels = (detail / (detail.std() + 1) * 40 + 128).clip(0, 255).astype(np.uint8)
    return lit


def _followed(start: Pixels, end: Pixels, points: Vector) -> tuple[Vector, NDArray[np.bool_]]:
    there, found, _ = cv2.calcOpticalFlowPyrLK(
        start, end, points, points.copy(), winSize=(17, 17), maxLevel=2
    )
    return np.asarray(there, np.float32), found.ravel() > 0


def parallax(front: Pixels, turned: Pixels) -> float | None:
    """How much further the nose went than the rest of the face explains, in hundredths of the chip's width.

    Positive is toward the person's left. None if the two differ too much to follow one into the other.
    """
    front, turned = _evenly_lit(front), _evenly_lit(turned)
    warp, flattened = np.eye(3), turned
    for _ in range(ROUNDS):  # undo what a plane can explain, and look again
        there, found = _followed(front, flattened, _POINTS)
        back, refound = _followed(flattened, front, there)
        sure = found & refound & (np.linalg.norm(back - _POINTS, axis=1) < 1)
        rest = sure & ~_IS_NOSE
        plane = cv2.findHomography(_POINTS[rest], there[rest])[0] if rest.sum() >= LEAST_POINTS else None
        if plane is None:
            return None
        warp = warp @ plane
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        warped = cv2.warpPerspective(turned, warp, (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        flattened = np.asarray(warped, np.uint8)
    if (sure & _IS_NOSE).sum() < LEAST_ON_THE_NOSE:
        return None
    unexplained = there - cv2.perspectiveTransform(_POINTS[None], np.asarray(plane))[0]
    return float(np.median(unexplained[sure & _IS_NOSE, 0])) * 100 / SIDE
