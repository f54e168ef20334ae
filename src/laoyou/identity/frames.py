"""A camera's frame or a photo, as upright RGB pixels. Frames stay in memory and are never written."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from laoyou.domain.errors import Invalid, TooLarge
from laoyou.domain.faces import Box
from laoyou.domain.limits import FRAME_BYTES, FRAME_PIXELS
from laoyou.models.decoding import FAULTS, FORMATS
from laoyou.models.faces import Pixels

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".bmp", ".gif")
LONGEST_SIDE = 1280
SHORTEST_SIDE = 16
_TOO_MANY_PIXELS = f"The frame has more than {FRAME_PIXELS:,} pixels. Send a smaller picture."


@dataclass(frozen=True, slots=True)
class Frame:
    pixels: Pixels
    scale: float
    """How many times larger the picture was as it came."""

    def as_sent(self, box: Box) -> Box:
        left, top, width, height = (round(value * self.scale) for value in box)
        return left, top, width, height


def decode(data: bytes) -> Frame:
    if len(data) > FRAME_BYTES:
        raise TooLarge(f"The frame is over {FRAME_BYTES >> 20} MB. Send a smaller picture.")
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as picture:
            if picture.width * picture.height > FRAME_PIXELS:
                raise TooLarge(_TOO_MANY_PIXELS)
            longest = max(picture.size)
            picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BILINEAR)
            ImageOps.exif_transpose(picture, in_place=True)
            pixels = np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))
    except Image.DecompressionBombError:
        raise TooLarge(_TOO_MANY_PIXELS) from None
    except FAULTS:
        raise Invalid(
            f"The frame is not a picture, or is cut off. Send one of {', '.join(FORMATS)}.", code="bad_frame"
        ) from None
    if min(pixels.shape[:2]) < SHORTEST_SIDE:
        raise Invalid(
            "The frame is too small or too narrow to hold a face. Send a larger one.", code="bad_frame"
        )
    return Frame(pixels, longest / max(pixels.shape[:2]))
