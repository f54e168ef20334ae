"""How Chinese sounds. A transcript often has the wrong character of the right sound."""

import re
from itertools import pairwise

from laoyou.language.script import HAN, fold

_BLURRED = re.compile(r"(?<=[zcs])h|(?<=[ei]n)g$")
"""Differences that half of China does not make."""


def sounds(text: str) -> list[str]:
    """Each pair of syllables, without tones."""
    runs = re.findall(f"[{HAN}]{{2,}}", fold(text))
    if not runs:
        return []
    from pypinyin import lazy_pinyin  # its dictionaries take 0.2 s to load

    spoken = ([_BLURRED.sub("", syllable) for syllable in lazy_pinyin(run)] for run in runs)
    return [f"{first} {second}" for syllables in spoken for first, second in pairwise(syllables)]
