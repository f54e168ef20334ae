"""The days that a fact speaks of, fixed when it is stored: “next Wednesday” means nothing in three months."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from laoyou.domain.memories import Memory
from laoyou.domain.messages import Message
from laoyou.language.dates import When, mentioned
from laoyou.language.dates.days import Days
from laoyou.language.script import fold, language_of
from laoyou.language.sentences import clauses
from laoyou.memory.grounding import telling, words_in
from laoyou.memory.prompts import phrase

_RECURRING = re.compile(r"生日|纪念日|每|\b(?:birthday|anniversary|every|each|usually|always)\b")
_GLOSS = re.compile(r" ?[（(][^（()）]+[：:] ?\d{4}[-\d ~]*[）)]$")


def bare(text: str) -> str:
    """Without the days that `glossed` added."""
    return _GLOSS.sub("", text)


def glossed(text: str, whens: Sequence[When]) -> str:
    """The words stay as they were said, so a day that we misread can be seen to be wrong."""
    language, recurs = language_of([text]), _RECURRING.search(fold(text))
    notes = [
        phrase("day", language, words=when.words, days=when.days)
        for when in whens
        if not (when.days.fixed or (recurs and when.days.floating))
    ]
    return (
        text + phrase("days", language, days=phrase("list", language).join(dict.fromkeys(notes)))
        if notes
        else text
    )


def placed(fact: Memory, heard: Sequence[Message]) -> Memory | None:
    """The fact with its days and its due time. None if it names a day that nobody spoke of."""
    said_on = {message.pk: message.at.date() for message in heard}
    theirs = [when for source in fact.sources for when in mentioned(source.quote, said_on[source.message])]
    # The speaker's own sentence knows the tense, and the day on which it was said.
    whens = [
        next((own for own in theirs if own.words == when.words), when)
        for when in mentioned(fact.text, fact.at.date())
    ]
    if invented := [when for when in whens if when not in theirs]:
        spoken = [Days.on(fact.at.date()), *(w.days for m in heard for w in mentioned(m.text, m.at.date()))]
        if not all(any(when.days.overlaps(days) for days in spoken) for when in invented):
            return None
    return scheduled(fact, whens, whens or _beside(fact, said_on))


def scheduled(fact: Memory, whens: Sequence[When], about: Sequence[When]) -> Memory:
    """A promise is due on its first day, and a plan once its last has passed."""
    today, fact = fact.at.date(), replace(fact, text=glossed(fact.text, whens))
    ahead = [w.days for w in about if w.days.first > today or (fact.open and w.days.last >= today)]
    if not ahead or _RECURRING.search(fold(fact.text)):
        return fact
    days = min(ahead, key=lambda days: days.last)
    is_promise = bool(fact.sources) and all(source.role == "assistant" for source in fact.sources)
    due = days.first if is_promise else days.last + timedelta(1)
    return replace(fact, open=True, due_at=datetime.combine(due, time(), fact.at.tzinfo))


def _beside(fact: Memory, said_on: dict[int, date]) -> list[When]:
    """A model may leave the day out. It is then the one in the same clause."""
    about = telling(fact.text)
    return [
        when
        for source in fact.sources
        for clause in clauses(source.quote)
        if about & words_in(clause)
        for when in mentioned(clause, said_on[source.message])
    ]
