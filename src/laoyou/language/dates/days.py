"""Calendar arithmetic that both languages share. A week starts on Monday."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import IntEnum
from typing import Literal, Self

from dateutil.relativedelta import relativedelta

Unit = Literal["day", "week", "month", "year"]
Part = Literal["start", "middle", "end", "first half", "second half"]
_LENGTH: dict[Unit, float] = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}


class Tense(IntEnum):
    PAST = -1
    UNKNOWN = 0
    FUTURE = 1


@dataclass(frozen=True, slots=True)
class Days:
    """From `first` to `last`, both included."""

    first: date
    last: date
    fixed: bool = False
    """The words name the year, and so mean the same whenever they are read."""
    floating: bool = False
    """The words could mean an earlier or later one too, as “in March” can."""

    @classmethod
    def on(cls, day: date) -> Self:
        return cls(day, day)

    @classmethod
    def months(cls, year: int, month: int, count: int = 1) -> Self:
        first = date(year, month, 1)
        return cls(first, first + relativedelta(months=count, days=-1))

    def part(self, which: Part | None) -> Self:
        if which is None:
            return self
        length = self.last - self.first + timedelta(1)
        edge = 1 / 6 if length.days > 100 else 1 / 3
        shares = {
            "start": (0, edge),
            "middle": (0.5 - edge / 2, 0.5 + edge / 2),
            "end": (1 - edge, 1),
            "first half": (0, 0.497),
            "second half": (0.497, 1),
        }
        start, end = (self.first + timedelta(round(length.days * share)) for share in shares[which])
        return replace(self, first=start, last=max(start, end - timedelta(1)))

    def weekday(self, number: int) -> "Days":
        return Days.on(self.first + timedelta(number))

    def weekend(self) -> "Days":
        return Days(self.first + timedelta(5), self.last)

    def overlaps(self, other: Self) -> bool:
        return self.first <= other.last and other.first <= self.last

    def __str__(self) -> str:
        """As short as ISO 8601 allows: 2023, 2023-12, 2023-12-13, or two of those."""
        whole_months = self.first.day == (self.last + timedelta(1)).day == 1
        width = 10 if not whole_months else 4 if (self.first.month, self.last.month) == (1, 12) else 7
        return " ~ ".join(dict.fromkeys(day.isoformat()[:width] for day in (self.first, self.last)))


@dataclass(frozen=True, slots=True)
class Anchor:
    """The day on which something was said, and which way the speaker was looking."""

    today: date
    tense: Tense

    def shifted(self, unit: Unit, count: int) -> Days:
        """The whole day, week, month or year that lies `count` from this one."""
        today = self.today
        if unit == "day":
            return Days.on(today + timedelta(count))
        if unit == "week":
            monday = today + timedelta(7 * count - today.weekday())
            return Days(monday, monday + timedelta(6))
        if unit == "month":
            then = today + relativedelta(months=count)
            return Days.months(then.year, then.month)
        return Days.months(today.year + count, 1, 12)

    def away(self, unit: Unit, count: float | None, sign: int) -> Days:
        """“Three weeks ago” is good to a few days only. A `count` of None is “a few”."""
        if count is None:
            first, last = sorted(self.today + timedelta(sign * round(n * _LENGTH[unit])) for n in (2, 5))
            return Days(first, last)
        if unit == "day" or (unit == "week" and sign > 0):
            return Days.on(self.today + timedelta(sign * round(count * _LENGTH[unit])))
        then = Anchor(self.today + timedelta(sign * round(count * _LENGTH[unit])), self.tense)
        if unit == "week" or (unit == "month" and count % 1):
            return Days(then.today - timedelta(3), then.today + timedelta(3))
        return then.shifted("month", 0) if count % 1 else self.shifted(unit, sign * int(count))

    def weekly(self, within: Callable[[Days], Days]) -> Days:
        """With no tense, a day of the week is the coming one."""
        ahead = replace(self, tense=self.tense or Tense.FUTURE)
        return replace(ahead._choose(lambda n: within(self.shifted("week", n)), (-1, 0, 1)), floating=False)

    def monthly(self, within: Callable[[Days], Days]) -> Days:
        return self._choose(lambda n: within(self.shifted("month", n)), range(-2, 3))

    def yearly(self, within: Callable[[int], Days], year: int | None = None) -> Days:
        return within(year) if year else self._choose(lambda n: within(self.today.year + n), (-1, 0, 1))

    def strictly(self, tense: Tense, within: Callable[[int], Days]) -> Days:
        """“Last summer” and “next May” are never the one that we are in."""
        options = [within(self.today.year + n) for n in range(-2, 3)]
        if tense is Tense.PAST:
            return [days for days in options if days.last < self.today][-1]
        return next(days for days in options if days.first > self.today)

    def _choose(self, make: Callable[[int], Days], steps: Iterable[int]) -> Days:
        options = []
        for step in steps:
            with suppress(ValueError):  # not every month has a 31st
                options.append(make(step))

        def unlikeliness(days: Days) -> tuple[bool, int]:
            distance = max((days.first - self.today).days, 0) + min((days.last - self.today).days, 0)
            return distance * self.tense < 0, abs(distance)

        return replace(min(options, key=unlikeliness), floating=True)


@dataclass(frozen=True, slots=True)
class Rule:
    pattern: re.Pattern[str]
    read: Callable[[re.Match[str], Anchor], Days]


Reader = Callable[[re.Match[str], Anchor], Days]


def rule(rules: list[Rule], pattern: str) -> Callable[[Reader], Reader]:
    def register(read: Reader) -> Reader:
        rules.append(Rule(re.compile(pattern, re.ASCII), read))
        return read

    return register


def either(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))
