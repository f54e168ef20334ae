"""Searching one person's entries. Their index is kept in memory, with others', up to a cap."""

import threading
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone, tzinfo

import numpy as np

from laoyou.domain.memories import Kind, Result
from laoyou.domain.people import Bond
from laoyou.models.lazy import Lazy
from laoyou.models.network import Vector
from laoyou.models.text import TextModel
from laoyou.recall import pictures, ranker, reading, signals
from laoyou.recall.imagination import Imagination
from laoyou.recall.index import KINDS, Index
from laoyou.recall.keywords import Keywords
from laoyou.recall.question import Question, parse
from laoyou.recall.signals import Mask
from laoyou.store import entries, users
from laoyou.store.database import Database, Tx
from laoyou.store.schema import EPOCH, MICROSECOND, localise

READ_ON_THE_SPOT = 4
"""The newest entries that the background has not reached are embedded by the search that needs them."""
SPOT_TERMS = 400
_DETAILS = ("start", "end", "page", "arousal", "sentiment")


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    top_k: int = 10
    avatar_id: str | None = None
    kinds: Collection[Kind] | None = None
    zone: tzinfo | None = None
    """For “yesterday”. Without one, that of the person's latest entry."""
    without: Collection[int] = ()
    """Entries that the caller has already."""
    tells_nothing: bool = False
    """Unless it asks something, it is small talk: 你好 is very near an earlier 你好, and needs no memory."""
    picture: Vector | None = None
    since: datetime | None = None
    until: datetime | None = None
    among: Collection[int] | None = None
    """The only entries that may be found."""


@dataclass(frozen=True, slots=True)
class Found:
    results: list[Result]
    question: Question


class Recall:
    def __init__(
        self, db: Database, text_model: Lazy[TextModel], imagination: Lazy[Imagination], cap: int
    ) -> None:
        self._db, self._text_model, self._imagination, self._cap = db, text_model, imagination, cap
        self._lock = threading.Lock()
        self._indexes: OrderedDict[int, Index] = OrderedDict()
        self._sizes: dict[int, int] = {}
        db.changes.listen(self._forget)

    @property
    def size(self) -> int:
        """Bytes in use. Past the cap, the indexes that were used longest ago go, down to the last one."""
        return sum(self._sizes.values())

    def warm(self, user: int) -> None:
        index = self._index(user)
        with index.lock, self._db.read() as tx:
            self._sync(index, tx)
        if len(index.pictures):
            self._imagination.if_soon()

    def follow(self, user: int) -> None:
        """Bring an index that is in use up to date, so that the next search need not."""
        if user in self._indexes:
            self.warm(user)

    def search(self, user: int, query: Query, now: datetime) -> Found:
        model, index = self._text_model.if_soon(), self._index(user)
        with index.lock, self._db.read() as tx:  # in this order, an index only ever moves forward
            self._sync(index, tx)
            question = parse(
                query.text, _today(index, query, now), index.speakers, tells_nothing=query.tells_nothing
            )
            allowed = _allowed(index, query)
            if not allowed.any() or (not query.text.strip() and query.picture is None):
                return Found(_results(index, tx, _latest(index, allowed, query.top_k)), question)
            if model:
                _catch_up(index, tx, allowed & ~index["is_bare"], model)
            ranked = self._ranked(index, query, question, allowed, model, _microseconds(now))
            return Found(_results(index, tx, ranked[: query.top_k]), question)

    def _ranked(
        self, index: Index, query: Query, question: Question, allowed: Mask, model: TextModel | None, now: int
    ) -> list[ranker.Ranked]:
        keywords, has_words = Keywords(index, question.topic), bool(query.text.strip())
        has_pictures = bool((index["picture"][allowed] >= 0).any())
        imagine = self._imagination.if_soon() if has_pictures and has_words else None
        by_look = has_pictures and bool(imagine or query.picture is not None)
        readable, texts = allowed & ~index["is_bare"] if by_look else allowed, []
        count = query.top_k * (2 if index["media"].any() else 1)  # several may be of one picture
        if has_words and readable.any():
            found = signals.shortlist(index, question, keywords, model, readable, query.top_k)
            texts = ranker.rank(index, question, found, readable, now, count)
        if not by_look or question.is_small_talk:
            return pictures.merged(index, texts)
        margins = pictures.margins(index, imagine(question.gist) if imagine else None, query.picture)
        seen = pictures.rank(index, question, keywords, margins, allowed, texts, now, count)
        return pictures.merged(index, [*texts, *seen])

    def holding(self, bond: Bond, terms: Collection[str], least: float) -> list[int]:
        """Every entry that holds one of the terms, and at least this share of them."""
        index = self._index(bond.user)
        with index.lock, self._db.read() as tx:
            self._sync(index, tx)
            hits = index.postings.find(reading.numbered(terms))
            held = np.bincount(
                np.unique(hits.row * len(terms) + hits.term) // len(terms), minlength=len(index)
            )
            theirs = index["live"] & (index["avatar"] == index.avatars.get(bond.avatar_id, -1))
            return list(index["pk"][theirs & (held >= max(least * len(terms), 1))].tolist())

    def _index(self, user: int) -> Index:
        self._db.changes.poll()
        with self._lock:
            if user not in self._indexes:
                self._indexes[user] = Index(user)
            self._indexes.move_to_end(user)
            return self._indexes[user]

    def _sync(self, index: Index, tx: Tx) -> None:
        index.sync(tx)
        with self._lock:
            if self._indexes.get(index.user) is index and self._sizes.get(index.user) != index.size:
                self._sizes[index.user] = index.size
                excess = self.size - self._cap
                while excess > 0 and len(self._indexes) > 1:
                    excess -= self._sizes.pop(self._indexes.popitem(last=False)[0], 0)

    def _forget(self, topics: set[str]) -> None:
        with self._lock:
            for user in [int(t.removeprefix(users.FORGOT)) for t in topics if t.startswith(users.FORGOT)]:
                self._indexes.pop(user, None)
                self._sizes.pop(user, None)


