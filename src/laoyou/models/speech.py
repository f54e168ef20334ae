"""What was said, word by word, by Whisper. It hears only speech: in silence it would invent sentences."""

import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from laoyou.models.catalog import whisper
from laoyou.models.network import Vector
from laoyou.models.shelf import Shelf

RATE = 16_000
WINDOW, HOP = 30 * RATE, 160
BEAMS, SHORT = 3, 12 * RATE
"""A short note is worth a wider search: little context helps it, and its few words cost little."""
SURELY_ANOTHER = 0.9
"""Below this, a third language is likely an accent. Above it, Chinese or English would be a translation."""
LOOPING = 2.4
"""How well a transcript compresses once the model has got stuck repeating itself."""
SILENT, UNSURE = 0.6, -1.0
ALIGNING_TOKENS = 8
"""The room that aligning needs, among the decoder's 448 positions."""
_UNSTUCK = {"beam_size": 1, "no_repeat_ngram_size": 4, "repetition_penalty": 1.2}
_PROMPTS = {"zh": "以下是普通话的句子，使用简体中文。"}

Span = tuple[int, int]
"""From one sample to another."""


@dataclass(frozen=True, slots=True)
class Heard:
    text: str
    start: float
    end: float
    confidence: float
    span: int
    """Which stretch of speech it is in."""


def speech_in(samples: Vector) -> list[Span]:
    """The stretches between pauses, each short enough for one window."""
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        min_speech_duration_ms=200, max_speech_duration_s=28, min_silence_duration_ms=600, speech_pad_ms=250
    )
    return [(span["start"], span["end"]) for span in get_speech_timestamps(samples, options)]


class SpeechModel:
    def __init__(self, shelf: Shelf, name: str, threads: int = 1) -> None:
        from faster_whisper import WhisperModel

        def convert(folder: Path, weights: Path, tokenizer: Path, generation: Path) -> None:
            from laoyou.models.convert import whisper

            whisper.write(weights, tokenizer, generation, folder)

        folder = shelf.converted(name, whisper(name), convert)
        self._model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads)

    def hear(self, windows: Sequence[Sequence[Vector]]) -> list[list[Heard]]:
        """Each window is filled with stretches of speech, and costs the same however full.

        Decoding waits on memory, so three windows together take two thirds of the time.
        """
        from faster_whisper.audio import pad_or_trim
        from faster_whisper.tokenizer import Tokenizer

        model, sounds = self._model, [np.concatenate(stretches) for stretches in windows]
        encoded = [model.encode(pad_or_trim(model.feature_extractor(each)[..., :-1])) for each in sounds]
        languages, heard = list(map(self._language, encoded)), {}
        for language in set(languages):
            places = [place for place, each in enumerate(languages) if each == language]
            tokenizer = Tokenizer(model.hf_tokenizer, True, "transcribe", language)
            beams = BEAMS if sum(len(sounds[place]) for place in places) <= SHORT else 1
            found = self._tokens([encoded[place] for place in places], tokenizer, beam_size=beams)
            for place, tokens in zip(places, found, strict=True):
                frames = len(sounds[place]) // HOP
                words = model.find_alignment(tokenizer, [tokens], encoded[place], frames)[0] if tokens else []
                heard[place] = _placed(words, windows[place])
        return [heard[place] for place in range(len(windows))]

    def _language(self, encoded: Any) -> str:
        chances = {token[2:-2]: chance for token, chance in self._model.model.detect_language(encoded)[0]}
        likeliest: str = max(chances, key=chances.__getitem__)
        return likeliest if chances[likeliest] >= SURELY_ANOTHER else max("zh", "en", key=chances.__getitem__)

    def _tokens(self, encoded: Sequence[Any], tokenizer: Any, **options: float) -> Iterator[list[int]]:
        from ctranslate2 import StorageView

        model, hint = self._model, _PROMPTS.get(tokenizer.language_code, "")
        prompt = model.get_prompt(tokenizer, tokenizer.encode(hint))  # with no times it skips sentences
        results = model.model.generate(
            StorageView.from_array(np.concatenate(encoded)),
            [prompt] * len(encoded),
            max_length=2
            * (model.max_length - len(prompt) - ALIGNING_TOKENS),  # it writes half of this at most
            return_scores=True,
            return_no_speech_prob=True,
            **options,
        )
        for window, result in zip(encoded, results, strict=True):
            tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
            text = tokenizer.decode(tokens).encode()
            is_noise = result.no_speech_prob > SILENT and result.scores[0] < UNSURE
            if len(text) >= LOOPING * len(zlib.compress(text)) and options != _UNSTUCK:
                yield from self._tokens([window], tokenizer, **_UNSTUCK)
            else:
                yield [] if is_noise or (hint and hint[:8].encode() in text) else tokens


def _placed(words: Sequence[dict[str, Any]], stretches: Sequence[Vector]) -> list[Heard]:
    """Each word in its stretch, and timed within that."""
    starts = [0, *accumulate(len(stretch) / RATE for stretch in stretches)]
    heard: list[Heard] = []
    for word in words:
        # A word's start takes in the pause before it, so its end says where it lies.
        span = min(bisect_right(starts, max(word["start"], word["end"] - 0.1)), len(stretches)) - 1
        start, end = (
            float(np.clip(word[edge], starts[span], starts[span + 1])) - starts[span]
            for edge in ("start", "end")
        )
        heard.append(Heard(word["word"], start, end, float(word["probability"]), span))
    return heard
