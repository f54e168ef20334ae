"""From signals to an order. Relevance decides, and an entry's standing only adjusts it."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from laoyou.language.terms import terms
from laoyou.models.network import Vector
from laoyou.recall import voices
from laoyou.recall.index import DAY, Index
from laoyou.recall.postings import Rows
from laoyou.recall.question import Question
from laoyou.recall.signals import Mask, Shortlist

# Fitted by `benchmarks/recall.py --fit`, but for `keywords.rare`: those sets never look up a name or a code.
# A good match scores some 20 points above a poor one.
WEIGHTS = {
    "keywords.entry": 1.5,
    "keywords.only_asked": -3.4,
    "keywords.rare": 3.0,
    "meaning.entry": 1.2,
    "meaning.sentence": 1.5,
    "meaning.own_sentence": 0.4,
    "meaning.words": 3.2,
    "neighbours.thread": 1.9,
    "neighbours.question": 0.8,
    "neighbours.reply": 0.4,
    "neighbours.earlier": 0.2,
    "conversation.keywords": 0.4,
    "conversation.meaning": 2.5,
    "event.days": 8.7,
    "event.words": 0.7,
    "event.meaning": 0.8,
    "speaker.other": -7.4,
    "date.within": 5.6,
    "date.near": 9.4,
    "date.given": 1.0,
    "form.rambling": -5.2,
    "form.ends_asking": -1.8,
    "form.particulars": 1.4,
    "form.about_the_listener": -0.8,
    "form.dated": 0.4,
    "form.opening": 2.7,
}
IMPORTANCE, FRESHNESS, USE, OUTDATED = 2.0, 1.0, 0.6, 6.0
HALF_LIFE_DAYS = 7
MOST_VERSIONS, ONE_CLAIM_TERMS = 20, 24

NEAR = 0.745
"""The cosine from which an entry is relevant, set with its helpers on `benchmarks/judgement.py`."""
NEAR_STEP, LEAST_MARGIN = 0.1, -2.0


@dataclass(frozen=True, slots=True)
class Ranked:
    row: int
    parts: dict[str, float]
    relevant: bool
    margin: float = 0
    """Steps past the point from which it is relevant. Unlike the score, it means the same in every search."""

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def rank(
    index: Index, question: Question, found: Shortlist, allowed: Mask, now: int, count: int
) -> list[Ranked]:
    """`now` is in microseconds since 1970."""
    parts: dict[str, Vector] = defaultdict(lambda: np.zeros(len(found.rows), np.float32))
    for name, values in found.signals.items():
        parts[name.partition(".")[0]] += WEIGHTS[name] * values
    parts |= standing(index, found.rows, question, now)
    heard = voices.asked_for(index, question, found.rows) if index["is_heard"].any() else {}
    parts |= {name: voices.POINTS * values for name, values in heard.items()}
    table, nearness = np.stack(list(parts.values()), axis=1), _nearness(question, found)
    relevant = _is_relevant(index, question, found, nearness)
    if heard:
        relevant |= np.all(list(heard.values()), axis=0)
    margins = np.maximum((nearness - NEAR) / NEAR_STEP, np.where(relevant, 2 * found.covered, LEAST_MARGIN))
    places = np.argsort(-table.sum(axis=1), kind="stable").tolist()
    outdated = index["outdated"][found.rows]
    ranked: dict[int, Ranked] = {}
    for place in [*places[:count], *(place for place in places[count:] if outdated[place])]:
        row = int(found.rows[place])
        points = dict(zip(parts, table[place].tolist(), strict=True))
        own = Ranked(row, points, bool(relevant[place]), float(margins[place]))
        for each in filter(None, [own, None if question.about_the_past else _successor(index, own, allowed)]):
            rival = ranked.get(each.row, each)
            best = max(each, rival, key=lambda candidate: candidate.score)
            ranked[each.row] = replace(best, relevant=each.relevant or rival.relevant)
    return sorted(ranked.values(), key=lambda candidate: -candidate.score)[:count]


def standing(index: Index, rows: Rows, question: Question, now: int) -> dict[str, Vector]:
    age = np.maximum(now - np.maximum(index["at"][rows], index["used_at"][rows]), 0) / DAY
    uses = index["uses"][rows]
    return {
        "importance": IMPORTANCE * (index["importance"][rows] - 0.5),
        "freshness": FRESHNESS * 0.5 ** (age / HALF_LIFE_DAYS),
        "use": USE * uses / (uses + 3),
        "outdated": (OUTDATED / 2 if question.about_the_past else -OUTDATED) * index["outdated"][rows],
    }


def _successor(index: Index, old: Ranked, allowed: Mask) -> Ranked | None:
    """“Where do I live” matches “lives in Beijing”, and its answer is what replaced that."""
    row = old.row
    if not index["outdated"][row]:
        return None
    for _ in range(MOST_VERSIONS):
        row = index.row_of.get(int(index["successor"][row]), row)
    says_more = index["length"][old.row] > ONE_CLAIM_TERMS  # and may have been found for that
    if row == old.row or says_more or not allowed[row]:
        return None
    return replace(old, row=row, parts=old.parts | {"outdated": 0.0})


def _nearness(question: Question, found: Shortlist) -> Vector:
    nearness: Vector = (
        found.cosine + 0.08 * found.covered + 0.1 * found.rare + 0.02 * found.signals["meaning.words"]
    )
    nearness += 0.09 * question.asks_of_oneself - 0.18 * question.is_small_talk
    return nearness


def _is_relevant(index: Index, question: Question, found: Shortlist, nearness: Vector) -> Mask:
    """Something is always the nearest. This asks whether it is near."""
    signals, rare, is_read = found.signals, found.rare, found.cosine != 0
    by_words = found.covered >= np.where(is_read, 0.9, 0.25)
    relevant: Mask = (nearness >= NEAR) | (by_words & ((rare >= 0.5) | (not question.is_small_talk)))
    if question.is_small_talk:  # an earlier 你好 is as near as can be, and adds nothing
        relevant &= index["length"][found.rows] >= len(terms(question.topic)) + 4
    relevant |= (signals["date.within"] > 0) & question.asks_what_happened
    return relevant
