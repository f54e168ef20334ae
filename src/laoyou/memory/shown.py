"""A file in words, with no language model: its captions, its labels for search, its summary and its note."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import get_args

from laoyou.domain.media import AROUSED, Media, Moment, Voice
from laoyou.domain.memories import Result
from laoyou.domain.messages import Language
from laoyou.language.script import one_line
from laoyou.language.terms import clip
from laoyou.media.highlights import gist
from laoyou.memory.prompts import phrase

CAPTION_TOKENS, SUMMARY_TOKENS, NOTE_TOKENS = 60, 400, 1_500
MOST_WEIGHED = 1_000
"""Of a book, only every so many passages are weighed: the store is locked meanwhile."""
_MOOD_WORDS = {
    "upset": "upset angry annoyed agitated emotional 生气 发火 激动 不高兴",
    "excited": "excited happy emotional 兴奋 高兴 激动",
    "agitated": "upset agitated excited emotional 激动 生气",
}


def _mood(arousal: float | None, sentiment: float | None) -> str | None:
    if (arousal or 0) < AROUSED:
        return None
    return "agitated" if not sentiment else "upset" if sentiment < 0 else "excited"


def kind_words(*kinds: str | None) -> str:
    return " ".join(phrase(kind, language) for kind in kinds if kind for language in get_args(Language))


def worded(file: Media, made: Sequence[Moment], language: Language) -> list[Moment]:
    """With a caption for each look, and the words by which each moment is found besides its own."""
    writing: dict[float | None, str] = {}
    for moment in made:
        if moment.track == "text":
            writing.setdefault(moment.start, moment.text)
    name = " ".join(re.findall(r"[^\W\d_]{2,}", PurePath(file.name).stem))
    result: list[Moment] = []
    for moment in made:
        picture_type = made[0].type if file.kind == "image" else moment.type
        words = [
            kind_words(file.kind, None if file.kind == "video" else picture_type),
            "" if result else name,
        ]
        words += [f"{tag.en} {tag.zh}" for tag in moment.tags]
        words.append(_MOOD_WORDS.get(_mood(moment.arousal, moment.sentiment) or "", ""))
        text = (
            _caption(file, moment, writing.get(moment.start), language)
            if moment.track == "look"
            else moment.text
        )
        result.append(replace(moment, text=text, label=" ".join(filter(None, words))))
    return result


def _caption(file: Media, look: Moment, writing: str | None, language: Language) -> str:
    what = phrase(file.kind if file.kind == "video" else look.type or file.kind, language).capitalize()
    tags = phrase("comma", language).join(getattr(tag, language) for tag in look.tags)
    parts = [phrase("tagged" if tags else "untagged", language, what=what, tags=tags)]
    if writing:
        parts.append(phrase("reads", language, text=clip(one_line(writing), CAPTION_TOKENS)))
    return phrase("space", language).join(parts)


def _clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


def _spoken(said: Moment | Result, name: str | None, text: str, language: Language) -> str:
    if said.speaker is None:
        return text
    mood = _mood(said.arousal, said.sentiment)
    speaker = name or phrase("numbered_speaker", language, number=said.speaker)
    return phrase("speaks", language, speaker=speaker, mood=phrase(mood, language) if mood else "", text=text)


def cited(result: Result, text: str, language: Language) -> str:
    """A moment as a line of a prompt: where it is, and who says it how."""
    place = [phrase(result.kind, language)]
    place += [] if result.start is None else [_clock(result.start)]
    place += [phrase("page", language, page=result.page)] if result.page else []
    return phrase(
        "in_file", language, place=" ".join(place), text=_spoken(result, result.speaker_name, text, language)
    )


def lines(made: Iterable[Moment], voices: Sequence[Voice], language: Language, tokens: int) -> list[str]:
    """What happens, in order. Of more than fits, what says most about each part, and the key moments."""
    names = {voice.number: voice.name for voice in voices}
    told = sorted((m for m in made if m.track != "summary" and not m.struck), key=lambda m: m.start or 0)
    step = len(told) // MOST_WEIGHED + 1
    told = [moment for place, moment in enumerate(told) if not place % step or moment.key]
    texts = [_spoken(m, names.get(m.speaker or 0), one_line(m.text), language) for m in told]
    fresh = [place for place, text in enumerate(texts) if not place or text != texts[place - 1]]
    timed = [texts[p] if (start := told[p].start) is None else f"{_clock(start)} {texts[p]}" for p in fresh]
    keys = [number for number, place in enumerate(fresh) if told[place].key == "emotion"]
    return [timed[place] for place in gist(timed, tokens, keys)]


def summary(made: Iterable[Moment], voices: Sequence[Voice], language: Language) -> Moment:
    return Moment("summary", "\n".join(lines(made, voices, language, SUMMARY_TOKENS)))


def note(file: Media, made: Sequence[Moment], voices: Sequence[Voice], language: Language) -> str:
    """What extraction reads, and what the avatar is told when the file is sent to it."""
    name = json.dumps(file.name, ensure_ascii=False)
    written = [m.text for m in made if m.track == "summary" and m.is_described and not m.struck]
    heading = phrase("showed", language, kind=phrase(file.kind, language), name=name)
    return "\n".join([heading, *written, *lines(made, voices, language, NOTE_TOKENS)])
