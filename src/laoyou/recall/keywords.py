"""BM25 over entries, and over whole conversations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from laoyou.language.pinyin import sounds
from laoyou.language.terms import terms
from laoyou.models.network import Vector
from laoyou.recall.index import Index
from laoyou.recall.postings import Rows
from laoyou.recall.reading import ASKED, numbered

SATURATION, LENGTH_PENALTY = 1.2, 0.5
MOST_TERMS = 64
RARE = 2
LIKENESS_TERMS = 48


def rarity(holders: Rows, count: int) -> Vector:
    return np.log1p((np.maximum(count - holders, 0) + 0.5) / (holders + 0.5)).astype(np.float32)


def _rarest(
    index: Index, numbers: NDArray[np.uint32], count: int, least: int = 1, most: float = np.inf
) -> NDArray[np.uint32]:
    """Common terms say the least and cost the most."""
    numbers = np.unique(numbers)
    counts = index.postings.counts(numbers)
    order = np.argsort(counts, kind="stable")
    return numbers[order[(counts[order] >= least) & (counts[order] <= most)][:count]]


def _bm25(term: Rows, row: Rows, times: Vector, lengths: NDArray[Any], terms: int) -> Vector:
    weights = rarity(np.bincount(term, minlength=terms), len(lengths))
    relative = lengths[row] / max(lengths.mean(), 1)
    damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * relative)
    return np.bincount(row, weights[term] * times / (times + damping), len(lengths)).astype(np.float32)


def _tally(term: Rows, row: Rows, count: int) -> tuple[Rows, Rows, Vector]:
    pairs, times = np.unique(term * count + row, return_counts=True)
    return pairs // count, pairs % count, times.astype(np.float32)


def _by_sound(index: Index, topic: str) -> Vector:
    """The share of a Chinese query that each spoken sentence sounds like."""
    count = len(index)
    wanted = np.unique(numbered(sounds(topic[:MOST_TERMS]) if index["is_heard"].any() else ()))
    if not len(wanted):
        return np.zeros(count, np.float32)
    hits = index.postings.find(wanted)
    term, row, _ = _tally(hits.term, hits.row, count)
    weights = rarity(np.maximum(np.bincount(term, minlength=len(wanted)), 1), count)
    return np.bincount(row, weights[term] / weights.sum(), count).astype(np.float32)


class Keywords:
    """How the terms of one query fall among the entries."""

    def __init__(self, index: Index, topic: str) -> None:
        self._index, count = index, len(index)
        numbers = numbered(terms(topic))
        wanted = _rarest(index, numbers, MOST_TERMS)
        hits = index.postings.find(wanted)
        self._term, self._row, times = _tally(hits.term, hits.row, count)
        self._weights = rarity(np.bincount(self._term, minlength=len(wanted)), count)
        self.scores = _bm25(self._term, self._row, times, index["length"], len(wanted))
        self._shares = self._weights / max(self._weights.sum(), 1e-9)
        asked = np.bincount(hits.row[hits.asked], self._shares[hits.term[hits.asked]], count)
        self.in_questions = asked.astype(np.float32)
        """The share of the query that an entry only asks about."""
        unknown = max(min(len(set(numbers.tolist())), MOST_TERMS) - len(wanted), 0)
        self.known_share = self._weights.sum() / (
            self._weights.sum() + unknown * np.log1p(count / 1.5) + 1e-9
        )
        """The share of the query that any entry holds."""
        self.covered = (np.bincount(self._row, self._shares[self._term], count) * self.known_share).astype(
            np.float32
        )
        """The share of the query that an entry holds."""
        self.by_sound = _by_sound(index, topic)
        is_rare = np.bincount(self._term, minlength=len(wanted))[self._term] <= RARE
        rare = np.bincount(self._row[is_rare], self._shares[self._term[is_rare]], count)
        self.rare = rare.astype(np.float32)
        """The share of the known terms that an entry holds and hardly any other does: a name, or a code."""
        lengths = np.bincount(index["conversation"], index["length"])
        tallied = _tally(hits.term, index["conversation"][hits.row], len(lengths))
        self.conversations = _bm25(*tallied, lengths, len(wanted))

    def held(self, rows: Rows) -> Vector:
        """For each term and each of these rows, the term's share of the weight if the row holds it."""
        places = np.full(len(self._index) + 1, -1)
        places[rows] = np.arange(len(rows))
        inside = places[self._row] >= 0
        held = np.zeros((len(self._weights), len(rows)), np.float32)
        held[self._term[inside], places[self._row[inside]]] = 1
        shares: Vector = held * self._shares[:, None]
        return shares


def likeness(index: Index, seeds: Rows, shares: Vector) -> Vector:
    """How far each entry uses the rare terms of the `seeds`: the other records of the same event do."""
    count = len(index)
    total = np.zeros(count, np.float32)
    for seed, share in zip(seeds.tolist(), shares.tolist(), strict=True):
        own = np.frombuffer(index.readings[seed].terms, "<u4") & ~np.uint32(ASKED)
        wanted = _rarest(index, own, LIKENESS_TERMS, 2, max(count // 20, 10))
        hits = index.postings.find(wanted)
        term, row, _ = _tally(hits.term, hits.row, count)
        weights = rarity(np.bincount(term, minlength=len(wanted)), count) ** 2
        alike = np.bincount(row, weights[term], count) / np.sqrt((index["length"] + 1) * (len(own) + 1.0))
        alike[seed] = 0
        alike[seed] = alike.max()
        total += share * alike
    return total
