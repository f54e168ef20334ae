"""The second stage of memory: the numbered block of facts that goes before a model."""

from collections.abc import Iterable, Sequence

from laoyou.domain.memories import Memory
from laoyou.domain.messages import Language
from laoyou.language.script import language_of, one_line
from laoyou.language.terms import tokens_in
from laoyou.memory.prompts import phrase

HALF_LIFE_DAYS = 30
FRESHNESS = 0.3
"""What being new adds to a fact's importance: enough to lift news over a taste, never over an allergy."""


def by_priority(facts: Sequence[Memory]) -> list[Memory]:
    """Age counts from the newest fact and not from today, so a cached block never goes stale by itself."""
    newest = max((fact.at for fact in facts), default=None)

    def priority(fact: Memory) -> float:
        age = ((newest or fact.at) - fact.at).total_seconds() / 86_400
        return float(fact.importance + FRESHNESS * 0.5 ** (age / HALF_LIFE_DAYS))

    return sorted(facts, key=lambda fact: (priority(fact), fact.pk), reverse=True)


def dated(fact: Memory, language: Language) -> str:
    return phrase("dated", language, text=one_line(fact.text), date=fact.at.date())


def numbered(lines: Iterable[str]) -> list[str]:
    return [f"{number}. {line}" for number, line in enumerate(lines, 1)]


def render(facts: Sequence[Memory], budget: int) -> str:
    """The facts that fit, oldest first: new ones join at the end, so a provider's prefix cache holds."""
    ranked = by_priority(facts)
    language = language_of(fact.text for fact in ranked[:50])
    heading, footing = phrase("heading", language), phrase("footing", language)
    room = budget - tokens_in(heading + footing) - 1
    chosen: list[Memory] = []
    for fact in ranked:
        cost = tokens_in(f"{len(chosen) + 1}. {dated(fact, language)}\n")
        if cost <= room:
            chosen.append(fact)
            room -= cost
    chosen.sort(key=lambda fact: (fact.at, fact.pk))
    return (
        "\n".join([heading, *numbered(dated(fact, language) for fact in chosen), footing]) if chosen else ""
    )
