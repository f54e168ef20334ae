"""How days are named in English. “May” and “march” count as months only beside a day, a year or a lead-in."""

from dataclasses import replace
from datetime import date, timedelta
from re import Match
from typing import cast

from laoyou.language.dates.days import Anchor, Days, Part, Rule, Tense, Unit, either, rule
from laoyou.language.dates.feasts import ENGLISH_FEASTS, ENGLISH_SEASONS, Feast

RULES: list[Rule] = []

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4] if name == "september" else name)
}
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_NUMBER_NAMES = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS: dict[str, float | None] = {name: n for n, name in enumerate(_NUMBER_NAMES.split(), 1)}
_NUMBERS |= {"a": 1, "half a": 0.5, "a couple of": 2, "a couple": 2, "a few": None, "several": None}
_NEAR_DAYS = {"today": 0, "tonight": 0, "yesterday": -1, "last night": -1, "tomorrow": 1, "tmrw": 1}
_NEAR_DAYS |= {f"this {time}": 0 for time in ("morning", "afternoon", "evening")}
_NEAR_DAYS |= {"day after tomorrow": 2, "day before yesterday": -2, "night before last": -2}
_STEPS = {"last": -1, "this past": -1, "this": 0, "this coming": 1, "next": 1}
_PARTS: dict[str, Part] = {"early": "start", "beginning": "start", "start": "start", "first week": "start"}
_PARTS |= {"mid": "middle", "middle": "middle", "late": "end", "end": "end", "last week": "end"}

_STEP = rf"(?<!\bthe )(?<!\bmy )(?<!\bour )\b(?P<step>{either(_STEPS)})"
_PART = (
    r"(?:\b(?P<part>early|mid|late|(?:beginning|start|middle|end|first week|last week)(?= of))(?: of)?[ -])?"
)
_MONTH = rf"(?P<month>{either(_MONTHS)})\b"
_YEAR = r"(?P<year>(?:19|20|21)\d\d)\b"
_OF_YEAR = rf"(?:,? ?(?:of )?{_YEAR}|,? (?:of )?(?P<years>last|this|next) year\b)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_WEEKDAY = r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
_ANY_WEEKDAY = (
    r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu|thurs?|fri|sat|sun)\b"
)
_COUNT = rf"\b(?P<count>\d{{1,3}}|{either(_NUMBERS)}) (?P<unit>day|night|week|weekend|fortnight|month|year)s?"
_UNTIL = r"(?:(?:-|–| to )(?P<until>\d\d?)(?:st|nd|rd|th)?\b)?"
_LEAD = r"(?:\b(?P<lead>in|since|during|until|by|of|from|to|between|and) )?"
_NAMED = either([*_MONTH_NAMES.split(), *ENGLISH_SEASONS, *ENGLISH_FEASTS])
_NO_VERB = r"(?! (?:be|not|have)\b)"
_ONCE = r"(?<!\bevery )(?<!\beach )"


def _in_year(match: Match[str], anchor: Anchor, within: Feast) -> Days:
    if match["year"]:
        return replace(within(int(match["year"])), fixed=True)
    return anchor.yearly(within, anchor.today.year + _STEPS[match["years"]] if match["years"] else None)


def _weekday_of(match: Match[str]) -> int:
    return _WEEKDAYS.index(match["weekday"][:3])


@rule(RULES, rf"\b(?:{either(_NEAR_DAYS)})\b")
def _near_day(match: Match[str], anchor: Anchor) -> Days:
    return anchor.shifted("day", _NEAR_DAYS[match[0]])


@rule(RULES, r"\bthe other (?:day|night)\b")
def _the_other_day(match: Match[str], anchor: Anchor) -> Days:
    return anchor.away("day", None, -1)


@rule(RULES, rf"{_PART}(?:{_STEP}|(?<=of )the) (?P<unit>week|month|year)\b(?! of)")
def _near_unit(match: Match[str], anchor: Anchor) -> Days:
    if not (match["step"] or match["part"]):
        raise ValueError("“employee of the month”")
    return anchor.shifted(cast(Unit, match["unit"]), _STEPS[match["step"] or "this"]).part(
        _PARTS.get(match["part"])
    )


@rule(RULES, r"\b(week|month|year) (after next|before last)\b")
def _next_but_one(match: Match[str], anchor: Anchor) -> Days:
    return anchor.shifted(cast(Unit, match[1]), 2 if match[2] == "after next" else -2)


@rule(RULES, rf"(?:{_STEP}|\b(?:over|at|for) the) weekend\b")
def _weekend(match: Match[str], anchor: Anchor) -> Days:
    if match["step"] in ("last", "this past", "next"):
        return anchor.shifted("week", _STEPS[match["step"]]).weekend()
    return anchor.weekly(Days.weekend)


@rule(RULES, rf"{_STEP} {_ANY_WEEKDAY}")
def _near_weekday(match: Match[str], anchor: Anchor) -> Days:
    """“Next Friday” is next week's, and “last Friday” the latest that has passed."""
    step, weekday = match["step"], _weekday_of(match)
    if step == "next":
        return anchor.shifted("week", 1).weekday(weekday)
    if step != "this":
        anchor = Anchor(anchor.today + timedelta(_STEPS[step]), Tense(_STEPS[step]))
    return anchor.weekly(lambda week: week.weekday(weekday))


@rule(RULES, rf"\b{_ANY_WEEKDAY},? (?:of )?{_STEP} week\b")
@rule(RULES, rf"{_STEP} week,? (?:on )?{_WEEKDAY}")
def _weekday_of_week(match: Match[str], anchor: Anchor) -> Days:
    return anchor.shifted("week", _STEPS[match["step"]]).weekday(_weekday_of(match))


