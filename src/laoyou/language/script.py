"""Which language a text is in, and one spelling for comparing it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from opencc import OpenCC

from laoyou.domain.messages import Language

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile("[A-Za-z]{2,}")


def language_of(texts: Iterable[str], otherwise: Language = "zh") -> Language:
    """Chinese speakers mix in English names and brands, so one character counts for as much as a word."""
    text = " ".join(texts)
    chinese, english = len(_HAN.findall(text)), len(_LATIN_WORD.findall(text))
    if not chinese and not english:
        return otherwise
    return "zh" if chinese >= english else "en"


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


def fold(text: str) -> str:
    """Lower case, half width, straight apostrophes and Simplified characters."""
    return simplified(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


def simplified(text: str) -> str:
    return str(_simplifier().convert(text)) if _HAN.search(text) else text


def essence(text: str) -> str:
    """Equal for texts that differ only in case, script, spacing or punctuation."""
    return re.sub(r"(?<!\d)[\W_]+|[\W_]+(?!\d)", "", fold(text))


def one_line(text: str) -> str:
    return " ".join(text.split())
