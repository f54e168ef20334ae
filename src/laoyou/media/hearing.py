"""A recording's words, with their times, from pieces of it that arrive one after another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from laoyou.models.network import Vector
from laoyou.models.speech import RATE, WINDOW, Heard, Span, SpeechModel, speech_in

AT_ONCE = 4
OPEN_END = RATE
"""Speech that comes this near the end of a piece may go on in the next."""
LEAST_RATE = 2.0
"""Bytes of text a second. Speech gives ten or more, so below this the model has passed over something."""
_WORDLESS = re.compile(r"[\W_]*")


@dataclass(frozen=True, slots=True)
class _Stretch:
    start: int
    samples: Vector


class Hearing:
    def __init__(self, model: SpeechModel, start: int = 0) -> None:
        self._model = model
        self._held, self._held_at = np.zeros(0, np.float32), start
        self._waiting: list[_Stretch] = []
        self._count = 0
        self.words: list[Heard] = []
        """Timed from the recording's start, with its stretches numbered throughout."""

    def take(self, piece: Vector, *, is_last: bool) -> None:
        samples = np.concatenate([self._held, piece])
        spans: list[Span] = speech_in(samples) if len(samples) else []
        rest = len(samples) - (0 if is_last else OPEN_END)
        if spans and spans[-1][1] > rest:
            rest = spans.pop()[0]
        rest = max(rest, 0)
        for start, end in spans:
            stretch = _Stretch(self._held_at + start, samples[start:end].copy())
            if len(_packed([*self._waiting, stretch])) > AT_ONCE:
                self._hear()
            self._waiting.append(stretch)
        self._held, self._held_at = samples[rest:].copy(), self._held_at + rest
        if is_last:
            self._hear()

    def _hear(self) -> None:
        stretches, self._waiting = self._waiting, []
        heard = self._each(stretches)
        missed = [
            place
            for place, (stretch, words) in enumerate(zip(stretches, heard, strict=True))
            if _size(words) < LEAST_RATE * (len(stretch.samples) / RATE - 1)
        ]
        if len(missed) < len(stretches):  # now and then it skips a sentence, and hears it well alone
            for place, words in zip(missed, self._each([stretches[place] for place in missed]), strict=True):
                heard[place] = max(heard[place], words, key=_size)
        for stretch, words in zip(stretches, heard, strict=True):
            offset, self._count = stretch.start / RATE, self._count + 1
            self.words += [
                replace(w, start=w.start + offset, end=w.end + offset, span=self._count) for w in words
            ]

    def _each(self, stretches: Sequence[_Stretch]) -> list[list[Heard]]:
        windows, heard = _packed(stretches), [list[Heard]() for _ in stretches]
        found = self._model.hear([[stretches[place].samples for place in window] for window in windows])
        for window, words in zip(windows, found, strict=True):
            for word in _punctuated(words):
                heard[window[word.span]].append(word)
        return heard


def _packed(stretches: Sequence[_Stretch]) -> list[list[int]]:
    """Their places. Each goes in the latest window that has room for it."""
    windows: list[list[int]] = []
    for place, stretch in enumerate(stretches):
        room = WINDOW - len(stretch.samples)
        roomy = [each for each in windows if sum(len(stretches[other].samples) for other in each) <= room]
        roomy[-1].append(place) if roomy else windows.append([place])
    return windows


def _size(words: Sequence[Heard]) -> int:
    return sum(len(word.text.encode()) for word in words)


def _punctuated(words: Sequence[Heard]) -> Iterator[Heard]:
    """A mark is no word, and goes with the one before."""
    last = None
    for word in words:
        if not _WORDLESS.fullmatch(word.text):
            yield from [last] if last else []
            last = word
        elif last:
            last = replace(last, text=last.text + word.text.replace("\ufffd", ""))
    yield from [last] if last else []
