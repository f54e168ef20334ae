"""Which rows hold which terms. Rows arrive a few at a time, and none costs a rebuild of the whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from laoyou.recall.reading import ASKED

Rows = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Hits:
    """One item for each time that a row holds one of the terms asked for."""

    term: Rows
    """Its place among them."""
    row: Rows
    asked: NDArray[np.bool_]


class Postings:
    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []
        """Each is sorted, and less than half as long as the one before. An item is a term above a row."""

    @property
    def size(self) -> int:
        return sum(run.nbytes for run in self._runs)

    def add(self, first_row: int, terms: Sequence[bytes]) -> None:
        rows = np.repeat(
            np.arange(first_row, first_row + len(terms), dtype=np.uint64), [len(t) // 4 for t in terms]
        )
        run: NDArray[np.uint64] = np.frombuffer(b"".join(terms), "<u4").astype(np.uint64)
        run <<= 32
        run |= rows
        while self._runs and len(self._runs[-1]) <= 2 * len(run):
            run = np.concatenate([self._runs.pop(), run])
        run.sort()
        self._runs.append(run)

    def _stretches(self, terms: NDArray[np.uint32]) -> list[tuple[NDArray[np.uint64], Rows, Rows]]:
        lowest = terms.astype(np.uint64) << 32
        highest = lowest + np.uint64((ASKED + 1 << 32) - 1)
        return [(run, run.searchsorted(lowest), run.searchsorted(highest)) for run in self._runs]

    def counts(self, terms: NDArray[np.uint32]) -> Rows:
        return sum(
            (ends - starts for _, starts, ends in self._stretches(terms)), np.zeros(len(terms), np.intp)
        )

    def find(self, terms: NDArray[np.uint32]) -> Hits:
        places, items = [np.empty(0, np.intp)], [np.empty(0, np.uint64)]
        for run, starts, ends in self._stretches(terms):
            places.append(np.repeat(np.arange(len(terms)), ends - starts))
            items += [run[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        found = np.concatenate(items)
        return Hits(np.concatenate(places), (found & 0xFFFF_FFFF).astype(np.intp), (found >> 32 & ASKED) > 0)