@rule(RULES, rf"{_ONCE}\b{_WEEKDAY}(?!,? (?:the )?(?:\d\d?(?:st|nd|rd|th)|(?:\d\d? )?{_MONTH}))")
def _weekday(match: Match[str], anchor: Anchor) -> Days:
    return anchor.weekly(lambda week: week.weekday(_weekday_of(match)))


@rule(RULES, rf"\ba week (?:from|on) (?:today|(?P<tomorrow>tomorrow)|{_WEEKDAY})")
def _a_week_from(match: Match[str], anchor: Anchor) -> Days:
    later = Anchor(anchor.today + timedelta(7 + bool(match["tomorrow"])), Tense.FUTURE)
    return _weekday(match, later) if match["weekday"] else Days.on(later.today)


@rule(RULES, rf"{_COUNT} (?P<way>ago|back|from now|from today)\b")
@rule(RULES, rf"(?<!\btimes )(?<!\bonce )\b(?P<way>in) (?:about |just )?{_COUNT}\b")
def _counted(match: Match[str], anchor: Anchor) -> Days:
    count = int(match["count"]) if match["count"].isdigit() else _NUMBERS[match["count"]]
    unit, sign = match["unit"], -1 if match["way"] in ("ago", "back") else 1
    if sign > 0 and anchor.tense is Tense.PAST:
        raise ValueError("“I finished it in two days” is a length of time")
    if unit == "weekend":
        return anchor.shifted("week", sign * round(count or 3)).weekend()
    if unit == "fortnight":
        return anchor.away("week", count and 2 * count, sign)
    return anchor.away("day" if unit == "night" else cast(Unit, unit), count, sign)


@rule(RULES, rf"\b{_MONTH}\.? (?:the )?{_DAY}{_UNTIL}{_OF_YEAR}")
@rule(
    RULES,
    rf"\b{_DAY}{_UNTIL} (?:of )?{_MONTH}{_NO_VERB}{_OF_YEAR}",
)
def _day(match: Match[str], anchor: Anchor) -> Days:
    month, first, last = _MONTHS[match["month"]], int(match["day"]), int(match["until"] or match["day"])
    return _in_year(
        match, anchor, lambda year: Days(date(year, month, first), date(year, month, max(first, last)))
    )


@rule(
    RULES,
    rf"{_LEAD}{_PART}\b{_MONTH}(?!\.? (?:the )?\d\d?(?!\d)|'s){_OF_YEAR}",
)
def _month(match: Match[str], anchor: Anchor) -> Days:
    is_led = match["lead"] in ("in", "since", "during", "until", "by")
    is_led |= bool(match["lead"]) and len(match["month"]) > 3 and match["month"] != "march"
    if not (is_led or match["part"] or match["year"] or match["years"]):
        raise ValueError("a verb or a name")
    month, part = _MONTHS[match["month"]], _PARTS.get(match["part"])
    return _in_year(match, anchor, lambda year: Days.months(year, month).part(part))


@rule(
    RULES,
    rf"{_STEP} (?P<name>{_NAMED})\b{_NO_VERB}",
)
def _near_name(match: Match[str], anchor: Anchor) -> Days:
    name, step = match["name"], _STEPS[match["step"]]
    within = (ENGLISH_SEASONS | ENGLISH_FEASTS).get(name) or (lambda year: Days.months(year, _MONTHS[name]))
    return anchor.strictly(Tense(step), within) if step else replace(anchor.yearly(within), floating=False)


@rule(
    RULES,
    rf"\b(?:(?:in|during|over) (?:the )?)?(?P<name>{either(ENGLISH_SEASONS)}),? (?:of )?{_YEAR}(?P<years>)",
)
@rule(
    RULES, rf"{_ONCE}\b(?P<name>{either(ENGLISH_FEASTS)})\b(?! (?:tree|song|movie|music|light|egg)){_OF_YEAR}"
)
def _feast(match: Match[str], anchor: Anchor) -> Days:
    return _in_year(match, anchor, (ENGLISH_SEASONS | ENGLISH_FEASTS)[match["name"]])


@rule(
    RULES,
    r"\b(?:on|by|until) the (\d\d?)(?:st|nd|rd|th)\b(?! (?:of|floor|hole|try|day|street|anniversary)\b)",
)
def _day_of_month(match: Match[str], anchor: Anchor) -> Days:
    return anchor.monthly(lambda month: Days.on(month.first.replace(day=int(match[1]))))


@rule(RULES, rf"\b(?P<day>\d\d?)(?:st|nd|rd|th) of {_STEP} month\b")
def _day_of_near_month(match: Match[str], anchor: Anchor) -> Days:
    return Days.on(anchor.shifted("month", _STEPS[match["step"]]).first.replace(day=int(match["day"])))


@rule(RULES, rf"(?:\b(?:in|since|during) {_PART}|\b(?:of|early|late) ){_YEAR}(?![-/]\d)")
def _year(match: Match[str], anchor: Anchor) -> Days:
    return replace(Days.months(int(match["year"]), 1, 12).part(_PARTS.get(match["part"])), fixed=True)


@rule(RULES, r"(?<![\d/-])((?:19|20|21)\d\d)[-/](\d\d?)[-/](\d\d?)(?!\d)")
def _iso(match: Match[str], anchor: Anchor) -> Days:
    return replace(Days.on(date(*map(int, match.groups()))), fixed=True)


@rule(RULES, rf"(?<![\d/-])(\d\d?)/(\d\d?)/{_YEAR}")
def _slashed(match: Match[str], anchor: Anchor) -> Days:
    month, day = sorted([int(match[1]), int(match[2])])
    if month != day <= 12:
        raise ValueError("3/4 is in March or April, by country")
    return replace(Days.on(date(int(match["year"]), month, day)), fixed=True)
