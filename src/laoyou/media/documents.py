"""Text, Markdown and PDF."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2
from PIL import Image

from laoyou.domain.errors import Invalid, TooLarge
from laoyou.domain.limits import DOCUMENT_CHARS, DOCUMENT_PAGES
from laoyou.domain.media import Moment
from laoyou.language.encodings import read_text
from laoyou.language.script import HAN
from laoyou.media import formats
from laoyou.media.passages import passages

SCAN_SIDE = 2_000
LEAST_CHARS = 20
"""A page with less, such as a stamp or its number, may be a scan."""
_PDFIUM = threading.Lock()  # it serves one thread at a time
_WRAPPED_CHINESE = re.compile(f"(?<=[{HAN}，、])\n(?=[{HAN}])")
_WRAPPED = re.compile(r"(?<=[a-z,])\n(?=[a-z])")
_TOO_LONG = f"The document has more than {DOCUMENT_CHARS:,} characters. Send it in parts."


def _text(path: Path, encoding: str | None) -> str:
    if path.stat().st_size > 4 * DOCUMENT_CHARS:
        raise TooLarge(_TOO_LONG)
    text = read_text(path, encoding or formats.format_of(path).encoding)
    if len(text) > DOCUMENT_CHARS:
        raise TooLarge(_TOO_LONG)
    return text


@contextmanager
def _pdf(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(path)) as pdf:
            if len(pdf) > DOCUMENT_PAGES:
                raise TooLarge(f"The PDF has more than {DOCUMENT_PAGES:,} pages. Send it in parts.")
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Invalid("The PDF needs a password. Send a copy without one.", code="broken_file") from None
        raise formats.broken("PDF") from None


def check(path: Path, found: formats.Format, encoding: str | None) -> None:
    if found is formats.PDF:
        with _pdf(path):
            return
    if not _text(path, encoding).strip():
        raise Invalid("The file holds only blank space. Send one with some text.", code="broken_file")


def read(
    path: Path, encoding: str | None, scan: Callable[[Image.Image], str], report: Callable[[float], None]
) -> Iterator[Moment]:
    if formats.format_of(path) is not formats.PDF:
        yield from (Moment("text", text) for text in passages(_clean(_text(path, encoding))))
        return
    room = DOCUMENT_CHARS
    with _pdf(path) as pdf:
        for number in range(len(pdf)):
            with closing(pdf[number]) as page:
                text = _clean(page.get_textpage().get_text_bounded())
                if len(text.strip()) < LEAST_CHARS and next(page.get_objects(), None):
                    picture = page.render(SCAN_SIDE / max(page.get_size())).to_pil().convert("RGB")
                    text = max(text, scan(picture), key=len)
            if (room := room - len(text)) < 0:
                raise TooLarge(_TOO_LONG)
            text = _WRAPPED.sub(" ", _WRAPPED_CHINESE.sub("", text))
            yield from (Moment("text", passage, page=number + 1) for passage in passages(text))
            report((number + 1) / len(pdf))


def _clean(text: str) -> str:
    """PDFium ends lines with CRLF, and marks a word that was hyphenated with a control character."""
    return re.sub("[\0-\x08\r\x0e-\x1f\ud800-\udfff\ufffe]", "", text)
