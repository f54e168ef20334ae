"""The face model for when the hub has none to give: dlib's weights, which come with the install."""

import threading
from importlib.metadata import distribution

import cv2
import dlib
import numpy as np

from laoyou.domain.faces import Box
from laoyou.models.faces import Face, Pixels, nearest, surroundings
from laoyou.models.network import Vector, unit

LEAST_CONFIDENCE = -0.1
QUICK_SIDE, FOLLOW_SIDE = 480, 200
"""The detector finds faces of 80 pixels and more."""


def _weights(name: str) -> str:
    """Importing the package would need `pkg_resources`, which new installs lack."""
    return str(distribution("face_recognition_models").locate_file(f"face_recognition_models/models/{name}"))


class Dlib:
    name = "dlib"
    has_quick_look = False

    def __init__(self) -> None:
        self._lock = threading.Lock()  # dlib's objects keep state between calls
        self._detector = dlib.get_frontal_face_detector()
        # The 68-point model in the same package is not licensed for commercial use.
        self._landmarks = dlib.shape_predictor(_weights("shape_predictor_5_face_landmarks.dat"))
        self._network = dlib.face_recognition_model_v1(_weights("dlib_face_recognition_resnet_model_v1.dat"))

    def detect(self, pixels: Pixels, *, quick: bool = False) -> list[Face]:
        scale = min(1, QUICK_SIDE / max(pixels.shape)) if quick else 1
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return self._find(pixels, np.asarray(small, np.uint8), scale, np.zeros(2, np.float32))

    def follow(self, pixels: Pixels, box: Box) -> Face | None:
        found = self._find(pixels, *surroundings(pixels, box, FOLLOW_SIDE))
        return nearest(found, box)

    def _find(self, pixels: Pixels, part: Pixels, scale: float, corner: Vector) -> list[Face]:
        faces = []
        with self._lock:
            for found in self._detector.run(part, 0, LEAST_CONFIDENCE)[0]:
                corners = np.array([[found.left(), found.top()], [found.right(), found.bottom()]])
                box = dlib.rectangle(*(corners / scale + corner).round().astype(int).ravel().tolist())
                points = np.array([(p.x, p.y) for p in self._landmarks(pixels, box).parts()], np.float32)
                faces.append(_face((box.left(), box.top(), box.width(), box.height()), points))
        return faces

    def embed(self, pixels: Pixels, face: Face, *, quick: bool = False) -> Vector:
        left, top, width, height = face.box
        shape = dlib.full_object_detection(
            dlib.rectangle(left, top, left + width, top + height),
            [dlib.point(int(x), int(y)) for x, y in face.points],
        )
        with self._lock:
            return unit(np.array(self._network.compute_face_descriptor(pixels, shape), np.float32))


def _face(box: Box, points: Vector) -> Face:
    """The landmarks are the corners of the eye on the picture's right, those of the other, and the nose."""
    a, b, c, d, nose = (complex(*point) for point in points)
    one, other = (c + d) / 2, (a + b) / 2
    return Face(box, points, (one, other), ((nose - (one + other) / 2) / (other - one or 1)).real)
