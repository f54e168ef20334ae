"""What the digital human says when no language model is connected: only what it was told."""

from collections.abc import Sequence
from datetime import timedelta

from laoyou.domain.messages import Language
from laoyou.language.script import one_line
from laoyou.language.spans import span
from laoyou.language.terms import clip
from laoyou.memory import claims
from laoyou.memory.dialogue import Scene
from laoyou.memory.prompts import phrase
from laoyou.memory.salience import Worth

LONG_TIME = timedelta(days=2)
QUOTE_TOKENS = 80


def _trimmed(quote: str) -> str:
    return clip(one_line(quote), QUOTE_TOKENS).rstrip("。.！!；;，, ")


def _joined(parts: Sequence[str], language: Language) -> str:
    return phrase("space", language).join([*parts, phrase("no_model", language)])


def greeting(scene: Scene, away: timedelta | None, quotes: Sequence[tuple[str, bool]]) -> str:
    """`quotes` are the person's own words, each with whether it was left open."""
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
    for quote, is_open in sorted(quotes[:2], key=lambda pair: pair[1]):  # a question comes last
        parts.append(phrase("ask_open" if is_open else "ask_other", language, quote=_trimmed(quote)))
    return _joined(parts, language)


def reply(message: str, worth: Worth, recalled: Sequence[str], language: Language) -> str:
    if claims.is_question(message) and recalled:
        quotes = phrase("and", language).join(phrase("quote", language, quote=_trimmed(q)) for q in recalled)
        return _joined([phrase("recalled", language, quotes=quotes)], language)
    key = "unknown" if claims.is_question(message) else "listening"
    return _joined([phrase(key if worth is Worth.CHATTER else "noted", language)], language)
