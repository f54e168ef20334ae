"""The second stage of memory: the numbered block of facts that goes before a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from laoyou.domain.memories import Memory
from laoyou.domain.messages import Language
from laoyou.language.script import language_of, one_line
from laoyou.language.terms import tokens_in
from laoyou.memory import profile, timing
from laoyou.memory.prompts import phrase

STANDING_SHARE = 0.7
"""Of the budget. The rest is left for what a query brings to mind."""
PROFILE_SHARE = 0.7
HALF_LIFE_DAYS = 30
FRESHNESS = 0.3
"""What being new adds to a fact's importance: enough to lift news over a taste, never over an allergy."""


@dataclass(frozen=True, slots=True)
class Block:
    text: str = ""
    facts: frozenset[int] = frozenset()


def by_priority(facts: Sequence[Memory]) -> list[Memory]:
    """Age counts from the newest fact and not from today, so a cached block never goes stale by itself."""
    newest = max((fact.at for fact in facts), default=None)

    def priority(fact: Memory) -> float:
        age = ((newest or fact.at) - fact.at).total_seconds() / 86_400
        return float(fact.importance + FRESHNESS * 0.5 ** (age / HALF_LIFE_DAYS))

    return sorted(
        facts, key=lambda f: (f.pinned, f.importance >= profile.VITAL, priority(f), f.pk), reverse=True
    )


def dated(fact: Memory, language: Language) -> str:
    text = one_line(fact.text)
    return text if text != timing.bare(text) else phrase("dated", language, text=text, date=fact.at.date())


def numbered(lines: Iterable[str]) -> list[str]:
    return [f"{number}. {line}" for number, line in enumerate(lines, 1)]


def render(facts: Sequence[Memory], budget: int) -> Block:
    """Oldest first: new facts join at the end, so a provider's prefix cache holds.

    Once they no longer all fit, those that last are consolidated into a profile at the top.
    """
    ranked = by_priority(facts)
    language = language_of(fact.text for fact in ranked[:50])
    heading, footing = phrase("heading", language), phrase("footing", language)
    room = int(budget * STANDING_SHARE) - tokens_in(heading + footing) - 1
    lines: list[str] = []
    lasting: list[Memory] = []
    chosen = _fitting(ranked, room, language)
    if len(chosen) < len(ranked):
        lasting = profile.fitting(ranked, int(room * PROFILE_SHARE), room)
        lines = profile.lines(lasting)
        taken = {fact.pk for fact in lasting}
        room -= sum(map(profile.cost, lines))
        chosen = _fitting([fact for fact in ranked if fact.pk not in taken], room, language)
    lines += [dated(fact, language) for fact in sorted(chosen, key=lambda fact: (fact.at, fact.pk))]
    text = "\n".join([heading, *numbered(lines), footing]) if lines else ""
    return Block(text, frozenset(fact.pk for fact in [*lasting, *chosen]))


def _fitting(ranked: Sequence[Memory], room: int, language: Language) -> list[Memory]:
    chosen = []
    for fact in ranked:
        cost = profile.cost(dated(fact, language))
        if cost <= room:
            chosen.append(fact)
            room -= cost
    return chosen
