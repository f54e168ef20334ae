"""The first stage of memory: reading a bond's new turns, in the background, and keeping the facts."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

from laoyou.domain.clock import Clock
from laoyou.domain.errors import ModelDown, ModelFailed
from laoyou.domain.memories import Tokens
from laoyou.domain.messages import Message, Stage
from laoyou.domain.people import Bond
from laoyou.language.script import essence
from laoyou.llm.protocol import LanguageModel
from laoyou.memory import backlog, extraction, facts, known
from laoyou.memory.batches import BATCH_TURNS, in_batches, whole_rounds
from laoyou.memory.grounding import Evidence
from laoyou.memory.keeping import Draft, keep
from laoyou.memory.salience import Salience
from laoyou.recall.search import Recall
from laoyou.store import jobs, memories, messages, progress, users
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
    def __init__(self, db: Database, salience: Salience, recall: Recall, every: int, clock: Clock) -> None:
        self._db, self._salience, self._recall, self._every, self._clock = db, salience, recall, every, clock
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
        found = list(map(Draft, facts.sifted(batch, self._salience)))
        with self._db.write() as tx:
            self._commit(tx, bond, batch, found, Stage.SIFTED)

    def _commit(
        self, tx: Tx, bond: Bond, batch: Sequence[Message], found: Sequence[Draft], stage: Stage
    ) -> bool:
        if not (batch and users.by_pk(tx, bond.user) and progress.unchanged(tx, batch)):
            return False
        was_sifted = {message.pk for message in batch if message.stage == Stage.SIFTED}
        cited = memories.citing(tx, was_sifted) if was_sifted else []
        verbatim = [m for m in cited if (m.kind, m.origin, m.pinned) == ("fact", "sifted", False)]
        memories.uncite(tx, bond.user, verbatim, was_sifted)
        keep(tx, bond, found)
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
            before, forgettings = messages.previous(tx, bond, batch[0]), users.forgettings(tx, bond.user)
        evidence = Evidence(batch, before, user.name)
        found, dropped = self._ask(bond, llm, batch, before, evidence)
        babbled = bool(dropped) and not found and all(map(evidence.is_invented, dropped))
        if dropped:  # it may have been a true fact, freely worded
            cited = {source.message for draft in found for source in draft.fact.sources}
            found += map(Draft, facts.sifted([m for m in batch if m.pk not in cited], self._salience))
        with self._db.write() as tx:
            if users.forgettings(tx, bond.user) != forgettings:  # the answer may hold what is now forgotten
                if users.by_pk(tx, bond.user):
                    jobs.ask_now(tx, bond, "leave", self._clock())
                return
            if not self._commit(tx, bond, batch, found, Stage.SIFTED if babbled else Stage.EXTRACTED):
                return
            if babbled:
                progress.count_failure(tx, batch)
                progress.record(tx, bond, extraction_error=_INVENTED)
            elif not progress.failed(tx, bond):
                progress.record(tx, bond, extraction_error=None)

    def _ask(
        self,
        bond: Bond,
        llm: LanguageModel,
        batch: Sequence[Message],
        before: Message | None,
        evidence: Evidence,
    ) -> tuple[list[Draft], list[str]]:
        """The model's facts that the batch supports, and the texts of those that it does not."""
        found: list[Draft] = []
        dropped: list[str] = []
        if not extraction.is_worth_asking(batch):
            return found, dropped
        shown = known.related(self._db, self._recall, bond, batch, self._clock())
        echoes = {essence(fact.text) for fact in shown}
        for request in extraction.requests(batch, before, shown):
            answer = llm.complete(request, as_json=True)
            self._spend(bond, answer.spent)
            for proposal in extraction.proposals(answer.text, batch, shown):
                if draft := facts.grounded(proposal, evidence, self._salience):
                    found.append(draft)
                elif essence(proposal.text) not in echoes:
                    dropped.append(proposal.text)
        return found, dropped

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
