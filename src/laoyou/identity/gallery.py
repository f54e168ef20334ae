"""The registered faces, scanned exactly in memory: an approximate index would miss people."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from laoyou.identity.matching import THRESHOLDS, Candidate, Match, decide
from laoyou.identity.vault import Vault
from laoyou.models.network import Vector
from laoyou.store import faces
from laoyou.store.cache import Cache
from laoyou.store.database import Database, Tx

TEMPLATES_EACH = 10
CANDIDATES = 5


@dataclass(frozen=True, slots=True)
class _Templates:
    matrix: Vector
    users: NDArray[np.int64]
    starts: NDArray[np.intp]
    """The row at which each user's templates begin."""


class Gallery:
    def __init__(self, db: Database, vault: Vault) -> None:
        self._db, self._vault = db, vault
        self._cache: Cache[str, _Templates] = Cache(db.changes, 1)

    def match(self, model: str, looks: Vector) -> Match:
        """Who is in these looks at one face. Averaging keeps one lucky frame from letting anyone in."""
        templates = self._cache.get(model, lambda: self._load(model))
        ranked = []
        if templates:
            scores = np.maximum.reduceat(templates.matrix @ looks.T, templates.starts).mean(axis=1)
            best = np.argsort(-scores)[:CANDIDATES]
            ranked = [Candidate(int(templates.users[row]), float(scores[row])) for row in best]
        return decide(ranked, THRESHOLDS[model])

    def enrol(self, tx: Tx, user: int, model: str, looks: Vector, now: datetime) -> None:
        faces.add(tx, user, model, [self._vault.seal(user, look) for look in looks], now, TEMPLATES_EACH)

    def _load(self, model: str) -> tuple[str, _Templates] | None:
        with self._db.read() as tx:
            rows = faces.load(tx, model)
        if not rows:
            return None
        users, starts = np.unique([user for user, _ in rows], return_index=True)
        return faces.TOPIC, _Templates(np.stack([self._vault.open(*row) for row in rows]), users, starts)
