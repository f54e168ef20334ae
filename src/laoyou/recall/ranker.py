"""From signals to an order. Relevance decides, and an entry's standing only adjusts it."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from laoyou.models.network import Vector
from laoyou.recall.index import DAY, Index
from laoyou.recall.postings import Rows
from laoyou.recall.question import Question
from laoyou.recall.signals import Mask, Shortlist

# Fitted by `benchmarks/recall.py --fit`. A good match scores some 15 points above a poor one.
WEIGHTS = {
    "keywords.entry": 3,
    "keywords.speaker": 3,
    "keywords.covered": 0,
    "keywords.only_asked": -2,
    "meaning.entry": 1.5,
    "meaning.sentence": 1,
    "meaning.own_sentence": 1,
    "meaning.words": 5,
    "neighbours.keywords": 3,
    "neighbours.words": 5,
    "neighbours.question": 0.5,
    "neighbours.reply": 0.3,
    "neighbours.earlier": 0.3,
    "conversation.keywords": 2,
    "event.days": 4,
    "event.words": 0.5,
    "speaker.other": -4,
    "date.within": 4,
    "date.near": 5,
    "date.about": 1,
    "date.given": 1,
    "form.substance": 1,
    "form.rambling": -2,
    "form.ends_asking": -2,
    "form.particulars": 1,
    "form.dated": 1,
}
IMPORTANCE, FRESHNESS, USE, OUTDATED = 2.0, 1.0, 0.6, 6.0
HALF_LIFE_DAYS = 7

NEAR, FAIRLY_NEAR, COVERED = 0.72, 0.64, 0.5
"""Cosines and a share of the query's words, set on `benchmarks/relevance.py`."""


@dataclass(frozen=True, slots=True)
class Ranked:
    row: int
    parts: dict[str, float]
    relevant: bool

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
    parts |= _standing(index, found.rows, question, now)
    table, relevant = np.stack(list(parts.values()), axis=1), _is_relevant(question, found)
    places = np.argsort(-table.sum(axis=1), kind="stable").tolist()
    outdated = index["outdated"][found.rows]
    ranked: dict[int, Ranked] = {}
    for place in [*places[:count], *(place for place in places[count:] if outdated[place])]:
        row = int(found.rows[place])
        own = Ranked(row, dict(zip(parts, table[place].tolist(), strict=True)), bool(relevant[place]))
        for each in filter(None, [own, None if question.about_the_past else _successor(index, own, allowed)]):
            rival = ranked.get(each.row, each)
            best = max(each, rival, key=lambda candidate: candidate.score)
            ranked[each.row] = replace(best, relevant=each.relevant or rival.relevant)
    return sorted(ranked.values(), key=lambda candidate: -candidate.score)[:count]


def _standing(index: Index, rows: Rows, question: Question, now: int) -> dict[str, Vector]:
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
    while (later := index.row_of.get(int(index["replaced_by"][row]))) is not None:
        row = later
    if row == old.row or not allowed[row]:
        return None
    return replace(old, row=row, parts=old.parts | {"outdated": 0.0})


def _is_relevant(question: Question, found: Shortlist) -> Mask:
    """Something is always the nearest. This asks whether it is near."""
    cosine, covered = found.cosine, found.covered
    on_the_day = (
        found.signals["date.within"] + found.signals["date.about"] > 0
    ) & question.asks_what_happened
    relevant: Mask = (cosine >= NEAR) | (covered >= COVERED) | on_the_day
    return relevant | ((cosine >= FAIRLY_NEAR) & (covered >= COVERED / 2))
