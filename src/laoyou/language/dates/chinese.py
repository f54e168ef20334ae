"""How days are named in Chinese. The look-arounds keep out 以后天天, 每周三, 下周一起 and 3号线."""

from dataclasses import replace
from datetime import date
from re import Match

from laoyou.language.dates.days import Anchor, Days, Part, Rule, Tense, Unit, either, rule
from laoyou.language.dates.feasts import CHINESE_FEASTS, CHINESE_SEASONS, Feast, lunar
from laoyou.language.numerals import number

RULES: list[Rule] = []

_STEPS = {"大前": -3, "前": -2, "昨": -1, "去": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
_STEPS |= {"上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
_UNITS: dict[str, Unit] = {
    "天": "day",
    "周": "week",
    "星期": "week",
    "礼拜": "week",
    "月": "month",
    "年": "year",
}
_PARTS: dict[str, Part] = {"初": "start", "上旬": "start", "中": "middle", "中旬": "middle", "下旬": "end"}
_PARTS |= {"底": "end", "末": "end", "上半年": "first half", "下半年": "second half"}

_NUMERAL = "0-9零〇一二两三四五六七八九十百"
_N = rf"(?<![{_NUMERAL}.])(?:\d{{1,3}}|[一二两三四五六七八九十]{{1,3}})"
_STEP = "(?<![一马晚早加路])(?P<step>上上|下下|上|下|这|本)一?个?"
_WEEK = "(?:周|星期|礼拜)"
_WEEKDAY = "(?P<weekday>一(?![起定直共样般块些点])|[二三四五六1-7]|日|天(?![气天])|末)(?![次个回趟遍])"
_YEAR = (
    rf"(?:(?<![{_NUMERAL}])(?P<year>(?:19|20|21)\d\d|[一二][九零〇][零〇一二三四五六七八九]{{2}})\s?年"
    "|(?<![以之然最目提此先过如失说聪])(?P<years>大前|大后|前|去|今|明|后)年(?![轻纪龄年])"
    "|(?<=说)(?P<years_>明)年)的?"
)
_IN_MONTH = (
    rf"(?:\s?(?P<day>{_N})\s?[日号]"
    rf"|(?P<bare>\d\d?|[二三]?十[一二三四五六七八九]?)(?![{_NUMERAL}个天次点岁块元万])"
    "|(?P<part>初|底|末|[上中下]旬|中(?![午国学秋心])))?"
)


def _in_year(match: Match[str], anchor: Anchor, within: Feast) -> Days:
    if match["year"]:
        return replace(within(number(match["year"])), fixed=True)
    step = match["years"] or match["years_"]
    return anchor.yearly(within, anchor.today.year + _STEPS[step] if step else None)


def _in_month(match: Match[str], month: Days) -> Days:
    if day := match["day"] or match["bare"]:
        return Days.on(month.first.replace(day=number(day)))
    return month.part(_PARTS.get(match["part"]))


def _in_week(match: Match[str], week: Days) -> Days:
    day = match["weekday"]
    if day is None:
        return week
    return week.weekend() if day == "末" else week.weekday(6 if day in "日天" else number(day) - 1)


@rule(
    RULES,
    "(?<!如)(昨|今|明)(?:天|日|儿个?|早|晚|夜|晨)|(?<![以之然最目提此先落饭])(大?[前后])(?:天(?![天气])|晚(?![上饭]))",
)
def _near_day(match: Match[str], anchor: Anchor) -> Days:
    return anchor.shifted("day", _STEPS[match[1] or match[2]])


@rule(RULES, f"(?<!每){_STEP}{_WEEK}(?![围边年岁])(?:的?{_WEEK})?(?:{_WEEKDAY})?")
def _near_week(match: Match[str], anchor: Anchor) -> Days:
    return _in_week(match, anchor.shifted("week", _STEPS[match["step"]]))


@rule(RULES, f"(?<![每逢个几{_NUMERAL}]){_WEEK}{_WEEKDAY}(?!.{{0,2}}(?:都|常|总|一般|通常|喜欢|爱))")
def _weekday(match: Match[str], anchor: Anchor) -> Days:
    return anchor.weekly(lambda week: _in_week(match, week))


@rule(RULES, f"{_STEP}月(?![亮饼球光子薪])的?{_IN_MONTH}")
def _near_month(match: Match[str], anchor: Anchor) -> Days:
    return _in_month(match, anchor.shifted("month", _STEPS[match["step"]]))


@rule(RULES, rf"(?:{_YEAR}\s?)?(?<!每年)(?P<month>{_N})\s?月(?![亮饼球光])份?的?{_IN_MONTH}")
def _month(match: Match[str], anchor: Anchor) -> Days:
    return _in_year(match, anchor, lambda year: _in_month(match, Days.months(year, number(match["month"]))))


@rule(
    RULES,
    rf"(?<![每第月a-z路街巷弄栋])(?P<day>{_N})(?:号(?![线楼码门房院床口位车馆厅店机电球窗桌])|日(?![游元子]))",
)
def _day_of_month(match: Match[str], anchor: Anchor) -> Days:
    return anchor.monthly(lambda month: Days.on(month.first.replace(day=number(match["day"]))))


@rule(RULES, f"(?<![每个正腊{_NUMERAL}])(月|年)(初|底|末)(?![一二三四五六七八九十])|(?<!年)([上下]半年)")
def _part(match: Match[str], anchor: Anchor) -> Days:
    part = _PARTS[match[2] or match[3]]
    if match[1] == "月":
        anchor = replace(anchor, tense=anchor.tense or Tense.FUTURE) if part == "end" else anchor
        return replace(anchor.monthly(lambda month: month.part(part)), floating=False)
    return anchor.yearly(lambda year: Days.months(year, 1, 12).part(part))


@rule(RULES, f"{_YEAR}(?:年?(?P<part>初|底|末|[上下]半年)|(?P<season>{either(CHINESE_SEASONS)}))?")
def _year(match: Match[str], anchor: Anchor) -> Days:
    if match["season"]:
        return _in_year(match, anchor, CHINESE_SEASONS[match["season"]])
    return _in_year(match, anchor, lambda year: Days.months(year, 1, 12).part(_PARTS.get(match["part"])))


@rule(
    RULES,
    f"(?:{_YEAR})?(?<!每年)(?<![不难{_NUMERAL}周期拜])(?P<feast>{either(CHINESE_FEASTS)})(?![起定直样般个点下些轻])",
)
def _feast(match: Match[str], anchor: Anchor) -> Days:
    return _in_year(match, anchor, CHINESE_FEASTS[match["feast"]])


@rule(
    RULES,
    f"(?:{_YEAR})?(?:[农阴]历(?P<month>{_N})月|(?:[农阴]历)?(?P<named>正月|腊月|大年(?=初)))"
    r"初?(?P<day>\d\d?|[一二三四五六七八九十廿]{1,3})",
)
def _lunar_day(match: Match[str], anchor: Anchor) -> Days:
    month = number(match["month"]) if match["month"] else 12 if match["named"] == "腊月" else 1
    days = _in_year(match, anchor, lambda year: Days.on(lunar(year, month, number(match["day"]))))
    return replace(days, fixed=False)


_COUNT = f"(?P<count>{_N}|半|好?几)(?P<half>个半)?个?多?(?P<unit>{either(_UNITS)})(?P<half_>半)?多?"


def _away(match: Match[str], anchor: Anchor, sign: int) -> Days:
    said = match["count"]
    is_vague = "几" in said or (len(said) == 2 and not said.isdigit() and "十" not in said)  # 两三天
    count = (
        None
        if is_vague
        else 0.5
        if said == "半"
        else number(said) + 0.5 * bool(match["half"] or match["half_"])
    )
    if match["unit"] == "月" and "个" not in match[0]:
        raise ValueError("三月前 is before March")
    return anchor.away(_UNITS[match["unit"]], count, sign)


@rule(RULES, f"(?<![十第]){_COUNT}[以之]?(?P<way>前|后)")
def _counted(match: Match[str], anchor: Anchor) -> Days:
    return _away(match, anchor, -1 if match["way"] == "前" else 1)


@rule(RULES, f"(?:再过|还有|(?<![不超经度去来看住待玩吃做学用])过){_COUNT}")
def _ahead(match: Match[str], anchor: Anchor) -> Days:
    return _away(match, anchor, 1)


@rule(RULES, "(?<![以之提])前(?:两|几|些)(?:天|日子)")
def _the_other_day(match: Match[str], anchor: Anchor) -> Days:
    return anchor.away("day", None, -1)


@rule(RULES, r"(?<![\d.])((?:19|20|21)\d\d)\.(\d\d?)\.(\d\d?)(?![\d.])")
def _dotted(match: Match[str], anchor: Anchor) -> Days:
    return replace(Days.on(date(*map(int, match.groups()))), fixed=True)
