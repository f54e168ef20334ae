"""YuNet finds faces, with their eyes, nose and mouth."""

import threading

import cv2
import numpy as np
from cachetools import LRUCache

from laoyou.domain.errors import Unavailable
from laoyou.domain.faces import Box
from laoyou.models.catalog import YUNET
from laoyou.models.faces import Face, Pixels, nearest, surroundings
from laoyou.models.network import Vector
from laoyou.models.shelf import Shelf

LEAST_CONFIDENCE = 0.7
WHOLE_SIDE, QUICK_SIDE, FOLLOW_SIDE = 640, 320, 160


class YuNet:
    def __init__(self, shelf: Shelf) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        path = shelf.fetch(YUNET)
        # From bytes, since OpenCV cannot open a path with Chinese in it on Windows.
        self._weights = np.fromfile(path, np.uint8)
        self._lock = threading.Lock()
        self._idle: LRUCache[tuple[int, int], list[cv2.FaceDetectorYN]] = LRUCache(6)
        """By size: a detector serves one thread at a time, and is slow to change its size."""
        try:
            self._create((FOLLOW_SIDE, FOLLOW_SIDE))
        except cv2.error:
            raise Unavailable(f"{path} is not a whole YuNet model. Delete or replace it.") from None

    def detect(self, pixels: Pixels, *, quick: bool = False) -> list[Face]:
        scale = min(1, (QUICK_SIDE if quick else WHOLE_SIDE) / max(pixels.shape))
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return self._find(np.asarray(small, np.uint8), scale, np.zeros(2, np.float32))

    def follow(self, pixels: Pixels, box: Box) -> Face | None:
        found = self._find(*surroundings(pixels, box, FOLLOW_SIDE))
        return nearest(found, box)

    def _create(self, size: tuple[int, int]) -> cv2.FaceDetectorYN:
        return cv2.FaceDetectorYN.create("onnx", self._weights, np.empty(0, np.uint8), size, LEAST_CONFIDENCE)

    def _find(self, pixels: Pixels, scale: float, corner: Vector) -> list[Face]:
        size = pixels.shape[1], pixels.shape[0]
        with self._lock:
            idle = self._idle.setdefault(size, [])
            detector = idle.pop() if idle else self._create(size)
        _, found = detector.detect(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
        idle.append(detector)
        return [_face(row, corner) for row in ([] if found is None else found.astype(np.float32) / scale)]


def _face(row: Vector, corner: Vector) -> Face:
    left, top = row[:2] + corner
    points = row[4:14].reshape(5, 2) + corner
    one, other, nose, *corners = (complex(*point) for point in points)
    # Against the line from between the eyes to the mouth, which a photo keeps however it is tilted.
    middle = (one + other) / 2
    nose, mouth = ((point - middle) / (other - one or 1) for point in (nose, sum(corners) / 2))
    turn = nose.real - mouth.real * nose.imag / (mouth.imag or 1)
    return Face((int(left), int(top), int(row[2]), int(row[3])), points, (one, other), turn)
