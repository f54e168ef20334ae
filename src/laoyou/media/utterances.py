"""Words into sentences, each of one speaker."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from laoyou.domain.media import Moment, Word
from laoyou.language.script import HAN, simplified
from laoyou.media.speakers import Turn
from laoyou.models.speech import Heard

LONG, LONGEST = 8.0, 15.0
"""Seconds after which a sentence ends at its next comma, and after which it ends anyway."""
PAUSE = 1.0
CHANGE_MIDWAY, CHANGE_AT_A_MARK = 0.5, 0.05
"""The seconds of evidence that a change of speaker takes. Words' times are good to a few tenths."""
_ENDING = re.compile(r"(?<!\bM[rs])(?<!\bMrs)(?<!\bDr)[.。!！?？]\W*$")
_MARK = re.compile(r"[,，;；、.。!！?？]\W*$")
_SPELT_OUT = re.compile(r"(?<!\d)\d(?:[ -]\d){6,}(?!\d)|(?<!\d)\d\d?(?:-\d\d?){4,}(?!\d)")
"""A telephone number, which would not be found in pieces."""
_NARROW_MARK = re.compile(rf"(?<=[{HAN}])[,?!;:]")


def utterances(words: Sequence[Heard], turns: Sequence[Turn]) -> Iterator[Moment]:
    speakers, first = _speakers(words, turns), 0
    for place, word in enumerate(words):
        after, seconds = words[place + 1 : place + 2], word.end - words[first].start
        if (
            not after
            or speakers[place + 1] != speakers[place]
            or after[0].start - word.end >= (PAUSE if after[0].span == word.span else PAUSE / 4)
            or _ENDING.search(word.text)
            or seconds >= (LONG if _MARK.search(word.text) else LONGEST)
        ):
            yield _moment(words[first : place + 1], speakers[place])
            first = place + 1


def _as_one_number(digits: re.Match[str]) -> str:
    return re.sub(r"\D", "", digits[0])


def _moment(words: Sequence[Heard], speaker: int) -> Moment:
    text = _SPELT_OUT.sub(_as_one_number, simplified("".join(word.text for word in words)).strip())
    return Moment(
        "speech",
        _NARROW_MARK.sub(lambda mark: chr(ord(mark[0]) + 0xFEE0), text),
        round(words[0].start, 2),
        round(max(words[-1].end, words[0].start + 0.1), 2),
        speaker=speaker,
        confidence=round(fmean(word.confidence for word in words), 3),
        words=tuple(Word(simplified(w.text).strip(), round(w.start, 2), round(w.end, 2)) for w in words),
    )


def _speakers(words: Sequence[Heard], turns: Sequence[Turn]) -> list[int]:
    """The run of speakers that agrees best with the turns, and seldom changes within a clause (Viterbi)."""
    if not (turns and words):
        return [0] * len(words)
    starts, ends, owners = (
        np.array([getattr(turn, name) for turn in turns]) for name in ("start", "end", "speaker")
    )

    def evidence(word: Heard) -> np.ndarray:
        overlaps = np.minimum(ends, word.end) - np.maximum(starts, word.start)
        weights = overlaps.clip(0)
        weights[overlaps.argmax()] += 0.01  # a word between turns goes to the nearest
        return np.bincount(owners, weights)

    totals, origins = evidence(words[0]), []
    for before, word in pairwise(words):
        is_break = before.span != word.span or _MARK.search(before.text)
        changed = totals.max() - (
            0.001 if before.span != word.span else CHANGE_AT_A_MARK if is_break else CHANGE_MIDWAY
        )
        origins.append(
            np.where(totals >= changed, np.arange(len(totals)), totals.argmax()).astype(np.uint8).tobytes()
        )
        totals = np.maximum(totals, changed) + evidence(word)
    path = [int(totals.argmax())]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return path[::-1]