def _today(index: Index, query: Query, now: datetime) -> date:
    if query.zone or not len(index):
        return now.astimezone(query.zone or now.tzinfo).date()
    return now.astimezone(timezone(timedelta(seconds=int(index["offset"][index["at"].argmax()])))).date()


def _microseconds(at: datetime) -> int:
    return (at - EPOCH) // MICROSECOND


def _latest(index: Index, allowed: Mask, count: int) -> list[ranker.Ranked]:
    """For filters alone: the newest first, and the moments of one file in their order."""
    rows = np.flatnonzero(allowed)
    rows = rows[np.lexsort((index["pk"][rows], -index["at"][rows]))[: 4 * count]]
    return pictures.merged(index, [ranker.Ranked(row, {}, relevant=True) for row in rows.tolist()])[:count]


def _allowed(index: Index, query: Query) -> Mask:
    allowed: Mask = index["live"] & index["shown"]
    if query.avatar_id is not None:
        allowed &= index["avatar"] == index.avatars.get(query.avatar_id, -1)
    if query.kinds:
        allowed &= np.array([kind in query.kinds for kind in KINDS])[index["kind"]]
    if query.since:
        allowed &= index["at"] >= _microseconds(query.since)
    if query.until:
        allowed &= index["at"] < _microseconds(query.until)
    if query.among is not None:
        allowed &= np.isin(index["pk"], list(query.among))
    allowed[[index.row_of[entry] for entry in query.without if entry in index.row_of]] = False
    return allowed


def _catch_up(index: Index, tx: Tx, allowed: Mask, model: TextModel) -> None:
    waiting = allowed & ~index["has_meaning"]
    rows = np.flatnonzero(waiting & (index["length"] <= SPOT_TERMS))[-READ_ON_THE_SPOT:]
    if len(rows):
        fresh = entries.afresh(tx, index["pk"][rows].tolist())
        index.learn(np.array([index.row_of[e.pk] for e in fresh]), [reading.read(e, model) for e in fresh])


def _results(index: Index, tx: Tx, ranked: list[ranker.Ranked]) -> list[Result]:
    """The text comes from the store and not from the index, so what was removed cannot be shown."""
    rows = [each.row for each in ranked]
    names = ("pk", "kind", "at", "offset", "avatar", "speaker", "outdated")
    columns = [index[name][rows].tolist() for name in names]
    contents, avatars, speakers = entries.contents(tx, columns[0]), list(index.avatars), list(index.speakers)
    return [
        Result(
            id=contents[pk].id,
            kind=KINDS[kind],
            text=contents[pk].text,
            score=each.score,
            at=localise(EPOCH + at * MICROSECOND, offset),
            avatar_id=avatars[avatar],
            role=speakers[speaker][0],
            relevant=each.relevant,
            outdated=outdated,
            explanation=each.parts,
            entry=pk,
            media_id=contents[pk].media_id,
            speaker=contents[pk].speaker,
            speaker_name=contents[pk].speaker_name,
            **{name: (contents[pk].details or {}).get(name) for name in _DETAILS},
        )
        for each, pk, kind, at, offset, avatar, speaker, outdated in zip(ranked, *columns, strict=True)
    ]
