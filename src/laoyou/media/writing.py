"""The writing in a picture, in reading order."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from laoyou.media.pixels import BLANK
from laoyou.models.ocr import Line, OcrModel

GLANCE_SIDE = 352
"""Most photos hold no writing, and a look at this size is enough to say so."""
LARGE_GLANCE_SIDE = 576
TILE, OVERLAP = 1_400, 200
Tile = tuple[tuple[int, int, int, int], range]
"""Its box, and the rows whose lines it keeps."""


def read(model: OcrModel, picture: Image.Image, *, is_photo: bool) -> str:
    is_long = max(picture.size) > max(2.5 * min(picture.size), TILE)
    if is_photo and not is_long:
        glance, side = picture.copy(), GLANCE_SIDE if max(picture.size) < TILE else LARGE_GLANCE_SIDE
        glance.thumbnail((side, side))
        if not model.has_writing(glance):
            return ""
    lines = list(_in_tiles(model, picture)) if is_long else model.read(picture)
    # Fur and leaves come out as a lone character.
    return _in_order([line for line in lines if len(line.text.strip()) > 1 or not is_photo])


def _in_tiles(model: OcrModel, picture: Image.Image) -> Iterator[Line]:
    for box, keeps in (_down if picture.height > picture.width else _across)(picture):
        tile, (left, top, *_) = picture.crop(box), box
        if np.ptp(np.asarray(tile.convert("L")), axis=1).max() > BLANK:
            lines = (
                replace(x, left=x.left + left, top=x.top + top, bottom=x.bottom + top)
                for x in model.read(tile)
            )
            yield from (line for line in lines if int(line.top + line.bottom) // 2 in keeps)


def _down(picture: Image.Image) -> Iterator[Tile]:
    """Tiles overlap by more than a line, and a line belongs to the tile that has its middle."""
    size = max(TILE, picture.width)
    for start in range(0, picture.height - OVERLAP, size - OVERLAP):
        end = min(start + size, picture.height)
        keeps = range(start and start + OVERLAP // 2, end if end == picture.height else end - OVERLAP // 2)
        yield (0, start, picture.width, end), keeps


def _across(picture: Image.Image) -> Iterator[Tile]:
    """A line can be as long as the picture, so it is cut where there is least ink."""
    count, start = math.ceil(picture.width / max(2 * TILE, picture.height)), 0
    for end in (picture.width * part // count for part in range(1, count + 1)):
        if end < picture.width:
            ink = np.asarray(picture.crop((end - OVERLAP, 0, end, picture.height)).convert("L")).std(axis=0)
            end -= OVERLAP - int(np.convolve(ink, np.ones(5), "valid").argmin()) - 2
        yield (start, 0, end, picture.height), range(picture.height)
        start = end


def _in_order(lines: Sequence[Line]) -> str:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        first = rows[-1][0] if rows else None
        if (
            first
            and line.top < (first.top + first.bottom) / 2
            and (line.top + line.bottom) / 2 < first.bottom
        ):
            rows[-1].append(line)
        else:
            rows.append([line])
    return "\n".join(
        " ".join(line.text.strip() for line in sorted(row, key=lambda line: line.left)) for row in rows
    )
