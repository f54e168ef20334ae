"""One face in one frame. What is costly to know about it is worked out only when it is asked for."""

from functools import cached_property

import cv2
import numpy as np

from laoyou.models.faces import Face, FaceModel, Pixels, placed
from laoyou.models.network import Vector, unit

SIDE = 96
FRONTAL_TURN, MOST_TURN = 0.25, 0.75
"""In eye distances. Nine portraits in ten keep within the first, and the second is nearly a profile."""
LEAST_SHARPNESS = 0.2
"""A face blurred to this is still recognised. A worse one is like nobody, or with dlib like anybody."""


class Glimpse:
    def __init__(self, model: FaceModel, pixels: Pixels, face: Face) -> None:
        self._model, self.pixels, self._face = model, pixels, face
        self.turn = face.turn

    @cached_property
    def chip(self) -> Pixels:
        """In grey, with the eyes always in the same places."""
        one, other = self._face.eyes
        turn = 0.375 * SIDE / (other - one or 1)
        colour = placed(self.pixels, turn, (0.3125 + 0.34j) * SIDE - turn * one, SIDE)
        return np.asarray(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), np.uint8)

    @cached_property
    def outline(self) -> Vector:
        """Tells nobody who this is. Its cosine with another says whether the picture has changed."""
        inner = self.chip[SIDE // 8 : -SIDE // 8, SIDE // 6 : -SIDE // 6]
        small = cv2.resize(inner, (16, 18), interpolation=cv2.INTER_AREA).astype(np.float32).ravel()
        return unit(small - small.mean())

    @cached_property
    def sharpness(self) -> float:
        small = cv2.resize(self.chip, (SIDE // 2, SIDE // 2), interpolation=cv2.INTER_AREA).astype(np.float32)
        return float(cv2.Laplacian(small, cv2.CV_32F).std() / (small.std() + 1))

    @property
    def is_clear(self) -> bool:
        """Blurred or averted faces look alike to a network, so only a clear one logs in or is registered."""
        return abs(self.turn) <= MOST_TURN and self.sharpness >= LEAST_SHARPNESS

    @property
    def is_frontal(self) -> bool:
        return abs(self.turn) <= FRONTAL_TURN and self.is_clear

    @cached_property
    def look(self) -> Vector:
        return self._model.embed(self.pixels, self._face)

    @cached_property
    def quick_look(self) -> Vector:
        """Good enough to tell whether it is still the same person."""
        is_same = "look" in vars(self) or not self._model.has_quick_look
        return self.look if is_same else self._model.embed(self.pixels, self._face, quick=True)
