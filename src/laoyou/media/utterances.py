"""Words into sentences, each of one speaker."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from laoyou.domain.media import Moment, Word
from laoyou.language.script import HAN, simplified
from laoyou.media.speakers import Turn
from laoyou.models.speech import Heard

LONG, LONGEST = 8.0, 15.0
"""Seconds after which a sentence ends at its next comma, and after which it ends anyway."""
PAUSE, REACH, SEAM = 1.0, 1.0, 0.15
CHANGE_MIDWAY, CHANGE_AT_A_MARK = 0.5, 0.05
"""The seconds of evidence that a change of speaker takes. Words' times are good to a few tenths."""
_ENDING = re.compile(r"(?<!\bM[rs])(?<!\bMrs)(?<!\bDr)[.。!！?？]\W*$")
_MARK = re.compile(r"[,，;；、.。!！?？]\W*$")
_SPELT_OUT = re.compile(r"(?<!\d)\d(?:[ -]\d){6,}(?!\d)|(?<!\d)\d\d?(?:-\d\d?){4,}(?!\d)")
"""A telephone number, which would not be found in pieces."""
_NARROW_MARK = re.compile(rf"(?<=[{HAN}])[,?!;:]")


def utterances(words: Sequence[Heard], turns: Sequence[Turn]) -> list[Moment]:
    """Words' times clip a sentence at both ends, so it is widened to where its speaker's voice is heard."""
    said = list(_sentences(words, turns))
    for speaker in {turn.speaker for turn in turns}:
        runs, free_from = _runs([turn for turn in turns if turn.speaker == speaker]), 0.0
        places = [place for place, moment in enumerate(said) if moment.speaker == speaker]
        for place, after in zip_longest(places, places[1:]):
            start, end = said[place].start or 0, said[place].end or 0
            within = runs[(runs[:, 0] < end) & (runs[:, 1] > start)]
            free_until = math.inf if after is None else said[after].start or 0
            start = min(start, max(within.min(initial=start), start - REACH, free_from))
            end = free_from = max(end, min(within.max(initial=end), end + REACH, free_until))
            said[place] = replace(said[place], start=round(float(start), 2), end=round(float(end), 2))
    return said


def _runs(turns: Sequence[Turn]) -> NDArray[np.float64]:
    """One speaker's turns, joined where only the edge of a window parts them."""
    runs: list[list[float]] = []
    for turn in turns:
        if runs and turn.start - runs[-1][1] < SEAM:
            runs[-1][1] = max(runs[-1][1], turn.end)
        else:
            runs.append([turn.start, turn.end])
    return np.array(runs)


def _sentences(words: Sequence[Heard], turns: Sequence[Turn]) -> Iterator[Moment]:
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
