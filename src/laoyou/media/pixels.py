"""A picture file as it looks to a person: upright, opaque, and no larger than reading it needs."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from PIL import Image, ImageOps, ImageStat

from laoyou.domain.errors import TooLarge
from laoyou.domain.limits import PICTURE_PIXELS
from laoyou.media.formats import broken
from laoyou.models.decoding import FAULTS, FORMATS

SHORT_SIDE = 1_500
"""The long side is left as long as it comes, or a long screenshot would shrink past reading."""
MOST_KEPT = 64_000_000
BLANK = 12
"""Grey levels within which pixels show nothing."""


@contextmanager
def _opened(source: Path | IO[bytes]) -> Iterator[Image.Image]:
    too_large = TooLarge(f"The picture has more than {PICTURE_PIXELS:,} pixels. Send a smaller one.")
    try:
        with Image.open(source, formats=FORMATS) as picture:
            if picture.width * picture.height > PICTURE_PIXELS:
                raise too_large
            yield picture
    except Image.DecompressionBombError:
        raise too_large from None
    except FAULTS:
        raise broken("picture") from None


def check(path: Path) -> None:
    with _opened(path):
        pass


def load(source: Path | IO[bytes], short_side: int = SHORT_SIDE) -> Image.Image:
    with _opened(source) as picture:
        scale = min(short_side / min(picture.size), (MOST_KEPT / picture.width / picture.height) ** 0.5, 1)
        size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
        picture.draft("RGB", size)  # a JPEG is then never decoded at its full size
        if picture.mode.startswith("I"):  # 16 bits, which would be clipped to white
            picture = picture.point(lambda value: value / 257).convert("L")
        elif picture.mode not in ("RGB", "RGBA", "L") or "transparency" in picture.info:
            picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
        small = ImageOps.exif_transpose(picture.resize(size, Image.Resampling.BILINEAR, reducing_gap=2))
    return _opaque(small) if small.mode == "RGBA" else small.convert("RGB")


def _opaque(picture: Image.Image) -> Image.Image:
    """White writing on transparency needs a dark ground."""
    opacity = picture.getchannel("A")
    ink = ImageStat.Stat(picture.convert("L"), opacity.point(lambda value: 255 * (value > 127)))
    ground = Image.new("RGB", picture.size, "black" if ink.count[0] and ink.mean[0] > 200 else "white")
    ground.paste(picture, mask=opacity)
    return ground


def as_jpeg(picture: Image.Image, side: int) -> bytes:
    """With no EXIF, and so no place. Of a very long one, the start."""
    picture = beginning(picture)
    picture.thumbnail((side, side))
    picture.save(content := io.BytesIO(), "JPEG", quality=85)
    return content.getvalue()


def beginning(picture: Image.Image) -> Image.Image:
    return picture.crop((0, 0, picture.width, min(picture.height, 3 * picture.width)))


def is_blank(picture: Image.Image) -> bool:
    return all(high - low < BLANK for low, high in ImageStat.Stat(picture).extrema)
