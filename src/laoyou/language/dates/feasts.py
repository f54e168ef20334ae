"""Holidays and seasons, each as the days that it covers in a given year. Seasons are the northern ones."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import cache

from dateutil.easter import easter
from dateutil.relativedelta import SU, TH, relativedelta, weekday

from laoyou.language.dates.days import Days

Feast = Callable[[int], Days]


@cache
def lunar(year: int, month: int, day: int) -> date:
    """A day of the Chinese calendar. `year` is the one in which its first month falls."""
    from lunar_python import Lunar

    if not (1900 <= year < 2200 and 1 <= month <= 12 and 1 <= day <= 30):
        raise ValueError("no such day")
    return date.fromisoformat(Lunar.fromYmd(year, month, 1).getSolar().toYmd()) + timedelta(day - 1)


def _solar(month: int, day: int, length: int = 1) -> Feast:
    return lambda year: Days(date(year, month, day), date(year, month, day) + timedelta(length - 1))


def _lunar(month: int, day: int, length: int = 1) -> Feast:
    return lambda year: Days(lunar(year, month, day), lunar(year, month, day) + timedelta(length - 1))


def _months(month: int, count: int) -> Feast:
    return lambda year: Days.months(year, month, count)


def _nth(month: int, which: weekday) -> Feast:
    return lambda year: Days.on(date(year, month, 1) + relativedelta(weekday=which))


_FEASTS: list[tuple[str, str, Feast]] = [
    ("元旦", "new year's day|new year's", _solar(1, 1)),
    ("跨年夜", "new year's eve", _solar(12, 31)),
    ("情人节", "valentine's day", _solar(2, 14)),
    ("清明节|清明", "qingming", _solar(4, 4, 3)),
    ("劳动节|五一", "may day", _solar(5, 1, 5)),
    ("儿童节|六一", "", _solar(6, 1)),
    ("教师节", "", _solar(9, 10)),
    ("国庆节|国庆|十一假期|十一长假", "", _solar(10, 1, 7)),
    ("万圣节", "halloween", _solar(10, 31)),
    ("双十一", "", _solar(11, 11)),
    ("冬至", "", _solar(12, 21, 2)),
    ("平安夜", "christmas eve", _solar(12, 24)),
    ("圣诞节|圣诞", "christmas day|christmas|xmas", _solar(12, 25)),
    ("除夕|大年三十|年三十", "", lambda year: Days.on(lunar(year, 1, 1) - timedelta(1))),
    ("春节|过年", "chinese new year|lunar new year|spring festival", _lunar(1, 1, 7)),
    ("元宵节", "lantern festival", _lunar(1, 15)),
    ("端午节|端午", "dragon boat festival", _lunar(5, 5)),
    ("七夕", "", _lunar(7, 7)),
    ("中秋节|中秋", "mid-autumn festival", _lunar(8, 15)),
    ("重阳节", "", _lunar(9, 9)),
    ("复活节", "easter", lambda year: Days.on(easter(year))),
    ("母亲节", "mother's day", _nth(5, SU(2))),
    ("父亲节", "father's day", _nth(6, SU(3))),
    ("感恩节", "thanksgiving", _nth(11, TH(4))),
    ("暑假", "", _months(7, 2)),
    ("寒假", "", _months(1, 2)),
]
_SEASONS: list[tuple[str, str, Feast]] = [
    ("春天|春季", "spring", _months(3, 3)),
    ("夏天|夏季", "summer", _months(6, 3)),
    ("秋天|秋季", "autumn|fall", _months(9, 3)),
    ("冬天|冬季", "winter", _months(12, 3)),
]


def _by_name(table: list[tuple[str, str, Feast]], column: int) -> dict[str, Feast]:
    return {name: feast for *names, feast in table for name in names[column].split("|") if name}


CHINESE_FEASTS, ENGLISH_FEASTS = _by_name(_FEASTS, 0), _by_name(_FEASTS, 1)
CHINESE_SEASONS, ENGLISH_SEASONS = _by_name(_SEASONS, 0), _by_name(_SEASONS, 1)
