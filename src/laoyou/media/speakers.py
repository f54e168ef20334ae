"""Who spoke when. Voices are told apart within each ten seconds, and then matched across the recording."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from laoyou.domain.limits import SPEAKERS
from laoyou.models.network import Vector, unit
from laoyou.models.speech import RATE
from laoyou.models.voices import FRAME, WINDOW, VoiceModel

FRAME_SECONDS = FRAME / RATE
FRAME_DELAY = 0.022
"""A frame is judged by the 62 ms that begin at it."""
SHORTEST, TELLING, PART = 0.3, 1.2, 3.0
"""Seconds of one voice alone: the least to embed, the least to found a speaker, and a usual part."""
SAME, SURELY_SAME = 0.5, 0.68
"""The mean cosine from which two groups are one speaker, and the same though heard as two at once."""
CLASHING = 0.1
"""The share of a group that may have been told apart from the other by mistake."""
STRAY_SHARE, STRAY_SECONDS = 0.02, 15
"""A group below both is taken for the odd moments of another speaker."""
MOST_CLUSTERED = 1_000


@dataclass(frozen=True, slots=True)
class Turn:
    start: float
    end: float
    speaker: int


@dataclass(frozen=True, slots=True)
class _Heard:
    """A few seconds of one voice in one window."""

    window: int
    voice: int
    spans: tuple[tuple[float, float], ...]
    seconds: float
    vector: Vector


class Speakers:
    def __init__(self, model: VoiceModel, start: int = 0) -> None:
        self._model, self._start = model, start
        self._heard: list[_Heard] = []
        self._held, self._windows = np.zeros(0, np.float32), 0

    def take(self, piece: Vector, *, is_last: bool) -> None:
        samples = np.concatenate([self._held, piece])
        whole = len(samples) if is_last else len(samples) - len(samples) % WINDOW
        for start in range(0, whole, WINDOW):
            self._heard += self._voices_in(samples[start : start + WINDOW])
            self._windows += 1
        self._held = samples[whole:].copy()

    def _voices_in(self, samples: Vector) -> Iterator[_Heard]:
        speaking, offset = self._model.turns(samples), (self._start + self._windows * WINDOW) / RATE
        frames = samples[: len(speaking) * FRAME].reshape(-1, FRAME)
        for voice, own in enumerate(speaking.T):
            alone = own & (speaking.sum(axis=1) == 1)
            for part in _parts(own, alone):
                if (seconds := (part & alone).sum() * FRAME_SECONDS) >= SHORTEST:
                    edges = _edges(part) * FRAME_SECONDS + offset + FRAME_DELAY
                    vector = self._model.embed(frames[part & alone].ravel())
                    yield _Heard(self._windows, voice, tuple(map(tuple, edges.tolist())), seconds, vector)

    def found(self, count: int | None) -> tuple[list[Turn], Vector]:
        """The turns in order, and a vector for each speaker."""
        if not self._heard:
            return [], np.zeros((0, 0), np.float32)
        telling = [each for each in self._heard if each.seconds >= TELLING]
        telling = telling if len(telling) >= (count or 1) else self._heard
        telling = sorted(telling, key=lambda each: -each.seconds)[:MOST_CLUSTERED]
        vectors = np.stack([each.vector * each.seconds for each in telling]).astype(np.float32)
        groups = _groups(unit(vectors), np.array([(each.window, each.voice) for each in telling]), count)
        seconds = np.bincount(groups, [each.seconds for each in telling])
        real = np.argsort(-seconds)[: count or SPEAKERS]
        real = real[seconds[real] >= (0 if count else min(STRAY_SHARE * seconds.sum(), STRAY_SECONDS))]
        centres = unit(np.stack([vectors[groups == group].sum(axis=0) for group in real]))
        turns = [
            Turn(start, end, int(np.vecdot(centres, each.vector).argmax()))
            for each in self._heard
            for start, end in each.spans
        ]
        return sorted(turns, key=lambda turn: turn.start), centres


def _edges(mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _parts(own: NDArray[np.bool_], alone: NDArray[np.bool_]) -> Iterator[NDArray[np.bool_]]:
    """The segmentation can miss a change of speaker, so a long turn is heard in parts, cut at pauses."""
    spoken = np.cumsum(alone) * FRAME_SECONDS
    count, pauses = max(round(spoken[-1] / PART), 1) if len(spoken) else 1, _edges(own)[1:, 0]
    cuts = [0]
    for wanted in (spoken[-1] * part / count for part in range(1, count)):
        near = [pause for pause in pauses if abs(spoken[pause] - wanted) < PART / 3]
        cuts.append(
            min(near, key=lambda pause: abs(spoken[pause] - wanted), default=np.searchsorted(spoken, wanted))
        )
    places = np.arange(len(own))
    for start, end in pairwise([*cuts, len(own)]):
        yield own & (places >= start) & (places < end)


def _groups(vectors: Vector, windows: NDArray[np.int64], count: int | None) -> NDArray[np.int64]:
    """Two voices in one room can be as alike as one voice in two. Sharing a window tells them apart."""
    if len(vectors) == 1:
        return np.zeros(1, np.int64)
    tree = linkage(squareform((1 - vectors @ vectors.T).clip(0), checks=False), "average")
    members = {place: [place] for place in range(len(vectors))}
    for place, (one, other, distance, _) in enumerate(tree.tolist(), len(vectors)):
        if not {int(one), int(other)} <= members.keys():
            continue
        sides = [windows[members[int(side)]] for side in (one, other)]
        same = sides[0][:, None] == sides[1]
        told_apart = same[..., 0] & ~same[..., 1]
        count_apart = min(told_apart.any(axis=0).sum(), told_apart.any(axis=1).sum())
        clashes = count_apart >= max(1, CLASHING * min(map(len, sides)))
        if 1 - distance >= (SURELY_SAME if clashes else SAME):
            members[place] = members.pop(int(one)) + members.pop(int(other))
    if count and len(members) < count:
        groups: NDArray[np.int64] = cut_tree(tree, min(count, len(vectors))).ravel()
        return groups
    groups = np.zeros(len(vectors), np.int64)
    for group, places in enumerate(members.values()):
        groups[places] = group
    return groups
