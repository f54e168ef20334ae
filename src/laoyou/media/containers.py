"""Recordings and video through FFmpeg, as a stream of frames, noticing where a file is damaged or cut off."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av

from laoyou.domain.errors import Invalid, TooLarge, Unsupported
from laoyou.domain.limits import MEDIA_SECONDS, VIDEO_PIXELS
from laoyou.media import formats

SLACK_SECONDS = 1.0
MOST_BAD_PACKETS = 0.02
OGG_PAGE_BYTES = 65_307
TOO_LONG = f"It lasts more than {MEDIA_SECONDS // 3600} hours. Send it in parts."


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """FFmpeg gets the bytes and no path, and may open nothing else."""
    demuxer, options = formats.format_of(path).demuxer, {"protocol_whitelist": "none"}
    try:
        with path.open("rb") as file, av.open(file, "r", demuxer, container_options=options) as container:
            _check(container)
            yield container
    except av.FFmpegError:
        raise formats.broken("recording or video") from None


def _check(container: Any) -> None:
    picture = picture_stream(container)
    streams = list(filter(None, [picture, sound_stream(container)]))
    if not streams:
        raise formats.broken("recording or video")
    if not all(stream.codec_context for stream in streams):
        raise Unsupported("Its picture or sound is in a codec that laoyou cannot decode. Use H.264 and AAC.")
    if (declared_seconds(container) or 0) > MEDIA_SECONDS:
        raise TooLarge(TOO_LONG)
    if picture and picture.codec_context.width * picture.codec_context.height > VIDEO_PIXELS:
        raise TooLarge(f"Its frames have more than {VIDEO_PIXELS:,} pixels. Send a smaller video.")


def picture_stream(container: Any) -> Any:
    """An album's cover is no video."""
    cover = av.stream.Disposition.attached_pic
    return next((stream for stream in container.streams.video if not stream.disposition & cover), None)


def sound_stream(container: Any) -> Any:
    return container.streams.best("audio")


def declared_seconds(container: Any) -> float | None:
    """A browser's WebM declares none, and a guess from the bit rate can be far out."""
    is_known = container.duration and container.duration_estimation_method != "bitrate"
    return container.duration / av.time_base if is_known else None


def frames(container: Any, stream: Any) -> Iterator[tuple[float, Any]]:
    """Each with the second at which a player shows it. A bad packet is passed over, as a player does."""
    origin, at, total, bad = max(container.start_time or 0, 0) / av.time_base, 0.0, 0, 0
    for packet in container.demux(stream):
        total += 1
        try:
            decoded = packet.decode()
        except av.FFmpegError:
            bad += 1
            continue
        for frame in decoded:
            at = at if frame.time is None else frame.time - origin
            if at > MEDIA_SECONDS:
                raise TooLarge(TOO_LONG)
            yield at, frame
    if bad > 1 + MOST_BAD_PACKETS * total:
        raise Invalid(
            "Parts of it are damaged, and were passed over. Send the file again.", code="broken_file"
        )


def measure(path: Path) -> tuple[float, bool]:
    """How long it lasts, and whether it is whole: a cut-off file decodes as a shorter one, with no error."""
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    with av.logging.Capture() as logs, opened(path) as container:
        origin, end, is_torn = max(container.start_time or 0, 0) / av.time_base, 0.0, False
        for packet in container.demux():
            if packet.pts is not None:
                end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base) - origin)
                is_torn = packet.is_corrupt and container.format.name not in ("wav", "mp3")
        declared, name = declared_seconds(container), container.format.name
    av.logging.set_level(None)
    if end > MEDIA_SECONDS:
        raise TooLarge(TOO_LONG)
    is_torn |= any(re.search("ended prematurely|partial file", line) for _, _, line in logs)
    is_short = declared is not None and end + origin < 0.99 * declared - SLACK_SECONDS
    return end, not (is_torn or is_short or _lacks_its_end(path, name))


def _lacks_its_end(path: Path, name: str) -> bool:
    """For these two, FFmpeg works out the duration from what is there."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if name == "wav":  # a recorder that streams leaves a huge length, never to be filled in
            return size + 64 < int.from_bytes(file.read(8)[4:], "little") < 0x7FFF_0000
        if name != "ogg":
            return False
        file.seek(-min(size, OGG_PAGE_BYTES), os.SEEK_END)
        page = b"".join(file.read().rpartition(b"OggS\0")[1:])
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
