"""Emotions: arousal from the voice, and sentiment from the words. Sound cannot tell anger from joy."""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from laoyou.models.network import Vector
from laoyou.models.text import TextModel

CALM_PERCENTILE = 25
UNITS = np.array([3.0, 8.0])
"""The semitones of pitch, and the decibels of brightness, that each count for one step of arousal."""
AROUSED = 1.5
"""Steps above calm at which arousal is a half."""
NEUTRAL = 0.15
"""A score within this of zero is no feeling, only the words' topic."""


def calm(sounds: Sequence[Vector]) -> Vector:
    """How one speaker sounds at rest, from all their sentences."""
    return np.percentile(sounds, CALM_PERCENTILE, axis=0).astype(np.float32)


def arousal(sound: Vector, at_rest: Vector) -> float:
    steps = float(((sound - at_rest) / UNITS).sum())
    return round(1 / (1 + float(np.exp(1.5 * (AROUSED - steps)))), 3)


class Sentiment:
    """Ridge regression from a sentence's meaning, fitted to the model-labelled `feelings.tsv` as it loads."""

    def __init__(self, model: TextModel) -> None:
        rows = [
            line.split("\t")
            for line in files(__package__).joinpath("feelings.tsv").read_text("utf-8").splitlines()
        ]
        values = np.array([float(value) for value, *texts in rows for _ in texts], np.float32)
        vectors = model.embed([text for _, *texts in rows for text in texts])
        self._model, self._centre = model, vectors.mean(axis=0)
        vectors = vectors - self._centre
        self._way = vectors.T @ np.linalg.solve(vectors @ vectors.T + 0.3 * np.eye(len(vectors)), values)

    def __call__(self, text: str) -> float:
        """From -1 to 1."""
        score = float((self._model.embed([text])[0] - self._centre) @ self._way)
        return round(float(np.sign(score) * min(max(abs(score) - NEUTRAL, 0) * 1.5, 1)), 2) + 0.0
