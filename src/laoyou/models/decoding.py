"""How Pillow is set up, for a camera's frames and for the pictures that people send."""

from pi_heif import register_heif_opener
from PIL import Image

from laoyou.domain.limits import PICTURE_PIXELS

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "BMP", "GIF")
FAULTS = (OSError, ValueError, EOFError, SyntaxError, RuntimeError)
"""What its decoders raise for a damaged file."""

register_heif_opener()
Image.MAX_IMAGE_PIXELS = PICTURE_PIXELS  # its own limit is below a 200-megapixel photo
