"""The days that a Chinese or English text speaks of, counted from the day on which it was said.

dateparser and its kin read a string that is a date and nothing else, and none knows both 下周三 and 腊月廿三.
"""

import re
from dataclasses import dataclass, replace
from datetime import date

from laoyou.language.dates import chinese, english
from laoyou.language.dates.days import Anchor, Days, Rule, Tense
from laoyou.language.script import fold

_PAST = re.compile(
    r"[去来吃看做买见到过完]了|[去来吃看做见]过|那[天次]|刚|已经|当时"
    r"|\b(?:was|were|went|had|did|got|saw|took|made|came|met|bought|ate|won|lost|left|began|since"
    r"|(?<!'m )(?<!\bam )(?<!\bis )(?<!\bbe )(?<!ing )\w{2,}[^e]ed)\b"
)
_FUTURE = re.compile(
    r"(?<![主只需重必])要|打算|计划|准备|将|约[了好]|答应|提醒|记得|到时|[订定]了|快"
    r"|'ll\b|\b(?:will|going to|gonna|plan\w*|remind|promise\w*|due|booked|scheduled|until|upcoming)\b"
)
_THROUGH = re.compile(r"\s*(?:到|至|~|-|—|–|to|through|until|till)\s*")
_CLAUSE_END = re.compile(r"[,;。!?\n]|\.\s")
_CLAUSE_CHARS = 60

_LATIN = re.compile(r"[a-z]|\d[-/.]\d")


@dataclass(frozen=True, slots=True)
class When:
    words: str
    """As they stand in the text, folded."""
    days: Days


def mentioned(text: str, today: date, *, tense: Tense | None = None) -> list[When]:
    """“On Saturday” is the last or the next one, by the `tense` if it is given, else by its clause."""
    text = fold(text)
    found: list[tuple[int, int, Days]] = []
    for match, rule in _matches(text):
        start, end = match.span()
        if found and start < found[-1][1]:
            continue
        anchor = Anchor(today, _tense(text, start, end) if tense is None else tense)
        continues = bool(found) and _is_range(text, found[-1], start)
        try:
            days = rule.read(match, anchor)
            if continues and not days.fixed and (days.floating or days.last < found[-1][2].first):
                # In “下周一到周三” the Wednesday follows the Monday.
                days = rule.read(match, Anchor(found[-1][2].first, Tense.FUTURE))
        except (ValueError, OverflowError):
            continue  # 30 February
        if continues and days.last >= found[-1][2].first:
            start, _, opening = found.pop()
            days = replace(opening, last=days.last)
        found.append((start, end, days))
    return [When(text[start:end], days) for start, end, days in found]


def _matches(text: str) -> list[tuple[re.Match[str], Rule]]:
    """From left to right, and of those that start together the longest first."""
    rules = (*(() if text.isascii() else chinese.RULES), *(english.RULES if _LATIN.search(text) else ()))
    matches = [(match, rule) for rule in rules for match in rule.pattern.finditer(text)]
    return sorted(matches, key=lambda pair: (pair[0].start(), -pair[0].end()))


def _is_range(text: str, before: tuple[int, int, Days], start: int) -> bool:
    between = text.endswith("between ", 0, before[0]) and text[before[1] : start] == " and "
    return between or bool(_THROUGH.fullmatch(text, before[1], start))


def _tense(text: str, start: int, end: int) -> Tense:
    before = _CLAUSE_END.split(text[max(0, start - _CLAUSE_CHARS) : start])[-1]
    clause = before + " " + _CLAUSE_END.split(text[end : end + _CLAUSE_CHARS])[0]
    if _FUTURE.search(clause):
        return Tense.FUTURE
    return Tense.PAST if _PAST.search(clause) else Tense.UNKNOWN
