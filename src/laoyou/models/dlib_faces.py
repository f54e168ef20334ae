"""The face model for when the hub has none to give: dlib's weights, which come with the install."""

import threading
from importlib.metadata import distribution

import dlib
import numpy as np

from laoyou.models.faces import Face, Pixels
from laoyou.models.network import Vector, unit

LEAST_CONFIDENCE = -0.1


def _weights(name: str) -> str:
    """Importing the package would need `pkg_resources`, which new installs lack."""
    return str(distribution("face_recognition_models").locate_file(f"face_recognition_models/models/{name}"))


class Dlib:
    name = "dlib"

    def __init__(self) -> None:
        self._lock = threading.Lock()  # dlib's objects keep state between calls
        self._detector = dlib.get_frontal_face_detector()
        # The 68-point model in the same package is not licensed for commercial use.
        self._landmarks = dlib.shape_predictor(_weights("shape_predictor_5_face_landmarks.dat"))
        self._network = dlib.face_recognition_model_v1(_weights("dlib_face_recognition_resnet_model_v1.dat"))

    def detect(self, pixels: Pixels) -> list[Face]:
        with self._lock:
            boxes, _, _ = self._detector.run(pixels, 0, LEAST_CONFIDENCE)
            return [
                Face(
                    (box.left(), box.top(), box.width(), box.height()),
                    np.array([(p.x, p.y) for p in self._landmarks(pixels, box).parts()], np.float32),
                )
                for box in boxes
            ]

    def embed(self, pixels: Pixels, face: Face) -> Vector:
        left, top, width, height = face.box
        shape = dlib.full_object_detection(
            dlib.rectangle(left, top, left + width, top + height),
            [dlib.point(int(x), int(y)) for x, y in face.points],
        )
        with self._lock:
            return unit(np.array(self._network.compute_face_descriptor(pixels, shape), np.float32))
