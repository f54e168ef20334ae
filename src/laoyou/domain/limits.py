"""Sizes past which input is refused, and the checks that every interface shares."""

from laoyou.domain.errors import Invalid, TooLarge

LABEL_CHARS = 200
MESSAGE_CHARS = 100_000
MESSAGES_AT_ONCE = 2_000
RELAYED_MESSAGES = 20_000
PAGE_SIZE = 1_000
RESULTS = 200
FACT_CHARS = 500
WORDING_CHARS = 5_000
FRAMES_AT_ONCE = 10
FRAME_BYTES = 32 * 2**20
FRAME_PIXELS = 128_000_000
FORM_BYTES = 64 * 2**20
JSON_BYTES = 16 * 2**20

IMPORTED_FACT_CHARS = 10_000
IMPORT_BYTES = 512 * 2**20

MEDIA_BYTES = 16 * 2**30
PICTURE_PIXELS = 260_000_000
VIDEO_PIXELS = 8_192 * 4_608
MEDIA_SECONDS = 12 * 3_600
SILK_SECONDS = 3_600
DOCUMENT_CHARS = 5_000_000
DOCUMENT_PAGES = 5_000
SPEAKERS = 30
FILES_A_MESSAGE = 20
WAITING_FILES = 10_000


def check_text(field: str, text: str, longest: int = MESSAGE_CHARS, *, blank: bool = False) -> str:
    if len(text) > longest:
        raise TooLarge(f"{field} has {len(text):,} characters; the limit is {longest:,}. Shorten it.")
    if not blank and not text.strip():
        raise Invalid(f"{field} is empty. Give it some text.")
    if "\0" in text:
        raise Invalid(f"{field} holds a NUL character. Send text, not binary data.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Invalid(f"{field} holds half of a surrogate pair. Send valid Unicode.") from None
    return text


def check_label(field: str, label: str) -> str:
    """An id or a name: one short line."""
    if check_text(field, label, LABEL_CHARS).splitlines() != [label]:
        raise Invalid(f"{field} holds a line break. Keep it to one line.")
    return label


def check_count(field: str, count: int, most: int = PAGE_SIZE) -> int:
    if not 1 <= count <= most:
        raise Invalid(f"{field} must be from 1 to {most:,}.")
    return count
