"""Lasting facts, consolidated: those that begin alike share a line, and drop their dates.

No model rewrites them, so the profile costs no tokens and can say nothing that the facts do not.
"""

import re
from collections.abc import Sequence

from laoyou.domain.memories import Memory
from laoyou.language.script import one_line
from laoyou.language.terms import tokens_in

LASTING, VITAL = 0.6, 0.9
_OPENING = re.compile(
    r"用户说：|用户(?:不?喜欢|的)?|The user said: |The user's |The user (?:(?:likes|loves|enjoys|has|is) )?"
)


def cost(line: str) -> int:
    """With its number and its line break."""
    return tokens_in(line) + 2


def _split(fact: Memory) -> tuple[str, str]:
    text = one_line(fact.text).rstrip("。.")
    opening = _OPENING.match(text)
    return (opening[0], text[opening.end() :]) if opening else (text, "")


def fitting(ranked: Sequence[Memory], room: int, most: int) -> list[Memory]:
    """What is pinned or vital may take `most`, and the rest only `room`."""
    chosen, spent, openings = [], 0, set()
    for fact in ranked:
        is_essential = fact.pinned or fact.importance >= VITAL
        if not is_essential and (fact.importance < LASTING or fact.open):
            continue
        opening, rest = _split(fact)
        price = tokens_in(rest) + 1 + (0 if opening in openings else cost(opening) + 1)
        if spent + price <= (most if is_essential else room):
            chosen.append(fact)
            openings.add(opening)
            spent += price
    return chosen


def lines(facts: Sequence[Memory]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for fact in sorted(facts, key=lambda fact: (fact.at, fact.pk)):
        opening, rest = _split(fact)
        groups.setdefault(opening, []).append(rest)
    return [opening + ("; " if opening.isascii() else "；").join(rests) for opening, rests in groups.items()]
