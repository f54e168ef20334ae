"""Use cases of memory: refresh it, read it, clear it."""

from dataclasses import replace

from laoyou.app.rooms import Rooms
from laoyou.app.worker import FIRST_RETRY
from laoyou.domain.errors import ModelFailed
from laoyou.domain.limits import check_count
from laoyou.domain.memories import Backlog, Kind, Memory, Status
from laoyou.domain.messages import Page
from laoyou.domain.people import DEFAULT_AVATAR, Bond
from laoyou.memory import backlog, block, refresh
from laoyou.store import jobs, memories, messages, progress, users
from laoyou.store.cache import Cache
from laoyou.store.jobs import Job

CACHED_BLOCKS = 10_000


class Memories:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms
        self._blocks: Cache[tuple[str, str], str] = Cache(rooms.db.changes, CACHED_BLOCKS)

    def cached_context(self, user_id: str, avatar_id: str = DEFAULT_AVATAR) -> str | None:
        """The block if it is in the cache. This never blocks, so an event loop may call it."""
        return self._blocks.peek((user_id, avatar_id))

    def context(self, user_id: str, avatar_id: str = DEFAULT_AVATAR) -> str:
        """The numbered block of facts to put before a model. It is empty until there are any."""

        def load() -> tuple[str, str] | None:
            bond = self._rooms.bond(user_id, avatar_id)
            if bond is None:
                return None
            return users.topic(bond.user), block.render(self._facts(bond), self._rooms.settings.block_tokens)

        return self._blocks.get((user_id, avatar_id), load) or ""

    def _facts(self, bond: Bond) -> list[Memory]:
        with self._rooms.db.read() as tx:
            return memories.facts(tx, bond)

    def extract(self, user_id: str, avatar_id: str = DEFAULT_AVATAR) -> list[str]:
        """Read the new turns now, and give all current facts. If the model fails, the turns stay due."""
        rooms = self._rooms
        bond = rooms.bond(user_id, avatar_id)
        if bond is None:
            return []
        try:
            self._refresh(bond, refresh.ASKED)
        except ModelFailed:
            with rooms.db.write() as tx:
                if users.by_pk(tx, bond.user):
                    jobs.ask_after_failure(tx, bond, "leave", rooms.clock() + FIRST_RETRY)
            raise
        with rooms.db.write() as tx:
            jobs.stop_backing_off(tx, rooms.clock(), bond.user)
        return [fact.text for fact in self._facts(bond)]

    def perform(self, job: Job) -> None:
        self._refresh(job.bond, refresh.ROUND if job.kind == "refresh" else refresh.LEAVING)

    def _refresh(self, bond: Bond, reach: refresh.Reach) -> None:
        self._rooms.refresher.run(bond, self._rooms.llm, reach)
        with self._rooms.db.read() as tx:
            user = users.by_pk(tx, bond.user)
        if user:  # so that the next message finds the new block ready
            self.context(user.user_id, bond.avatar_id)

    def status(self, user_id: str, avatar_id: str = DEFAULT_AVATAR) -> Status:
        rooms = self._rooms
        bond = rooms.bond(user_id, avatar_id)
        if bond is None:
            return Status(refresh_turns=rooms.settings.refresh_turns)
        with rooms.db.read() as tx:
            return replace(
                progress.status(tx, bond),
                cached=self.cached_context(user_id, avatar_id) is not None,
                fragment_count=memories.count_facts(tx, bond),
                refresh_turns=rooms.settings.refresh_turns,
                pending_jobs=jobs.pending(tx, bond.user, rooms.clock()),
            )

    def clear(self, user_id: str, avatar_id: str | None = None, *, history: bool = False) -> None:
        """Forget all that was said so far. The person can still read it, unless `history` deletes it too."""
        user = self._rooms.find(user_id, avatar_id)
        if user is None:
            return
        with self._rooms.db.erase() if history else self._rooms.db.write() as tx:
            memories.remove_all(tx, user.pk, avatar_id)
            users.note_forgetting(tx, user.pk)
            progress.clear_errors(tx, user.pk, avatar_id)
            (messages.remove_all if history else messages.conceal_all)(tx, user.pk, avatar_id)

    def backlog(self) -> Backlog:
        """The turns, of all people, that wait for the operator to accept their cost."""
        with self._rooms.db.read() as tx:
            return backlog.estimate(tx)

    def accept_backlog(self, through: int) -> None:
        """Let the turns of an estimate go to the language model. `through` is the estimate's."""
        with self._rooms.db.write() as tx:
            backlog.accept(tx, through, self._rooms.clock())

    def list(
        self,
        user_id: str,
        avatar_id: str | None = None,
        kind: Kind | None = None,
        limit: int = 50,
        cursor: str | None = None,
    ) -> Page[Memory]:
        """Facts and summaries with their sources, newest first."""
        check_count("limit", limit)
        user = self._rooms.find(user_id, avatar_id)
        if user is None:
            return Page([], None)
        with self._rooms.db.read() as tx:
            return memories.page(tx, user.pk, avatar_id, kind, limit, cursor)
