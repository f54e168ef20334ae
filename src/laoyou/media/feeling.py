"""Emotions: arousal from the voice, and sentiment from the words. Sound cannot tell anger from joy."""

import re
from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from laoyou.language.script import fold
from laoyou.models.network import Vector
from laoyou.models.text import TextModel

CALM_PERCENTILE = 25
UNITS = np.array([3.0, 8.0])
"""The semitones of pitch, and the decibels of brightness, that each count for one step of arousal."""
AROUSED = 1.5
"""Steps above calm at which arousal is a half."""
NEUTRAL = 0.3
"""A score within this of zero is no feeling, only the words' topic."""
WORD = 0.5
_GOOD = (
    r"太好|真好|很好|不错|真棒|太棒|漂亮|开心|高兴|喜欢|满意|感谢|谢谢|恭喜|幸福|顺利|放心|舒服|精彩|厉害|好吃|骄傲|感动"
    r"|\b(?:good|great|wonderful|excellent|brilliant|fantastic|amazing|lovely|perfect|happy|glad|thrilled"
    r"|delighted|pleased|proud|love|enjoy|thank|congratulations|beautiful|nice|relieved)"
)
_BAD = (
    r"生气|气死|发火|讨厌|烦|失望|难过|伤心|害怕|担心|糟糕|太差|不像话|过分|受够|胡说|闭嘴|怎么搞|离谱|倒霉|后悔|委屈|痛苦"
    r"|\b(?:bad|terrible|awful|horrible|angry|furious|annoy|upset|hate|disappoint|sad|scared|afraid|worried"
    r"|ridiculous|stupid|unacceptable|disaster|fed up|shut up|damn|useless|nonsense)"
)
_FEELING = re.compile(
    rf"(?P<denied>[不没别](?:太|很|怎么|用)?|(?:n't|\bnot|\bnever) (?:\w+ )?)?"
    rf"(?:(?P<good>{_GOOD})|(?<!麻)(?:{_BAD}))"
)


def calm(sounds: Sequence[Vector]) -> Vector:
    """How one speaker sounds at rest, from all their sentences."""
    return np.percentile(sounds, CALM_PERCENTILE, axis=0).astype(np.float32)


def arousal(sound: Vector, at_rest: Vector) -> float:
    steps = float(((sound - at_rest) / UNITS).sum())
    return round(1 / (1 + float(np.exp(1.5 * (AROUSED - steps)))), 3)


class Sentiment:
    """Words of feeling, and a ridge regression from meaning, fitted to the model-labelled `feelings.tsv`."""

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
        votes = sum(
            1 if bool(word["good"]) != bool(word["denied"]) else -1 for word in _FEELING.finditer(fold(text))
        )
        score += WORD * np.sign(votes)
        return round(float(np.sign(score) * min(max(abs(score) - NEUTRAL, 0) * 1.2, 1)), 2) + 0.0
