"""What the digital human says when no language model is connected: only what it was told."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from laoyou.domain.memories import Memory, Result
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
        is_quoted = fact.sources and fact.origin not in ("person", "given") and not fact.is_from_a_file
        quote = fact.sources[-1].quote if is_quoted else ""
        parts.append(phrase(key, language, quote=_trimmed(quote or fact.text)))
    return _joined(parts, language)


def _quoting(key: str, texts: Sequence[str], language: Language) -> list[str]:
    quotes = phrase("and", language).join(phrase("quote", language, quote=_trimmed(text)) for text in texts)
    return [phrase(key, language, quotes=quotes)] if texts else []


def shown(about: Sequence[str], language: Language) -> str:
    """To a message that came with files."""
    return _joined(_quoting("i_see", about, language) or [phrase("noted", language)], language)


def answer(told: Sequence[tuple[Result, str]], language: Language) -> str:
    said, in_files = ([text for r, text in told if r.is_moment == wanted] for wanted in (False, True))
    return _joined(
        [*_quoting("recalled", said, language), *_quoting("found_in_file", in_files, language)], language
    )


def quotable(told: Iterable[tuple[Result, str]]) -> list[tuple[Result, str]]:
    distinct: dict[str, tuple[Result, str]] = {}
    for result, text in told:
        if result.kind != "summary":
            distinct.setdefault(essence(_trimmed(text)), (result, text))
    return list(distinct.values())[:2]


def reply(message: str, worth: Worth, language: Language) -> str:
    key = "unknown" if claims.is_question(message) else "listening"
    return _joined(
        [phrase(key if worth is Worth.CHATTER or claims.only_asks(message) else "noted", language)], language
    )


def forgot(found: bool, language: Language) -> str:
    return _joined([phrase("forgot" if found else "nothing_to_forget", language)], language)
