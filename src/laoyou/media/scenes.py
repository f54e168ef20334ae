"""Where a video's shots begin, and which frames stand for them. Frames come with their times, at any rate."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import median
from typing import Generic, TypeVar

import numpy as np

from laoyou.models.network import Vector

F = TypeVar("F")
THUMBNAIL = (48, 27)
# Differences between thumbnails, as the mean over their pixels, in grey levels.
CUT, ABOVE_MOTION = 14.0, 3.0
"""A cut is at least this large, and this many times the motion on both sides of it."""
CHANGED, SLIDE_CHANGED = 32.0, 2.5
"""From the last keyframe: for a moving picture, and for a still one that has changed."""
STILL = 0.5
BLANK = 6.0
"""The spread of a frame that shows nothing, as in a fade."""
SHORTEST_SCENE, SETTLE, LEAST_APART = 0.5, 0.4, 3.0
"""Seconds: of a scene; from its start to its keyframe; and between the keyframes of one scene."""
NEIGHBOURS = 3


@dataclass(frozen=True, slots=True)
class Keyframe(Generic[F]):
    scene: int
    start: float
    """Of the stretch that it stands for, which lasts until the next one's."""
    at: float
    frame: F


@dataclass(frozen=True, slots=True)
class _Seen(Generic[F]):
    at: float
    thumbnail: Vector
    frame: F
    motion: float

    @property
    def is_blank(self) -> bool:
        return float(self.thumbnail.std(axis=(0, 1)).max()) < BLANK


def _difference(one: Vector, other: Vector) -> float:
    return float(np.abs(one - other).mean())


def _with_cuts(frames: Iterable[tuple[float, Vector, F]]) -> Iterator[tuple[_Seen[F], bool]]:
    """Each frame is held back until a few have followed: a flash goes back to what was there before."""
    behind: deque[_Seen[F]] = deque(maxlen=NEIGHBOURS)
    ahead: deque[_Seen[F]] = deque()

    def judged() -> tuple[_Seen[F], bool]:
        seen = ahead.popleft()
        around = [each.motion for each in (*behind, *ahead)] or [0]
        is_cut = seen.motion >= max(CUT, ABOVE_MOTION * median(around)) and all(
            _difference(before.thumbnail, after.thumbnail) >= seen.motion / 2
            for before in behind
            for after in (seen, *ahead)
            if after.at - before.at < SHORTEST_SCENE
        )
        behind.append(seen)
        return seen, is_cut

    last = None
    for at, thumbnail, frame in frames:
        ahead.append(_Seen(at, thumbnail, frame, 0 if last is None else _difference(thumbnail, last)))
        last = thumbnail
        if len(ahead) > NEIGHBOURS:
            yield judged()
    while ahead:
        yield judged()


def keyframes(frames: Iterable[tuple[float, Vector, F]]) -> Iterator[Keyframe[F]]:
    """From each frame's time, its thumbnail and the frame itself. A fade through black also ends a scene."""
    scene, began, shown_from = 0, 0.0, 0.0
    key: _Seen[F] | None = None
    last: _Seen[F] | None = None
    has_faded, has_shown, moved = False, False, 0.0
    for seen, is_cut in _with_cuts(frames):
        is_blank = seen.is_blank
        if not is_blank and has_shown and (is_cut or has_faded) and seen.at - began >= SHORTEST_SCENE:
            if key is None and last:
                yield Keyframe(scene, began, last.at, last.frame)
            scene, began, shown_from, key = scene + 1, seen.at, seen.at, None
        if is_blank:
            has_faded, last = True, last or seen
            continue
        shown_from = shown_from if has_shown else seen.at
        was_fading = bool(last and seen.thumbnail.std() > 1.05 * last.thumbnail.std())
        has_faded, has_shown, last = False, True, seen
        if key is None:
            if seen.at - shown_from >= SETTLE and not was_fading:
                key, moved = seen, 0.0
                yield Keyframe(scene, began, seen.at, seen.frame)
            continue
        change = _difference(seen.thumbnail, key.thumbnail)
        moved = moved if seen.motion < STILL else moved + 1
        is_next_slide = change >= SLIDE_CHANGED and seen.motion < STILL and 0 < moved <= NEIGHBOURS
        if seen.at - key.at >= LEAST_APART and (change >= CHANGED or is_next_slide):
            key, moved = seen, 0.0
            yield Keyframe(scene, seen.at, seen.at, seen.frame)
    if key is None and last:
        yield Keyframe(scene, began, last.at, last.frame)
