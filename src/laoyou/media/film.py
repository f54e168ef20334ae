"""A video's pictures: its keyframes, and the frame at a given second."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from laoyou.media import containers, formats, scenes
from laoyou.media.scenes import Keyframe
from laoyou.models.network import Vector

LOOKS_A_SECOND = 10
LONGEST_SIDE = 1_920


def keyframes(path: Path, report: Callable[[float], None]) -> Iterator[Keyframe[Image.Image]]:
    with containers.opened(path) as container:
        stream, shrink = containers.picture_stream(container), VideoReformatter()

        def looks() -> Iterator[tuple[float, Vector, Any]]:
            last = -1.0
            for at, frame in containers.frames(container, stream):
                if abs(at - last) >= 0.99 / LOOKS_A_SECOND:
                    report(last := at)
                    small = shrink.reformat(
                        frame, *scenes.THUMBNAIL, "rgb24", interpolation="AREA", threads=1
                    )
                    yield max(at, 0), small.to_ndarray().astype(np.float32), frame

        for key in scenes.keyframes(looks()):
            yield Keyframe(key.scene, key.start, key.at, _upright(key.frame))


def frame_at(path: Path, second: float) -> Image.Image:
    with containers.opened(path) as container:
        stream, found = containers.picture_stream(container), None
        if second > 1:
            container.seek(max(container.start_time or 0, 0) + int(second * av.time_base))
        for at, frame in containers.frames(container, stream):
            found = frame
            if at >= second - 0.01:
                break
        if found is None:
            raise formats.broken("video")
        return _upright(found)


def _upright(frame: Any) -> Image.Image:
    """A phone records sideways and notes the turn, which PyAV leaves to us."""
    scale = min(LONGEST_SIDE / max(frame.width, frame.height), 1)
    picture: Image.Image = frame.to_image(
        width=round(frame.width * scale), height=round(frame.height * scale)
    )
    return picture.rotate(frame.rotation, expand=True)
