from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou.language.dates import mentioned

WEDNESDAY = date(2023, 12, 6)
SAID = """
下周三 2023-12-13; 下週三見 2023-12-13; 下个礼拜天 2023-12-17; 下下星期一 2023-12-18; 上周五 2023-12-01
这周末 2023-12-09 ~ 2023-12-10; 下周一起吃饭 2023-12-11 ~ 2023-12-17; 下周天气好 2023-12-11 ~ 2023-12-17
周六要去钓鱼 2023-12-09; 周六去了公园 2023-12-02; 下个星期的星期二 2023-12-12; 他说明天来 2023-12-07
大后天 2023-12-09; 前天 2023-12-04; 昨儿个 2023-12-05; 今晚 2023-12-06; 下个月5号 2024-01-05
下月十五 2024-01-15; 上个月 2023-11; 月底 2023-12-22 ~ 2023-12-31
15号交房租 2023-12-15; 3号去了医院 2023-12-03
１月３日要体检 2024-01-03; 三月份去过 2023-03; 明年三月 2024-03; 去年 2022; 他说明年退休 2024
二〇二一年五月一日 2021-05-01; 去年夏天 2022-06 ~ 2022-08; 年底 2023-11 ~ 2023-12; 三天后 2023-12-09
两个月前 2023-10; 半年前 2023-06; 再过一周 2023-12-13; 前两天 2023-12-01 ~ 2023-12-04
十年前 2013; 过年要回家 2024-02-10 ~ 2024-02-16; 除夕 2024-02-09; 明年中秋 2024-09-17; 正月十五 2024-02-24
腊月廿三 2024-02-02; 国庆去了西安 2023-10-01 ~ 2023-10-07; 12月8日到10日 2023-12-08 ~ 2023-12-10
下周一到周三 2023-12-11 ~ 2023-12-13; 2023.5.1出生 2023-05-01
next Wednesday 2023-12-13; next Fri 2023-12-15; last Wednesday 2023-11-29; last Monday 2023-12-04
this Friday 2023-12-08; I fly on Monday 2023-12-11; he was born on Monday 2023-12-04
I'm getting married on Saturday 2023-12-09; Tuesday next week 2023-12-12; a week on Friday 2023-12-15
the day after tomorrow 2023-12-08; last night 2023-12-05; last weekend 2023-12-02 ~ 2023-12-03
the week after next 2023-12-18 ~ 2023-12-24; early next month 2024-01-01 ~ 2024-01-10
the end of the month 2023-12-22 ~ 2023-12-31; in a fortnight 2023-12-20; three days ago 2023-12-03
two weekends ago 2023-11-25 ~ 2023-11-26; a couple of years ago 2021; on the 15th 2023-12-15
the 3rd of next month 2024-01-03; Jan. 3rd 2024-01-03; Friday, 5 May 2023 2023-05-05; May 3, 2021 2021-05-03
we met in March 2023-03; I will retire in March 2024-03; next May 2024-05; last summer 2023-06 ~ 2023-08
Christmas Eve 2023-12-24; last Thanksgiving 2023-11-23; in 2019 2019; 25/12/2023 2023-12-25
between August 11 and August 15 2023 2023-08-11 ~ 2023-08-15; June 3-5, 2022 2022-06-03 ~ 2022-06-05
"""
NOT_DATES = """以后天天锻炼; 每周三跳舞; 一周三次; 坐3号线; 住在中山路12号; 看一下周围; 如今天气冷; 不过年轻人
2月30日; 周末喜欢爬山; 孩子三个月了; 他去过三天; I may go; they march on; every Monday; on Sundays
I sat down; 3/4/2023
I finished it in two days; the last week of school; employee of the month; my friend April"""


def cases(table):
    return [case.strip() for line in table.splitlines() for case in line.split(";") if case]


@pytest.mark.parametrize("case", cases(SAID))
def test_days_are_counted_from_when_they_were_said(case):
    words = case.split(" ")
    cut = -3 if words[-2] == "~" else -1
    assert [str(when.days) for when in mentioned(" ".join(words[:cut]), WEDNESDAY)] == [" ".join(words[cut:])]


@pytest.mark.parametrize("text", cases(NOT_DATES))
def test_what_only_looks_like_a_day_is_none(text):
    assert mentioned(text, WEDNESDAY) == []


pieces = [word for case in cases(SAID) for word in case.split()] + list("0123456789十廿年月日号个半前后到 ")


@given(
    st.lists(st.sampled_from(pieces), max_size=7),
    st.sampled_from(["", " "]),
    st.dates(date(1900, 1, 1), date(2199, 12, 31)),
)
def test_any_jumble_on_any_day_gives_days_in_order(words, glue, today):
    assert all(when.days.first <= when.days.last for when in mentioned(glue.join(words), today))


@given(st.dates(date(1990, 1, 1), date(2100, 1, 1)), st.integers(0, 6))
def test_both_languages_agree_on_next_weeks_days(today, weekday):
    english = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"][weekday]
    one, other = mentioned(f"下周{'一二三四五六日'[weekday]}; next {english}", today)
    assert one.days == other.days
    assert (one.days.first.weekday(), (one.days.first - today).days + today.weekday()) == (
        weekday,
        7 + weekday,
    )
