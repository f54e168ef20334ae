"""The registered faces, scanned exactly in memory: an approximate index would miss people."""

import threading
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from laoyou.identity import thresholds
from laoyou.identity.matching import Candidate, Match, decide
from laoyou.identity.thresholds import Thresholds
from laoyou.identity.vault import Vault
from laoyou.models.network import Vector
from laoyou.store import faces
from laoyou.store.database import Database, Tx

REGISTERED_EACH, LEARNED_EACH = 10, 5
CANDIDATES = 5


@dataclass(frozen=True, slots=True)
class _Templates:
    version: int
    thresholds: Thresholds
    pks: NDArray[np.int64]
    users: NDArray[np.int64]
    matrix: Vector


class Gallery:
    def __init__(self, db: Database, vault: Vault) -> None:
        self._db, self._vault = db, vault
        self._lock = threading.Lock()
        self._version = 0
        self._loaded: dict[str, _Templates] = {}
        db.changes.listen(self._notice)

    def thresholds(self, model: str) -> Thresholds:
        """For two frames of one person. A match against everyone has higher bars."""
        return self._templates(model).thresholds

    def match(self, model: str, looks: Vector) -> Match:
        """Who is in these looks at one face. Averaging keeps one lucky frame from letting anyone in."""
        templates, best = self._templates(model), dict[int, float]()
        if len(templates.pks):
            scores = np.vecdot(templates.matrix, looks.mean(axis=0))
            rows = np.argpartition(
                -scores, min(CANDIDATES * (REGISTERED_EACH + LEARNED_EACH), len(scores) - 1)
            )
            for row in sorted(
                rows[: CANDIDATES * (REGISTERED_EACH + LEARNED_EACH)], key=lambda row: -scores[row]
            ):
                best.setdefault(int(templates.users[row]), float(scores[row]))
        ranked = [Candidate(*pair) for pair in best.items()][:CANDIDATES]
        return decide(ranked, templates.thresholds.among(len(templates.pks)))

    def enrol(
        self, tx: Tx, user: int, model: str, looks: Vector, now: datetime, *, learned: bool = False
    ) -> None:
        """The person's templates from any other model go."""
        sealed = [self._vault.seal(user, look.astype("<f4").tobytes()) for look in looks]
        faces.add(tx, user, model, sealed, now, LEARNED_EACH if learned else REGISTERED_EACH, learned=learned)

    def of(self, tx: Tx, user: int) -> list[tuple[str, Vector]]:
        return [
            (model, np.frombuffer(self._vault.open(user, sealed), "<f4"))
            for model, sealed in faces.of(tx, user)
        ]

    def _notice(self, topics: set[str]) -> None:
        if faces.TOPIC in topics:
            self._version += 1
        if faces.REMOVED in topics:
            self._loaded = {}

    def _templates(self, model: str) -> _Templates:
        self._db.changes.poll()
        with self._lock:
            loaded, version = self._loaded, self._version
            if model not in loaded or loaded[model].version != version:
                loaded[model] = self._load(model, loaded.get(model), version)
            return loaded[model]

    def _load(self, model: str, old: _Templates | None, version: int) -> _Templates:
        """Only what is new is decrypted: a registration does not cost a hundred thousand."""
        with self._db.read() as tx:
            old = old if old and len(old.pks) else None
            rows, limits = faces.added(tx, model, int(old.pks[-1]) if old else 0), thresholds.of(tx, model)
            is_whole = not old or faces.count(tx, model) == len(old.pks) + len(rows)
            kept = slice(None) if is_whole or not old else np.isin(old.pks, faces.pks(tx, model))
        pks, users = (np.array([row[column] for row in rows], np.int64) for column in (0, 1))
        values = np.frombuffer(b"".join(self._vault.open(user, sealed) for _, user, sealed in rows), "<f4")
        if not old:
            return _Templates(version, limits, pks, users, values.reshape(len(rows), -1 if rows else 0))
        matrix = np.concatenate([old.matrix[kept], values.reshape(len(rows), old.matrix.shape[1])])
        return _Templates(
            version, limits, np.append(old.pks[kept], pks), np.append(old.users[kept], users), matrix
        )
