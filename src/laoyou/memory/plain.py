"""What the digital human says when no language model is connected: only what it was told."""

from collections.abc import Sequence
from datetime import timedelta

from laoyou.domain.memories import Memory
from laoyou.domain.messages import Language
from laoyou.language.script import essence, one_line
from laoyou.language.spans import span
from laoyou.language.terms import clip
from laoyou.memory import claims, timing
from laoyou.memory.dialogue import Scene
from laoyou.memory.prompts import phrase, unquoted
from laoyou.memory.salience import Worth

LONG_TIME = timedelta(days=2)
QUOTE_TOKENS = 80


def _trimmed(quote: str) -> str:
    return clip(one_line(unquoted(timing.bare(quote))), QUOTE_TOKENS).rstrip("。.！!；;，, ")


def _joined(parts: Sequence[str], language: Language) -> str:
    return phrase("space", language).join([*parts, phrase("no_model", language)])


def greeting(scene: Scene, away: timedelta | None, ask: Sequence[Memory]) -> str:
    language = scene.language
    name = phrase("vocative", language, name=scene.name) if scene.name else ""
    if away is None:
        parts = [phrase("hello", language, name=name)]
    else:
        parts = [
            phrase(
                "long_time" if away >= LONG_TIME else "welcome_back",
                language,
                name=name,
                span=span(away, language),
            )
        ]
    for fact in sorted(ask, key=lambda fact: fact.open):  # a question comes last
        is_promise = bool(fact.sources) and fact.sources[-1].role == "assistant"
        key = "ask_promise" if is_promise else "ask_open" if fact.open else "ask_other"
        quote = fact.sources[-1].quote if fact.sources and fact.origin != "person" else ""
        parts.append(phrase(key, language, quote=_trimmed(quote or fact.text)))
    return _joined(parts, language)


def reply(message: str, worth: Worth, recalled: Sequence[str], language: Language) -> str:
    if claims.is_question(message) and recalled:
        said = {essence(_trimmed(text)): _trimmed(text) for text in recalled}
        quotes = phrase("and", language).join(
            phrase("quote", language, quote=q) for q in list(said.values())[:2]
        )
        return _joined([phrase("recalled", language, quotes=quotes)], language)
    key = "unknown" if claims.is_question(message) else "listening"
    return _joined(
        [phrase(key if worth is Worth.CHATTER or claims.only_asks(message) else "noted", language)], language
    )


def forgot(found: bool, language: Language) -> str:
    return _joined([phrase("forgot" if found else "nothing_to_forget", language)], language)
