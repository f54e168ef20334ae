"""A time as a log or a spreadsheet writes it. One that could be two days is refused, and not guessed."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

from dateutil import parser

from laoyou.domain.errors import Invalid

Order = Literal["day-first", "month-first"]
SERIAL_DAYS = (20_000, 80_000)
"""A spreadsheet's count of days, for 1954 to 2119."""
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b")
_CHINESE = {"年": "-", "月": "-", "[日号]": " ", "[时点]": ":", "分(?=\\d)": ":", "[分秒]|(?:星期|周).": " "}
_HALF_DAY = re.compile(r"(上午|早上|凌晨|下午|晚上) ?(\d[\d:]*)")
_PROBES = (datetime(2001, 1, 1), datetime(2002, 2, 2))  # noqa: DTZ001


def parse(value: object, zone: tzinfo | None, order: Order | None) -> datetime:
    """`zone` is for a time that has none, and is by default this machine's."""
    text = unicodedata.normalize("NFKC", str(value)).strip()
    with suppress(ValueError, OverflowError, OSError):
        at = (
            _counted(text, zone)
            if re.fullmatch(r"\d+(?:\.\d+)?", text) and len(text) not in (8, 14)
            else _written(text, order)
        )
        return at if at.tzinfo else at.replace(tzinfo=zone) if zone else at.astimezone()
    raise Invalid(f"“{text[:40]}” is not a time. Write it as 2024-03-09 14:30.")


def _counted(text: str, zone: tzinfo | None) -> datetime:
    number = float(text)
    if SERIAL_DAYS[0] < number < SERIAL_DAYS[1]:
        return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))  # noqa: DTZ001
    if number < 1e8:
        raise ValueError
    while number > 1e11:  # milliseconds and finer
        number /= 1_000
    return datetime.fromtimestamp(number, UTC).astimezone(zone)


def _written(text: str, order: Order | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if re.fullmatch(r"\d+\.\d+", text):
        return _counted(text, None)
    for chinese, mark in _CHINESE.items():
        text = re.sub(chinese, mark, text)
    text = _HALF_DAY.sub(
        lambda found: f" {found[2].rstrip(':')} {'PM' if found[1] in ('下午', '晚上') else 'AM'}", text
    )
    if (parts := _YEAR_LAST.match(text)) and order is None:
        one, other, year = parts.groups()
        if (int(one) != int(other) and max(int(one), int(other)) <= 12) or len(year) == 2:
            raise Invalid(f"“{parts[0]}” could be two days. Give --dates day-first or --dates month-first.")
    if re.search(r"\b(?!UTC|GMT|[AP]M)[A-Z]{3,4}\s*$", text):  # CST is both Chicago's and Beijing's
        raise Invalid(f"“{text[:40]}” names its zone by letters. Write an offset, such as +08:00.")
    text = re.sub(r"(?:UTC|GMT) ?(?=[-+])", "", text)  # the library would read GMT+8 as eight hours west
    one_way, another = (
        parser.parse(text, default=probe, dayfirst=bool(parts) and order == "day-first") for probe in _PROBES
    )
    if one_way != another:  # a part of the date is missing
        raise ValueError
    return one_way
