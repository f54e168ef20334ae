"""The units by which texts are matched, and by which a prompt's size is judged."""

import math
import re
import threading
from bisect import bisect_right
from functools import lru_cache
from operator import add

from Stemmer import Stemmer

from laoyou.language.script import HAN, fold

_RUN = re.compile(rf"([{HAN}]+)|(\d+|[^\W\d_{HAN}]+)")
_STEMMER = Stemmer("english")
_STEMMING = threading.Lock()  # a stemmer serves one thread at a time

_EMPTY_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been being but by can could d did do
    does doing for from had has have having he her here hers him his how i if in into is it its just ll m me
    my of on or our re really s she should so some t than that the their them then there these they this
    those to too us user ve very was we were what when where which while who whom why will with would you
    your""".split()  # noqa: SIM905
)
# A stemmer leaves these alone, and a person tells in the past tense what is later asked with “did”.
_IRREGULAR = dict(
    pair.split(">")
    for pair in """ate>eat eaten>eat became>become began>begin begun>begin bought>buy broke>break broken>break
    brought>bring built>build came>come caught>catch children>child chose>choose chosen>choose drank>drink
    drawn>draw drew>draw driven>drive drove>drive fed>feed feet>foot fell>fall felt>feel flew>fly flown>fly
    forgot>forget fought>fight found>find gave>give given>give gone>go got>get grew>grow grown>grow heard>hear
    held>hold hid>hide hidden>hide kept>keep knew>know led>lead lent>lend lost>lose made>make meant>mean
    men>man met>meet paid>pay ran>run rode>ride said>say sang>sing saw>see seen>see sent>send shot>shoot
    shown>show slept>sleep sold>sell spent>spend spoke>speak stole>steal stolen>steal swam>swim taken>take
    taught>teach teeth>tooth thought>think threw>throw told>tell took>take went>go women>woman won>win
    wore>wear written>write wrote>write""".split()  # noqa: SIM905
)
_EMPTY_CHARACTERS = frozenset("的地得了着过是在和与也都就很还又吗呢吧啊呀哦嗯我你您他她它们这那个有说")


@lru_cache(50_000)
def _stem(word: str) -> str:
    with _STEMMING:
        return str(_STEMMER.stemWord(word))


def _runs(text: str) -> list[tuple[str, str]]:
    runs = _RUN.findall(fold(text).replace("用户", " ").replace("won't", "will not"))
    return [(chinese, _IRREGULAR.get(word, word)) for chinese, word in runs]


def terms(text: str) -> list[str]:
    """Chinese characters and their pairs, and stemmed words, less those that say nothing alone."""
    found: list[str] = []
    for chinese, word in _runs(text):
        if chinese:
            found += [character for character in chinese if character not in _EMPTY_CHARACTERS]
            found += [pair for pair in map(add, chinese, chinese[1:]) if not set(pair) <= _EMPTY_CHARACTERS]
        elif word not in _EMPTY_WORDS:
            found.append(_stem(word))
    return found


def content_words(text: str) -> list[str]:
    """Runs of Chinese, and the other words that say something alone, folded but not stemmed."""
    return [chinese or word for chinese, word in _runs(text) if word not in _EMPTY_WORDS]


def tokens_for(chars: int, utf8_bytes: int) -> int:
    """A generous guess that holds across tokenisers: one for a Chinese character or 3.5 letters."""
    wide = (utf8_bytes - chars) / 2
    return math.ceil(wide + max(0, chars - wide) / 3.5)


def tokens_in(text: str) -> int:
    return tokens_for(len(text), len(text.encode()))


def clip(text: str, tokens: int) -> str:
    """The start of the text, within this many tokens."""
    if tokens_in(text) <= tokens:
        return text
    fits = bisect_right(range(1, 4 * tokens), tokens, key=lambda length: tokens_in(text[:length] + "…"))
    return text[:fits] + "…"
