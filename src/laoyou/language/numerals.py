"""Chinese numerals up to 99, and years spelt digit by digit."""

import re

_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
_TENS = re.compile("(?<![百千万])[二三四五六七八九]?十[一二三四五六七八九]?(?![百千万分字])")


def number(numeral: str) -> int:
    if numeral.isdigit():
        return int(numeral)
    tens, ten, ones = numeral.replace("廿", "二十").partition("十")
    if ten:
        return 10 * number(tens or "一") + number(ones or "零")
    return int("".join(str(_DIGITS.get(digit, digit)) for digit in tens))


def in_digits(text: str) -> str:
    """六十二 as 62. A lone 一 or 三 is left, being mostly part of a word."""
    return _TENS.sub(lambda numeral: str(number(numeral[0])), text)
