"""What a new fact does to an old one that the model says it replaces. In doubt, both are kept."""

import re
from collections.abc import Callable
from typing import Literal

from laoyou.domain.memories import Memory
from laoyou.language import kin
from laoyou.language.script import fold
from laoyou.memory import topics
from laoyou.memory.grounding import is_negative, share, telling
from laoyou.memory.profile import VITAL
from laoyou.memory.prompts import unquoted
from laoyou.memory.timing import bare

Effect = Literal["confirmed", "refined", "superseded"]
MOST = 0.75
RELATED = 0.67
"""The cosine of two facts, less their “The user”, from which they may be about one thing. Of ten real
changes and ten unrelated pairs, it put nine of each on the right side."""

_CHANGE = re.compile(
    r"搬|换|改|辞|戒|升|卖|丢|退休|毕业|离婚|结婚|分手|去世|走了|没了|死了|好了|康复|取消|推迟|提前"
    r"|现在|如今|已经|不再|不\w{1,8}了|其实|说错"
    r"|\b(?:moved|chang|switch|quit|left|retir|graduat|divorc|marri|broke up|died|passed away|sold|lost"
    r"|recover|cancel|postpon|reschedul|promot|stopped|gave up|became)"
    r"|\b(?:now|new|no longer|any ?more|instead|actually)\b"
)
_ONLY_ONE = re.compile(r"最[喜爱]|\bfavou?rite\b")
_SUBJECT = re.compile(r"^(?:the )?user(?:'s)? ?|^(?:用户|我)的?")


def effect(new: Memory, old: Memory, likeness: Callable[[str, str], float]) -> Effect | None:
    ours, theirs = (fold(unquoted(bare(fact.text))) for fact in (new, old))
    said = fold(" ".join([ours, *(source.quote for source in new.sources)]))
    words, old_words = telling(ours), telling(theirs)
    turned = is_negative(ours) != is_negative(theirs)
    renumbered = all(any(word.isdigit() for word in own) for own in (words - old_words, old_words - words))
    is_change = turned or renumbered or bool(_CHANGE.search(said))
    speaks_of_it = share(old_words, telling(said)) >= MOST
    whose, old_whose = kin.subject(ours), kin.subject(theirs)
    if whose != old_whose and not (speaks_of_it and (is_change or not old_whose)):
        return None
    if whose == old_whose and not turned and not renumbered:
        if words < old_words and not (old.open or _CHANGE.search(ours)):
            return "confirmed"
        if old_words <= words:
            return "refined"
    if speaks_of_it and is_change:
        return "superseded"
    if old.importance >= VITAL and not renumbered:
        return None  # one allergy does not cure another
    topic, old_topic = topics.of(new.text, new.at.date()), topics.of(old.text, old.at.date())
    if topic and old_topic:
        return "superseded" if topic.name == old_topic.name and old_topic.is_all else None
    if _ONLY_ONE.search(ours) and _ONLY_ONE.search(theirs):
        is_change = True
    elif old_topic and old_topic.name.startswith("taste:"):
        return None  # a taste ends only by being spoken of
    is_related = (
        share(old_words, words) >= 1 / 3
        or likeness(_SUBJECT.sub("", ours), _SUBJECT.sub("", theirs)) >= RELATED
    )
    return "superseded" if is_related and (is_change or old.open) else None
