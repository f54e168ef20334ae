"""Whose the history is that a device's front end sends. It keeps one conversation, whoever sits down."""

import threading
from collections import deque
from collections.abc import Sequence

from cachetools import LRUCache

from laoyou.history.requests import SYSTEM, Item, in_turns, is_reply, words_of
from laoyou.history.resending import pairs_in
from laoyou.language.script import essence
from laoyou.store import settings
from laoyou.store.database import Database

MOST_TENURES, MOST_TURNS = 2_000, 200
SEAM_EVERY = 25
_SEVERAL = "several"


def _heading(turn: Sequence[Item]) -> int:
    return hash(essence(words_of(turn[0])) if turn and turn[0]["role"] == "user" else "")


class Tenure:
    """The turns of one person at one device, as hashes that mean nothing outside this process."""

    def __init__(self) -> None:
        self._turns: deque[tuple[int, frozenset[int]]] = deque(maxlen=MOST_TURNS)

    def note(self, items: Sequence[Item], reply: str) -> None:
        self._turns.append((_heading(in_turns(items)[-1]), pairs_in(reply) if reply else frozenset()))

    def own(self, items: Sequence[Item], stranger: Item) -> list[Item]:
        """Only what is known to be theirs, and what they now say. What nobody can place is left out too."""
        known, turns, kept = list(self._turns), in_turns(items), []

        def is_theirs(reply: Item, heading: int | None) -> bool:
            """It may have lost something, but gained no more than the seams where it did."""
            pairs = pairs_in(words_of(reply))
            seams = len(pairs) // SEAM_EVERY
            return any(heading in (None, said) and len(pairs - ours) <= seams for said, ours in known)

        for turn in turns:
            heading, replies = _heading(turn), list(filter(is_reply, turn))
            has_calls = any(item["role"] not in ("user", *SYSTEM) and not is_reply(item) for item in turn)
            if replies:
                is_own = any(is_theirs(reply, heading) for reply in replies)
            elif turn is turns[-1]:
                is_own = not has_calls or bool(known and known[-1][0] == heading)
            else:
                is_own = not has_calls and any(heading == said for said, _ in known)
            kept += [
                item
                for item in turn
                if (item["role"] in SYSTEM and (turn is turns[0] or turn is turns[-1] or is_own))
                or (is_theirs(item, None) if is_reply(item) else is_own)
            ]
        return kept if any(item["role"] == "user" for item in kept) else [*kept, stranger]


class Tenures:
    def __init__(self, db: Database) -> None:
        self._db, self._lock = db, threading.Lock()
        self._tenures: LRUCache[tuple[str, str], Tenure] = LRUCache(MOST_TENURES)
        self._only: dict[str, str] = {}

    def of(self, device_id: str, who: str) -> Tenure:
        with self._lock:
            return self._tenures.setdefault((device_id, who), Tenure())

    def is_shared(self, device_id: str, who: str) -> bool:
        """Whether anyone else has ever talked through it. A restart of laoyou is none of the front end."""
        if self._only.get(device_id) not in (who, _SEVERAL):
            with self._db.write() as tx:
                only = who if settings.get(tx, name := f"talked_at:{device_id}") in (None, who) else _SEVERAL
                settings.put(tx, name, only)
                self._only[device_id] = only
        return self._only[device_id] != who
