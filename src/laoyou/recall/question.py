"""A query, taken apart: what it is about, whose words it wants, and from when."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from laoyou.domain.messages import Role
from laoyou.language.dates import mentioned
from laoyou.language.dates.days import Days
from laoyou.language.script import fold, language_of
from laoyou.language.voice import is_first_person

LONGEST = 2_000
"""Characters. Of a longer query, the start and the end are read."""

_ABOUT_THE_AVATAR = re.compile(
    r"[你您].{0,4}(?:说过|说的|讲过|讲的|答应|推荐|建议|告诉过?我)"
    r"|\byou (?:said|say|told|tell|promised?|recommend(?:ed)?|suggest(?:ed)?|mention(?:ed)?)\b"
)
_ABOUT_THE_PAST = re.compile(
    r"以前|之前|从前|原来|原先|过去|曾经?|当年|那时|上一[个份家]|[住做干待]过"
    r"|\b(?:before|used? to|previous(?:ly)?|former(?:ly)?|old|back then|in the past|did i|have i|was my)\b"
)
_ASKS = re.compile(r"[?吗谁哪几啥]|什么|多少|^(?:what|which|where|who|when|how)\b")
_ASKS_WHEN = re.compile(
    r"什么时候|哪一?[天年]|几[月号]|何时|多久|\bwhen\b|how long|(?:what|which) (?:year|month|day|date)"
)
_A_PICTURE = re.compile(
    r"照片|相片|图|视频|录像|镜头|画面|拍[的过了]|给你看|长什么样"
    r"|\b(?:photo|picture|pic|image|screenshot|chart|video|clip|film|scene|selfie)s?\b|showed you|look like"
)
_WHAT_HAPPENED = re.compile(
    r"[做干聊说讲吃]了?过?些?(?:什么|啥)|去了?哪|发生|安排|有什么事"
    r"|\b(?:what|where) (?:did|was|were|am|have|do) (?:i|we)\b"
    r"|\bwhat happened\b|\b(?:plans|planned|schedule)\b"
)


@dataclass(frozen=True, slots=True)
class Question:
    topic: str
    """Folded, without its speakers' names and its dates."""
    gist: str
    """As the speaker whom it asks about would put it."""
    days: tuple[Days, ...]
    speakers: Mapping[int, float]
    """How little each speaker's words are wanted, from 0 to 1."""
    about_the_past: bool
    about_the_avatar: bool
    asks_when: bool
    asks_of_oneself: bool
    asks_what_happened: bool
    """It names a day and little else."""
    is_small_talk: bool
    of_a_picture: int
    """1 if it names one; -1 if it asks something else, or tells of oneself; 0 if it may describe one."""


def asks(query: str) -> bool:
    return bool(_ASKS.search(fold(query)))


def parse(
    query: str, today: date, speakers: Mapping[tuple[Role | None, str | None], int], *, tells_nothing: bool
) -> Question:
    if len(query) > LONGEST:
        query = f"{query[: LONGEST // 2]} {query[-LONGEST // 2 :]}"
    folded = topic = fold(query)
    gist = query
    whens = mentioned(query, today)
    for when in whens:
        topic = topic.replace(when.words, " ")
        gist = re.sub(re.escape(when.words), " ", gist, flags=re.IGNORECASE)
    named: dict[int, int] = {}
    for (_, name), speaker in speakers.items():
        if not name or fold(name) not in folded:
            continue
        word = rf"(?<![a-z]){re.escape(fold(name))}(?![a-z])"
        if place := re.search(
            word, re.sub(rf"^\W*(?:\w+ )?{word}\s*[,!]|,\s*{word}\W*$", "", folded)
        ):  # not “Mei, …”
            named[speaker] = place.start()
        topic = re.sub(word, " ", topic)
        gist = re.sub(f"{word}(['’]s)?", _as_oneself, gist, flags=re.IGNORECASE)
    about_the_avatar = bool(_ABOUT_THE_AVATAR.search(folded))
    role = "assistant" if about_the_avatar else "user" if is_first_person(folded) else ""
    if named:  # in “what did Ann tell Bob”, Bob's words may matter too
        first = min(named.values())
        unwanted = {s: 1 if s not in named else 0.4 * (named[s] > first) for s in speakers.values()}
    else:
        unwanted = {speaker: 0.5 * (role not in ("", theirs)) for (theirs, _), speaker in speakers.items()}
    return Question(
        topic,
        " ".join(gist.split()) or query,
        tuple(when.days for when in whens),
        unwanted,
        bool(_ABOUT_THE_PAST.search(folded)) or any(when.days.last < today for when in whens),
        about_the_avatar,
        bool(_ASKS_WHEN.search(folded)),
        role == "user" and bool(_ASKS.search(folded)),
        bool(whens and _WHAT_HAPPENED.search(folded)),
        tells_nothing and not _ASKS.search(folded),
        1
        if _A_PICTURE.search(folded)
        else -bool(role or named or _ASKS.search(re.sub("几[个只名位]", "", folded))),
    )


def _as_oneself(name: re.Match[str]) -> str:
    return "我" if language_of([name.string]) == "zh" else "my" if name[1] else "I"
