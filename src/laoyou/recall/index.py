"""One person's entries, in memory, as arrays with a row for each."""

import threading
from collections.abc import Sequence
from datetime import date
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from laoyou.domain.memories import Kind
from laoyou.domain.messages import Role
from laoyou.models.network import Vector, unit
from laoyou.models.picture import PictureModel
from laoyou.models.text import TextModel
from laoyou.recall import reading
from laoyou.recall.postings import Postings, Rows
from laoyou.recall.reading import PASSAGE, RECIPES, TRAITS, WITH_MEANING
from laoyou.store import entries
from laoyou.store.database import Tx
from laoyou.store.entries import Entry, Reading

KINDS: tuple[Kind, ...] = get_args(Kind)
DAY = 86_400 * 10**6
_EPOCH = date(1970, 1, 1)
_ROW_BYTES = 500
"""What Python's own objects take for a row."""
_COLUMNS = {
    **dict.fromkeys(["pk", "at", "used_at", "successor", "media"], np.int64),
    **dict.fromkeys(
        ["avatar", "conversation", "speaker", "kind", "offset", "uses", "length", "picture", "voice"],
        np.int32,
    ),
    **dict.fromkeys(["live", "shown", "outdated", "has_meaning", "is_heard", "is_bare"], np.bool_),
    **dict.fromkeys(["importance", "arousal"], np.float32),
    "traits": TRAITS,
}


