"""How long it has been, as a person would say it."""

from datetime import timedelta

from laoyou.domain.messages import Language

# Each unit takes over at its first column, so that 13 months is "13 months" and not "1 year".
_UNITS = (
    (timedelta(days=700), timedelta(days=365.25), "年", "year"),
    (timedelta(days=56), timedelta(days=30.44), "个月", "month"),
    (timedelta(days=14), timedelta(weeks=1), "周", "week"),
    (timedelta(hours=22), timedelta(days=1), "天", "day"),
    (timedelta(minutes=55), timedelta(hours=1), "小时", "hour"),
    (timedelta.min, timedelta(minutes=1), "分钟", "minute"),
)


def span(length: timedelta, language: Language) -> str:
    _, unit, chinese, english = next(row for row in _UNITS if length >= row[0])
    count = max(1, round(length / unit))
    return f"{count}{chinese}" if language == "zh" else f"{count} {english}{'s' * (count > 1)}"
