"""Moving in: chat logs, other systems' memories, and our export. A file goes in whole, or not at all."""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from laoyou.app import history, restoring
from laoyou.app.intake import Intake
from laoyou.app.rooms import Rooms
from laoyou.domain.limits import MESSAGES_AT_ONCE, check_label
from laoyou.domain.messages import NewMessage
from laoyou.domain.people import Bond
from laoyou.imports import archives, rows
from laoyou.memory import wishes
from laoyou.memory.forgetting import Forgetting
from laoyou.memory.salience import Worth
from laoyou.memory.wishes import Wish
from laoyou.recall import indexing
from laoyou.store import messages, users
from laoyou.store.database import Tx


@dataclass(slots=True)
class Imported:
    """What was new. `known` rows had been imported before."""

    user_ids: list[str] = field(default_factory=list)
    messages: int = 0
    facts: int = 0
    files: int = 0
    known: int = 0
    ignored_columns: list[str] = field(default_factory=list)


class Imports:
    def __init__(self, rooms: Rooms, intake: Intake) -> None:
        self._rooms, self._intake = rooms, intake

    def run(
        self,
        path: str | Path,
        user_id: str | None = None,
        *,
        progress: Callable[[int], None] = lambda _: None,
        **hints: Any,
    ) -> Imported:
        """The keywords are those of `Hints`. `progress` hears how many more entries can be searched."""
        rooms, path, given = self._rooms, Path(path), rows.Hints(user_id, **hints)
        for name in ("user_id", "avatar_id"):
            if (label := getattr(given, name)) is not None:
                check_label(name, label)
        wished: list[_Wished] = []
        if zipfile.is_zipfile(path) or path.suffix.lower() == ".zip":
            with archives.opened(path) as archive:
                user_id = user_id or archive.user_id
                done = Imported([user_id], *restoring.restore(rooms, self._intake, archive, user_id))
        else:
            done = self._take(rows.read(path, given), wished)
        for user in filter(None, map(rooms.find, done.user_ids)):
            while count := indexing.read_some(rooms.db, user.pk, None, rooms.clock()):
                progress(count)
        for bond, message_id, wish in wished:  # only now can the index find what earlier batches said of it
            with rooms.db.write() as tx:
                if said := messages.by_id(tx, bond.user, message_id):
                    Forgetting(tx, rooms.recall, bond).grant(wish, said)
        return done

    def _take(self, reading: rows.Reading, wished: list["_Wished"]) -> Imported:
        rooms = self._rooms
        done = Imported(
            list(dict.fromkeys(user_id for user_id, _ in reading.rows)),
            ignored_columns=sorted(reading.ignored),
        )
        texts = list({row.content for each in reading.rows.values() for row in each if row.role == "given"})
        worths: dict[str, Worth] = dict(zip(texts, rooms.salience.judge(texts), strict=True)) if texts else {}
        with rooms.db.write() as tx:
            for (user_id, avatar_id), theirs in reading.rows.items():
                bond = Bond(users.ensure(tx, user_id, rooms.clock()).pk, avatar_id)
                done.known += len(theirs)
                for new in _fresh(tx, bond, theirs):
                    said, facts = (
                        [row for row in new if (row.role == "given") == wanted] for wanted in (False, True)
                    )
                    if said:
                        history.write(rooms, tx, bond, said, imported=True)
                        wished += _wishes(bond, said) if len(theirs) > MESSAGES_AT_ONCE else ()
                    if facts:
                        history.give(rooms, tx, bond, facts, [worths[fact.content] for fact in facts])
                    done.messages, done.facts = done.messages + len(said), done.facts + len(facts)
        done.known -= done.messages + done.facts
        return done


_Wished = tuple[Bond, str, Wish]


def _wishes(bond: Bond, said: Sequence[NewMessage]) -> Iterator[_Wished]:
    """Those that name what is to be forgotten."""
    for row in said:
        if row.role == "user" and (wish := wishes.find(row.content)) and wish.about:
            yield bond, row.id or "", wish


def _fresh(tx: Tx, bond: Bond, theirs: Sequence[NewMessage]) -> Iterator[list[NewMessage]]:
    """In batches, oldest first, also where the file has the newest at its top."""
    times = [row.at.timestamp() for row in theirs if row.at]
    if len(times) == len(theirs) > 0:
        theirs = sorted(
            theirs[:: -1 if times[0] > times[-1] else 1], key=lambda row: row.at.timestamp() if row.at else 0
        )
    for start in range(0, len(theirs), MESSAGES_AT_ONCE):
        batch = theirs[start : start + MESSAGES_AT_ONCE]
        taken = messages.taken(tx, bond.user, [row.id or "" for row in batch])
        yield [row for row in batch if row.id not in taken]
