"""What was said, word by word, by Whisper. It hears only speech: in silence it would invent sentences."""

import zlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from laoyou.models.catalog import whisper
from laoyou.models.network import Vector
from laoyou.models.shelf import Shelf

RATE = 16_000
WINDOW = 30 * RATE
SURELY_ANOTHER = 0.9
"""Below this, a third language is likely an accent. Above it, Chinese or English would be a translation."""
LOOPING = 2.4
"""How well a transcript compresses once the model has got stuck repeating itself."""
SILENT, UNSURE = 0.6, -1.0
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

    def hear(self, stretches: Sequence[Vector]) -> list[Heard]:
        """They fill one window together, which costs the same however full. Times are within each."""
        from faster_whisper.audio import pad_or_trim
        from faster_whisper.tokenizer import Tokenizer

        model, samples = self._model, np.concatenate(stretches)
        encoded = model.encode(pad_or_trim(model.feature_extractor(samples)[..., :-1]))
        language = self._language(encoded)
        tokenizer = Tokenizer(model.hf_tokenizer, True, "transcribe", language)
        tokens = self._tokens(encoded, tokenizer, _PROMPTS.get(language, ""))
        if not tokens:
            return []
        (words,) = model.find_alignment(tokenizer, [tokens], encoded, len(samples) // 160)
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

    def _language(self, encoded: Any) -> str:
        chances = {token[2:-2]: chance for token, chance in self._model.model.detect_language(encoded)[0]}
        likeliest: str = max(chances, key=chances.__getitem__)
        return likeliest if chances[likeliest] >= SURELY_ANOTHER else max("zh", "en", key=chances.__getitem__)

    def _tokens(self, encoded: Any, tokenizer: Any, hint: str) -> list[int]:
        prompt = self._model.get_prompt(tokenizer, tokenizer.encode(hint))  # with no times it skips sentences
        for options in ({}, {"no_repeat_ngram_size": 4, "repetition_penalty": 1.2}):
            (result,) = self._model.model.generate(
                encoded,
                [prompt],
                beam_size=1,
                max_length=2 * self._model.max_length,
                return_scores=True,
                return_no_speech_prob=True,
                **options,
            )
            tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
            text = tokenizer.decode(tokens).encode()
            if len(text) < LOOPING * len(zlib.compress(text)):
                break
        is_noise = result.no_speech_prob > SILENT and result.scores[0] < UNSURE
        return [] if is_noise or (hint and hint[:8].encode() in text) else tokens
