"""The default face model: YuNet finds faces and SFace tells them apart."""

import threading

import cv2
import numpy as np

from laoyou.domain.errors import Unavailable
from laoyou.models.catalog import SFACE, YUNET
from laoyou.models.faces import Face, Pixels
from laoyou.models.network import Network, Vector, unit
from laoyou.models.shelf import Shelf

LEAST_CONFIDENCE = 0.7
DETECTION_SIDE = 640
CHIP_SIDE = 112
# Where SFace expects the eyes, the nose and the corners of the mouth, as x + yj.
_PLACES = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)


class SFace:
    name = "sface"

    def __init__(self, shelf: Shelf) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        path = shelf.fetch(YUNET)
        try:
            # From bytes, since OpenCV cannot open a path with Chinese in it on Windows.
            weights, no_config = np.fromfile(path, np.uint8), np.empty(0, np.uint8)
            self._detector = cv2.FaceDetectorYN.create(
                "onnx", weights, no_config, (320, 320), LEAST_CONFIDENCE
            )
        except cv2.error:
            raise Unavailable(f"{path} is not a whole YuNet model. Delete or replace it.") from None
        self._detecting = threading.Lock()
        # The entry lets a block-quantised SFace be unpacked once, and not at every face.
        self._network = Network(shelf.fetch(SFACE), {"session.disable_quant_qdq": "1"})

    def detect(self, pixels: Pixels) -> list[Face]:
        scale = min(1, DETECTION_SIDE / max(pixels.shape))
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        with self._detecting:
            self._detector.setInputSize((small.shape[1], small.shape[0]))
            _, found = self._detector.detect(cv2.cvtColor(small, cv2.COLOR_RGB2BGR))
        rows = [] if found is None else found.astype(np.float32) / scale
        return [Face((int(r[0]), int(r[1]), int(r[2]), int(r[3])), r[4:14].reshape(5, 2)) for r in rows]

    def embed(self, pixels: Pixels, face: Face) -> Vector:
        """The mean of the face and its mirror image, which evens out side light and pose."""
        chip = _align(pixels, face).transpose(2, 0, 1)[None].astype(np.float32)
        return unit(unit(self._network(chip)[0]) + unit(self._network(chip[..., ::-1])[0]))


def _align(pixels: Pixels, face: Face) -> Pixels:
    """Turn, scale and shift the landmarks onto their places, by least squares."""
    points = face.points[:, 0] + 1j * face.points[:, 1]
    turn, shift = np.polyfit(points, _PLACES, 1)
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return np.asarray(cv2.warpAffine(pixels, matrix, (CHIP_SIDE, CHIP_SIDE)), np.uint8)