class Index:
    """Hold `lock` to use it."""

    def __init__(self, user: int) -> None:
        self.user = user
        self.lock = threading.Lock()
        self.size = 0
        """In bytes."""
        self.avatars: dict[str, int] = {}
        self.speakers: dict[tuple[Role | None, str | None], int] = {}
        """By role and name."""
        self.voices: dict[str | None, int] = {}
        """The speakers of recordings, by name."""
        self.row_of: dict[int, int] = {}
        self.postings = Postings()
        self.readings: list[Reading] = []
        self._conversations: dict[tuple[str, str | None], int] = {}
        self._revision = 0
        self._reading_bytes = 0
        self._columns = {name: np.zeros(0, kind) for name, kind in _COLUMNS.items()}
        self._matrix: Vector = np.zeros((0, TextModel.width), np.float32)
        self._pictures: Vector = np.zeros((0, PictureModel.width), np.float32)
        self._picture_of: dict[int, int] = {}
        self._sum = np.zeros(TextModel.width)
        self._centred_at = 0
        self.centre: Vector = np.zeros(TextModel.width, np.float32)
        self.radii: Vector = np.zeros(0, np.float32)
        """How far each vector lies from `centre`."""
        self._arrange()

    def __len__(self) -> int:
        return len(self.readings)

    def __getitem__(self, column: str) -> NDArray[Any]:
        values: NDArray[Any] = self._columns[column][: len(self)]
        return values

    @property
    def matrix(self) -> Vector:
        return self._matrix[: len(self)]

    @property
    def pictures(self) -> Vector:
        """The column `picture` has each row's place among them, or -1."""
        return self._pictures[: len(self._picture_of)]

    def sync(self, tx: Tx) -> None:
        """Take in what has changed since the last time, whichever process wrote it."""
        revision, removed_in = entries.revisions(tx, self.user)
        if revision == self._revision:
            return
        for batch in entries.changed(tx, self.user, self._revision, RECIPES):
            self._take(batch)
        if self._revision and (removed_in > self._revision or not revision):
            self["live"][:] = np.isin(self["pk"], entries.all_pks(tx, self.user))
        self._revision = revision
        self._arrange()

    def _take(self, batch: Sequence[Entry]) -> None:
        first = len(self)
        rows = np.array([self.row_of.setdefault(entry.pk, len(self.row_of)) for entry in batch])
        self.readings += [Reading(b"", b"")] * (len(self.row_of) - first)
        self._reserve(len(self))
        readings = [self._reading(entry, row) for entry, row in zip(batch, rows.tolist(), strict=True)]
        self.postings.add(first, [r.terms for r, row in zip(readings, rows, strict=True) if row >= first])
        conversations, speakers = self._conversations, self.speakers
        values = {
            "pk": [e.pk for e in batch],
            "at": [e.at for e in batch],
            "offset": [e.utc_offset for e in batch],
            "avatar": [self.avatars.setdefault(e.avatar_id, len(self.avatars)) for e in batch],
            "conversation": [
                conversations.setdefault((e.avatar_id, e.conversation_id), len(conversations)) for e in batch
            ],
            "speaker": [speakers.setdefault((e.role, e.name), len(speakers)) for e in batch],
            "kind": [KINDS.index(e.kind) for e in batch],
            "importance": [e.importance for e in batch],
            "outdated": [e.outdated for e in batch],
            "successor": [e.successor for e in batch],
            "uses": [e.uses for e in batch],
            "used_at": [e.used_at for e in batch],
            "length": [len(r.terms) // 4 for r in readings],
            "traits": np.frombuffer(b"".join(r.traits for r in readings), TRAITS),
            "media": [e.media for e in batch],
            "picture": [self._place_picture(e) if e.picture else -1 for e in batch],
            "arousal": [e.arousal or 0 for e in batch],
            "voice": [self.voices.setdefault(e.speaker_name, len(self.voices)) for e in batch],
            "is_heard": [e.track == "speech" for e in batch],
            # Its text is only its tags.
            "is_bare": [e.picture_model == PictureModel.name and not e.is_described for e in batch],
            "live": True,
            "shown": [e.shown for e in batch],
        }
        for name, column in values.items():
            self._columns[name][rows] = column
        self.learn(rows, readings)

    def _place_picture(self, entry: Entry) -> int:
        if entry.picture_model != PictureModel.name:
            return -1
        place = self._picture_of.setdefault(entry.pk, len(self._picture_of))
        if place == len(self._pictures):
            self._pictures = _widened(self._pictures, place + 4)
        self._pictures[place] = np.frombuffer(entry.picture or b"", np.float16)
        return place

    def _reading(self, entry: Entry, row: int) -> Reading:
        """A message that the background has not reached is read here, so that it is found at once."""
        if entry.recipe == WITH_MEANING:
            return Reading(entry.terms, entry.traits, entry.pieces, entry.vectors)
        if self.readings[row].traits:
            return self.readings[row]
        if entry.text is None:
            return Reading(entry.terms, entry.traits)
        return reading.read(entry, None)

    def learn(self, rows: Rows, readings: Sequence[Reading]) -> None:
        for row, new in zip(rows.tolist(), readings, strict=True):
            old, self.readings[row] = self.readings[row], new
            self._reading_bytes += _bytes_in(new) - _bytes_in(old)
        rows = rows[[bool(new.vectors) for new in readings]]
        wholes = b"".join(new.vectors[: PASSAGE.itemsize] for new in readings)
        vectors = unit(np.frombuffer(wholes, PASSAGE)["vector"].astype(np.float32))
        self._sum += (vectors - self._matrix[rows]).sum(axis=0)
        self._matrix[rows] = vectors
        self["has_meaning"][rows] = True
        count = int(self["has_meaning"].sum())
        if count > 1.05 * self._centred_at:  # a little drift does no harm, and this reads every vector
            # The more entries, the surer it is that what they share is only the person's way of talking.
            self.centre, self._centred_at = (self._sum / (count + 5)).astype(np.float32), count
            rows = np.arange(len(self))
            vectors = self.matrix
        self.radii[rows] = self.radii_of(np.vecdot(vectors, self.centre))

    def radii_of(self, products: Vector) -> Vector:
        """For unit vectors, from their products with the centre."""
        radii: Vector = np.sqrt(1 - 2 * products + self.centre @ self.centre)
        return radii

    def _reserve(self, count: int) -> None:
        if count <= len(self._matrix):
            return
        self._columns = {name: _widened(column, count) for name, column in self._columns.items()}
        self._matrix, self.radii = _widened(self._matrix, count), _widened(self.radii, count)

    def _arrange(self) -> None:
        """Link each message, sentence or passage to those beside it. The row past the last means none."""
        count, conversation = len(self), self["conversation"]
        in_turn = (self["kind"] == KINDS.index("message")) | ((self["media"] > 0) & (self["picture"] < 0))
        said = np.flatnonzero(self["live"] & in_turn)
        said = said[np.lexsort((self["pk"][said], self["at"][said], conversation[said]))]
        together = conversation[said[1:]] == conversation[said[:-1]]
        earlier, later = said[:-1][together], said[1:][together]
        self.before, self.after = np.full(count + 1, count), np.full(count + 1, count)
        self.before[later], self.after[earlier] = earlier, later
        self.days = (self["at"] + self["offset"].astype(np.int64) * 10**6) // DAY + _EPOCH.toordinal()
        """The day on which each was said, in the speaker's time zone, as an ordinal."""
        vectors = self._matrix.nbytes + self._pictures.nbytes
        self.size = vectors + self._reading_bytes + self.postings.size + count * _ROW_BYTES


def _widened(array: NDArray[Any], count: int) -> NDArray[Any]:
    wider = np.zeros((count + count // 4, *array.shape[1:]), array.dtype)
    wider[: len(array)] = array
    return wider


def _bytes_in(made: Reading) -> int:
    return len(made.terms) + len(made.pieces) + len(made.vectors)
