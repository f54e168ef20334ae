"""The first stage of memory: reading a bond's new turns, in the background, and keeping the facts."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

from laoyou.domain.clock import Clock
from laoyou.domain.errors import ModelDown, ModelFailed
from laoyou.domain.memories import Memory, Tokens
from laoyou.domain.messages import Message, Stage
from laoyou.domain.people import Bond
from laoyou.llm.protocol import LanguageModel
from laoyou.memory import backlog, extraction, facts
from laoyou.memory.batches import BATCH_TURNS, in_batches, whole_rounds
from laoyou.memory.grounding import Evidence
from laoyou.memory.salience import Salience
from laoyou.store import memories, messages, progress, users
from laoyou.store.database import Database, Tx

SIFT_TURNS = 100
PATIENCE = 3
"""Failures after which a message is sifted while it waits, and bad batches in a row that end a refresh."""
_INVENTED = (
    "The language model wrote only facts that nobody said, so the notable sentences were kept as they stand. "
    "If it keeps on, use a stronger one."
)


@dataclass(frozen=True, slots=True)
class Reach:
    """How much of what is waiting a refresh takes on."""

    whole_rounds: bool
    most_failures: float


ROUND = Reach(whole_rounds=True, most_failures=PATIENCE - 1)
LEAVING = Reach(whole_rounds=False, most_failures=8)
ASKED = Reach(whole_rounds=False, most_failures=float("inf"))


class Refresher:
    def __init__(self, db: Database, salience: Salience, every: int, clock: Clock) -> None:
        self._db, self._salience, self._every, self._clock = db, salience, every, clock
        self._locks: WeakValueDictionary[Bond, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    def run(self, bond: Bond, llm: LanguageModel | None, reach: Reach) -> None:
        """Each batch commits with its facts, so a crash or a failure leaves the rest still due."""
        with self._guard:
            lock = self._locks.setdefault(bond, threading.Lock())
        with lock:
            if llm:
                backlog.release_if_small(self._db, self._clock())
            with self._db.read() as tx:
                waiting = progress.unread(tx, bond)
            due = whole_rounds(waiting, self._every) if reach.whole_rounds else waiting
            to_sift = [m for m in due if m.stage == Stage.NEW and (m.held or not llm)]
            for pks in in_batches(to_sift, SIFT_TURNS):
                self._sift(bond, self._read(pks))
            if llm:
                to_ask = [m for m in due if not m.held and m.failures <= reach.most_failures]
                self._extract_all(bond, llm, list(in_batches(to_ask, max(BATCH_TURNS, self._every))))

    def _read(self, pks: Sequence[int]) -> list[Message]:
        with self._db.read() as tx:
            return [message for message in messages.by_pks(tx, pks) if message.stage != Stage.EXTRACTED]

    def _sift(self, bond: Bond, batch: Sequence[Message]) -> None:
        found = facts.sifted(batch, self._salience)
        with self._db.write() as tx:
            self._commit(tx, bond, batch, found, Stage.SIFTED)

    def _commit(
        self, tx: Tx, bond: Bond, batch: Sequence[Message], found: Sequence[Memory], stage: Stage
    ) -> bool:
        if not batch or not progress.unchanged(tx, batch):
            return False
        memories.remove_sifted(tx, bond.user, [message.pk for message in batch])
        facts.keep(tx, bond, found)
        progress.advance(tx, batch, stage)
        progress.record(tx, bond, last_updated=self._clock())
        return True

    def _extract_all(self, bond: Bond, llm: LanguageModel, batches: Sequence[Sequence[int]]) -> None:
        failure, in_a_row = None, 0
        for pks in batches:
            batch = self._read(pks)
            try:
                self._extract(bond, llm, batch)
                in_a_row = 0
            except ModelFailed as error:
                failure, in_a_row = error, in_a_row + 1
                self._note_failure(bond, batch, error)
                if isinstance(error, ModelDown) or in_a_row == PATIENCE:
                    break
        if failure:
            raise failure

    def _extract(self, bond: Bond, llm: LanguageModel, batch: Sequence[Message]) -> None:
        with self._db.read() as tx:
            user = users.by_pk(tx, bond.user)
            if not user or not batch:
                return
            before = messages.previous(tx, bond, batch[0])
        proposals: list[extraction.Proposal] = []
        if extraction.is_worth_asking(batch):
            for request in extraction.requests(batch, before):
                answer = llm.complete(request, as_json=True)
                self._spend(bond, answer.spent)
                proposals += extraction.proposals(answer.text, batch)
        evidence = Evidence(batch, before, user.name)
        found = facts.grounded(proposals, batch, evidence, self._salience)
        babbled = bool(proposals) and not found and all(evidence.is_invented(p.text) for p in proposals)
        if len(found) < len(proposals):  # what was dropped may have been a true fact, freely worded
            cited = {source.message for fact in found for source in fact.sources}
            found += facts.sifted([message for message in batch if message.pk not in cited], self._salience)
        with self._db.write() as tx:
            if not self._commit(tx, bond, batch, found, Stage.SIFTED if babbled else Stage.EXTRACTED):
                return
            if babbled:
                progress.count_failure(tx, batch)
                progress.record(tx, bond, extraction_error=_INVENTED)
            elif not progress.any_failed(tx, bond):
                progress.record(tx, bond, extraction_error=None)

    def _spend(self, bond: Bond, spent: Tokens) -> None:
        with self._db.write() as tx:
            progress.record(tx, bond, spent)

    def _note_failure(self, bond: Bond, batch: Sequence[Message], error: ModelFailed) -> None:
        blames_batch = not isinstance(error, ModelDown)
        with self._db.write() as tx:
            if not progress.unchanged(tx, batch):
                return
            progress.record(tx, bond, error.spent, extraction_error=str(error))
            if blames_batch:
                progress.count_failure(tx, batch)
        if blames_batch and batch[0].failures + 1 == PATIENCE:
            self._sift(bond, self._read([message.pk for message in batch]))
