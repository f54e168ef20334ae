"""How near entries come to a query in meaning: as wholes, sentence by sentence, and word by word.

Products are taken with `vecdot`, which stays on one thread. BLAS would leave the other cores spinning.
"""

from dataclasses import dataclass

import numpy as np

from laoyou.language.script import language_of
from laoyou.language.terms import content_words, terms
from laoyou.models.network import Vector, unit
from laoyou.models.text import TextModel
from laoyou.recall.index import Index
from laoyou.recall.keywords import rarity
from laoyou.recall.postings import Rows
from laoyou.recall.question import Question
from laoyou.recall.reading import PASSAGE, numbered

MOST_PIECES = 32
LEAST_SPREAD = 0.05
"""Of cosines about the centre. Among a few entries, a smaller difference is not made to look large."""


@dataclass(frozen=True, slots=True)
class Sentences:
    """For each row, the score of its best sentence of each sort."""

    told: Vector
    own: Vector
    asked: Vector


class Meaning:
    """Scores are cosines about the centre of the person's entries, in standard deviations."""

    def __init__(self, index: Index, question: Question, model: TextModel | None) -> None:
        self._index, self._question, self._model = index, question, model
        known = index["has_meaning"]
        self.is_known = known & (model is not None)
        self.is_foreign = known & (index["traits"]["is_chinese"] != (language_of([question.gist]) == "zh"))
        self.scores, self._handicap = np.zeros(len(index), np.float32), 0.0
        if model is None or not known.any():
            self._model = None
            return
        (self._vector,) = model.embed([question.gist])
        self._way = unit(self._vector - index.centre)
        lengths = np.vecdot(index.matrix, self._way) - index.centre @ self._way
        cosines = lengths[known] / index.radii[: len(index)][known]
        # A text is nearer to any other of its own language. That says nothing of what it is about.
        foreign = self.is_foreign[known]
        if fewer := min(foreign.sum(), (~foreign).sum()):
            self._handicap = float((cosines[~foreign].mean() - cosines[foreign].mean()) * fewer / (fewer + 2))
            cosines[foreign] += self._handicap
        self._mean, self._spread = cosines.mean(), max(cosines.std(), LEAST_SPREAD)
        self.scores[known] = (cosines - self._mean) / self._spread

    def sentences(self, rows: Rows) -> Sentences:
        best = np.zeros((3, len(rows)), np.float32)
        if self._model:
            kept = [self._index.readings[row].vectors for row in rows.tolist()]
            passages = np.frombuffer(b"".join(kept), PASSAGE)
            counts = np.array([len(each) for each in kept]) // PASSAGE.itemsize
            owner = np.repeat(np.arange(len(rows)), counts)
            vectors = passages["vector"].astype(np.float32)
            scale = 1 / np.sqrt(np.vecdot(vectors, vectors))
            radii = self._index.radii_of(np.vecdot(vectors, self._index.centre) * scale)
            cosines = (np.vecdot(vectors, self._way) * scale - self._index.centre @ self._way) / radii
            cosines[self.is_foreign[rows][owner]] += self._handicap
            scores = (cosines - self._mean) / self._spread
            is_part = (counts[owner] == 1) | (np.diff(owner, prepend=-1) == 0)
            told = is_part & ~passages["asks"]
            for column, chosen in zip(
                best, (told, told & passages["own"], is_part & passages["asks"]), strict=True
            ):
                np.maximum.at(column, owner[chosen], scores[chosen])
        return Sentences(*best)

    def cosines(self, rows: Rows) -> Vector:
        """Plain ones, which unlike scores mean the same in every search. 0 where there is no vector."""
        cosines: Vector = (
            np.vecdot(self._index.matrix[rows], self._vector)
            if self._model
            else np.zeros(len(rows), np.float32)
        )
        return cosines

    def centred(self, rows: Rows) -> Vector:
        vectors = unit(self._index.matrix[rows] - self._index.centre)
        vectors[~self.is_known[rows]] = 0
        return vectors

    def words(self, rows: Rows) -> Vector:
        """For each piece of the query and each row, how far the row's nearest piece stands out, weighted."""
        model, index = self._model, self._index
        wanted = self._weighted_pieces(model) if model else {}
        kept = [index.readings[row].pieces for row in rows.tolist()]
        counts = np.array([len(each) for each in kept]) // 4
        best = np.zeros((len(wanted), len(rows)), np.float32)
        if model and wanted and counts.any():
            pieces, places = np.unique(np.frombuffer(b"".join(kept), "<i4"), return_inverse=True)
            theirs = model.piece_vectors(pieces)
            centre = theirs[:: len(theirs) // 100 + 1].mean(axis=0) * (len(theirs) > 100)
            theirs -= centre
            likeness = np.vecdot(theirs[:, None], unit(model.piece_vectors(list(wanted)) - centre)).T.copy()
            likeness /= np.sqrt(np.vecdot(theirs, theirs))
            nearest = np.maximum.reduceat(
                likeness[:, places], (np.cumsum(counts) - counts)[counts > 0], axis=1
            )
            nearest -= nearest.mean(axis=1, keepdims=True)
            best[:, counts > 0] = np.maximum(nearest, 0) / (nearest.std(axis=1, keepdims=True) + LEAST_SPREAD)
            best *= np.array(list(wanted.values()), np.float32)[:, None] / sum(wanted.values())
        return best

    def _weighted_pieces(self, model: TextModel) -> dict[int, float]:
        said = [pair for word in content_words(self._question.topic) for pair in model.spelt(word)]
        named = {piece: found[-1] for piece, word in dict(said).items() if (found := terms(word))}
        holders = self._index.postings.counts(numbered(named.values()))
        weights = zip(named, (rarity(holders + 1, len(self._index) + 2) ** 2).tolist(), strict=True)
        return dict(sorted(weights, key=lambda pair: -pair[1])[:MOST_PIECES])
