"""What search keeps of a text: its terms, a few traits, and the meaning of the whole and of each sentence."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from laoyou.language.dates import mentioned
from laoyou.language.pinyin import sounds
from laoyou.language.script import HAN, fold, language_of
from laoyou.language.sentences import sentences
from laoyou.language.terms import content_words, terms
from laoyou.language.voice import is_first_person, yous_in
from laoyou.models.text import TextModel
from laoyou.store.entries import Entry, Reading

WORDS_ONLY = "1"
WITH_MEANING = f"{WORDS_ONLY}+{TextModel.name}"
"""Stamped on each reading. Raise the number when a text would be read differently, and all are read again."""
RECIPES = (WORDS_ONLY, WITH_MEANING)

MOST_PASSAGES = 64
MOST_PIECES = 200
DATED_CHARS = 2_000
ASKED = 1
"""Set in a term's number where it stands in a question."""
TRAITS = np.dtype(
    [
        ("ends_asking", "u1"),
        ("particulars", "u1"),
        ("yous", "u1"),
        ("is_chinese", "?"),
        ("first_day", "<i4"),
        ("last_day", "<i4"),
    ]
)
PASSAGE = np.dtype([("asks", "?"), ("own", "?"), ("vector", "i1", TextModel.width)])
"""The whole text comes first. Eight bits a dimension rank as well as floats, and load four times as fast."""

_EPOCH = date(1970, 1, 1)
_PARTICULAR = re.compile(rf"(?<=[a-z] )(?!I\b)[A-Z]\w+|(?<=[{HAN}])[A-Z]\w+|\d+|[\"“《]\w")


def numbered(words: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([crc32(word.encode()) & ~ASKED for word in words], "<u4")


def day_said(entry: Entry) -> date:
    return _EPOCH + timedelta(microseconds=entry.at, seconds=entry.utc_offset)


def read(entry: Entry, model: TextModel | None) -> Reading:
    text, said_on = entry.text or "", day_said(entry)
    said = sentences(text)
    numbers = b"".join((numbered(terms(s)) | np.uint32(_asks(s))).tobytes() for s in said)
    if entry.media:
        numbers += numbered(
            [
                *terms(f"{entry.label} {entry.speaker_name or ''}"),
                *(sounds(text) if entry.track == "speech" else ()),
            ]
        ).tobytes()
    days = [when.days for when in mentioned(text[:DATED_CHARS], said_on)]
    span = min(
        ((d.first.toordinal(), d.last.toordinal()) for d in days), key=lambda d: d[1] - d[0], default=(0, 0)
    )
    counts = min(len(_PARTICULAR.findall(text)), 2), min(yous_in(fold(text)), 3)
    traits = np.array((bool(said) and _asks(said[-1]), *counts, language_of([text]) == "zh", *span), TRAITS)
    if model is None:
        return Reading(numbers, traits.tobytes())
    pieces = list(dict.fromkeys(model.pieces(" ".join(content_words(text)))))[:MOST_PIECES]
    return Reading(numbers, traits.tobytes(), np.array(pieces, "<i4").tobytes(), _meanings(text, said, model))


def _asks(sentence: str) -> bool:
    return sentence.endswith(("?", "？", "吗"))


def _meanings(text: str, said: list[str], model: TextModel) -> bytes:
    run = -(-len(said) // MOST_PASSAGES) or 1
    parts = [" ".join(said[start : start + run]) for start in range(0, len(said), run)]
    texts = [text, *parts] if len(parts) > 1 else [text]
    vectors = model.embed(texts)
    passages = np.empty(len(texts), PASSAGE)
    passages["asks"] = [_asks(part) for part in texts]
    passages["own"] = [is_first_person(fold(part)) for part in texts]
    passages["vector"] = np.round(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True))
    return passages.tobytes()
