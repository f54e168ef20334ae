"""What a face model does, whichever networks stand behind it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from laoyou.domain.faces import Box
from laoyou.models.network import Vector

Pixels = NDArray[np.uint8]
"""Rows of RGB."""


@dataclass(frozen=True, slots=True)
class Face:
    box: Box
    points: Vector
    """Five landmarks as x and y, in the detector's own order."""


class FaceModel(Protocol):
    name: str

    def detect(self, pixels: Pixels) -> list[Face]: ...

    def embed(self, pixels: Pixels, face: Face) -> Vector:
        """A unit vector, comparable only with others from the model of this name."""
        ...
