"""The writing in a picture, in reading order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from laoyou.models.ocr import Line, OcrModel

GLANCE_SIDE = 352
"""Most photos hold no writing, and a look at this size is enough to say so."""
LARGE_GLANCE_SIDE = 576
TILE, OVERLAP = 1_400, 200
BLANK = 12
"""Grey levels within which a row of pixels holds nothing."""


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
    """Tiles overlap by more than a line, and a line belongs to the tile that has its middle."""
    is_tall, length = picture.height > picture.width, max(picture.size)
    size = max(TILE, min(picture.size))
    for start in range(0, length - OVERLAP, size - OVERLAP):
        end = min(start + size, length)
        left, top = (0, start) if is_tall else (start, 0)
        tile = picture.crop((left, top, *((picture.width, end) if is_tall else (end, picture.height))))
        if np.ptp(np.asarray(tile.convert("L")), axis=1).max() <= BLANK:
            continue
        for line in model.read(tile):
            middle = start + (line.top + line.bottom if is_tall else line.left + line.right) / 2
            if (start == 0 or middle >= start + OVERLAP / 2) and (
                end == length or middle < end - OVERLAP / 2
            ):
                yield replace(line, left=line.left + left, top=line.top + top, bottom=line.bottom + top)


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
