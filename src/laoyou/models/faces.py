"""What a face model does, whichever networks stand behind it."""

from dataclasses import dataclass
from typing import Protocol

import cv2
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
    eyes: tuple[complex, complex]
    """As x + yj, the one on the picture's left first."""
    turn: float
    """How far the nose stands off the middle of the face, in eye distances, toward the person's left."""


class FaceModel(Protocol):
    name: str
    has_quick_look: bool

    def detect(self, pixels: Pixels, *, quick: bool = False) -> list[Face]:
        """`quick` is for a stream, whose faces are near: it may miss small ones."""
        ...

    def follow(self, pixels: Pixels, box: Box) -> Face | None:
        """The face that is about here. This costs a fraction of `detect`."""
        ...

    def embed(self, pixels: Pixels, face: Face, *, quick: bool = False) -> Vector:
        """A unit vector, comparable only with others from the model of this name."""
        ...


def surroundings(pixels: Pixels, box: Box, side: int) -> tuple[Pixels, float, Vector]:
    """A square twice the size of the box, `side` pixels across, with its scale and its corner."""
    left, top, width, height = box
    scale = side / (2 * max(width, height))
    corner = np.array([left + width / 2, top + height / 2], np.float32) - side / 2 / scale
    matrix = np.column_stack([np.eye(2) * scale, -corner * scale])
    return np.asarray(cv2.warpAffine(pixels, matrix, (side, side)), np.uint8), scale, corner


def nearest(faces: list[Face], box: Box) -> Face | None:
    return min(faces, key=lambda face: float(np.abs(np.subtract(face.box, box)).sum()), default=None)


def placed(pixels: Pixels, turn: complex, shift: complex, side: int) -> Pixels:
    """The square in which each point x + yj has gone to `turn` times it, plus `shift`."""
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return np.asarray(cv2.warpAffine(pixels, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE), np.uint8)
