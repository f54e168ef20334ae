"""A file's sound at 16 kHz, a block at a time, so that hours take no more memory than minutes."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
import pysilk

from laoyou.domain.errors import Invalid, TooLarge
from laoyou.domain.limits import SILK_SECONDS
from laoyou.media import containers, formats
from laoyou.models.network import Vector
from laoyou.models.speech import RATE

GAP = RATE // 5
"""A jump in the timestamps of this much is silence, and not jitter."""
SILK_PACKET_SECONDS = 0.02


def blocks(path: Path) -> Iterator[Vector]:
    if formats.format_of(path) is formats.SILK:
        yield _silk(path)
        return
    with containers.opened(path) as container:
        stream, given, shape = containers.sound_stream(container), 0, None
        for at, frame in containers.frames(container, stream) if stream else ():
            while (missing := round(at * RATE) - given) > GAP:
                given += (count := min(missing, 10 * RATE))
                yield np.zeros(count, np.float32)
            if shape != (shape := (frame.sample_rate, frame.layout.name, frame.format.name)):
                resampler = av.AudioResampler("flt", "mono", RATE)  # files that were joined may change midway
            frame.pts = None
            for resampled in resampler.resample(frame):
                given += resampled.samples
                yield np.nan_to_num(resampled.to_ndarray()[0])


def pieces(sound: Iterable[Vector], length: int) -> Iterator[Vector]:
    """Of about this many samples. What came before a fault is given before it is raised."""
    held: list[Vector] = []
    count, fault = 0, None
    try:
        for block in sound:
            for start in range(0, len(block), length):
                held.append(block[start : start + length])
                if (count := count + len(held[-1])) >= length:
                    yield np.concatenate(held)
                    held, count = [], 0
    except Invalid as error:
        fault = error
    if held:
        yield np.concatenate(held)
    if fault:
        raise fault


def measure(path: Path) -> tuple[float, bool]:
    """Its seconds, and whether it is whole."""
    if formats.format_of(path) is not formats.SILK:
        return containers.measure(path)
    _, count, is_whole = _silk_packets(path)
    return count * SILK_PACKET_SECONDS, is_whole


def _silk_packets(path: Path) -> tuple[bytes, int, bool]:
    """The file up to its last whole packet. Each has its length before it, and -1 may end them."""
    with path.open("rb") as file:
        content = file.read(SILK_SECONDS * 8_000)
    place, count = content.index(b"_V3") + 3, 0
    while place + 2 <= len(content):
        size = int.from_bytes(content[place : place + 2], "little", signed=True)
        if size < 0 or place + 2 + size > len(content):
            return content[:place], count, size == -1
        place, count = place + 2 + size, count + 1
        if count * SILK_PACKET_SECONDS > SILK_SECONDS:
            raise TooLarge(f"A SILK voice note may last {SILK_SECONDS // 60} minutes. Send it as MP3.")
    return content[:place], count, place == len(content)


def _silk(path: Path) -> Vector:
    """WeChat's voice notes, which FFmpeg does not read."""
    try:
        pysilk.decode(io.BytesIO(_silk_packets(path)[0]), samples := io.BytesIO(), RATE)
    except pysilk.SilkError:
        raise formats.broken("voice note") from None
    scaled: Vector = np.frombuffer(samples.getbuffer(), "<i2") / np.float32(32_768)
    return scaled
