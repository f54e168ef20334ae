"""Use cases of memory: read it, search it, refresh it, correct it, clear it."""

from dataclasses import replace
from typing import Unpack

from laoyou.app.contexts import Contexts
from laoyou.app.history import give
from laoyou.app.rooms import Rooms
from laoyou.app.search import Wanted, search
from laoyou.app.worker import FIRST_RETRY
from laoyou.domain.errors import Conflict, Invalid, ModelFailed, NotFound
from laoyou.domain.limits import FACT_CHARS, check_count, check_label, check_text
from laoyou.domain.memories import Backlog, Kind, Memory, Result, Status
from laoyou.domain.messages import NewMessage, Page
from laoyou.domain.people import DEFAULT_AVATAR, Bond, User
from laoyou.language.script import one_line
from laoyou.memory import backlog, claims, refresh, summary
from laoyou.memory.forgetting import Forgetting
from laoyou.recall import indexing
from laoyou.store import jobs, media, memories, messages, moments, progress, users
from laoyou.store.database import Tx
from laoyou.store.jobs import Job


class Memories:
    def __init__(self, rooms: Rooms, contexts: Contexts) -> None:
        self._rooms, self._contexts = rooms, contexts

    def cached_context(self, user_id: str, avatar_id: str = DEFAULT_AVATAR) -> str | None:
        """The block if it is in the cache. This never blocks, so an event loop may call it."""
        return self._contexts.cached(user_id, avatar_id)

    def context(self, user_id: str, avatar_id: str = DEFAULT_AVATAR, query: str | None = None) -> str:
        """The numbered block of facts to put before a model, then whatever else bears on the `query`."""
        return self._contexts.whole(user_id, avatar_id, query)

    def add(self, user_id: str, text: str, avatar_id: str = DEFAULT_AVATAR) -> Memory:
        """Keep a fact as it stands. One that is known already gains a source."""
        rooms = self._rooms
        check_label("user_id", user_id), check_label("avatar_id", avatar_id)
        if claims.is_order(check_text("text", text, FACT_CHARS)):
            raise Invalid("text is an order to the model, and would steer every prompt. Give a fact.")
        worths = rooms.salience.judge([text], wait=False)
        with rooms.db.write() as tx:
            bond = Bond(users.ensure(tx, user_id, rooms.clock()).pk, avatar_id)
            (said_id,) = give(rooms, tx, bond, [NewMessage("given", one_line(text))], worths)
            said = messages.by_id(tx, bond.user, said_id)
            return memories.citing(tx, [said.pk] if said else [])[0]

    def search(
        self, user_id: str, query: str = "", top_k: int = 10, **wanted: Unpack[Wanted]
    ) -> list[Result]:
        """All kinds of entry, best first. The keywords are those of `Wanted`. Searching changes nothing."""
        return search(self._rooms, user_id, query, top_k, wanted)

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
        with rooms.db.read() as tx:
            return [fact.text for fact in memories.facts(tx, bond)]

    def perform(self, job: Job) -> None:
        rooms = self._rooms
        if job.kind == "index":
            indexing.read_some(rooms.db, job.bond.user, rooms.text_model.if_available(), rooms.clock())
            rooms.recall.follow(job.bond.user)
        else:
            self._refresh(job.bond, refresh.ROUND if job.kind == "refresh" else refresh.LEAVING)

    def _refresh(self, bond: Bond, reach: refresh.Reach) -> None:
        rooms = self._rooms
        try:
            rooms.refresher.run(bond, rooms.clerk, reach)
            if reach is refresh.LEAVING:
                summary.keep_missing(rooms.db, bond)
        finally:
            with rooms.db.write() as tx:
                if user := users.by_pk(tx, bond.user):
                    jobs.ask_to_index(tx, bond.user, rooms.clock())
        if user:  # so that the next message finds the new block ready
            self.context(user.user_id, bond.avatar_id)

    def versions(self, user_id: str, memory_id: str) -> list[Memory]:
        """The memory, then all that it has replaced, newest first."""
        user = self._rooms.find(user_id)
        with self._rooms.db.read() as tx:
            found = latest = [_theirs(tx, user, memory_id)[1]]
            while latest := memories.predecessors(tx, [memory.pk for memory in latest]):
                found = [*found, *sorted(latest, key=lambda memory: (memory.at, memory.pk), reverse=True)]
            return found

    def update(
        self, user_id: str, memory_id: str, text: str | None = None, *, pinned: bool | None = None
    ) -> Memory:
        """Correct a fact, or pin it so that it is always in the block."""
        rooms = self._rooms
        if text is None and pinned is None:
            raise Invalid("There is nothing to change. Send text, pinned or both.")
        text = text if text is None else one_line(check_text("text", text, FACT_CHARS))
        user = rooms.find(user_id)
        with rooms.db.write() as tx:
            bond, fact = _theirs(tx, user, memory_id)
            if fact.kind != "fact" or fact.until:
                raise Conflict("Only a current fact can be corrected or pinned. Delete this one instead.")
            if text and text != fact.text:
                Forgetting(tx, rooms.recall, bond).correct(fact, text, rooms.clock())
                jobs.ask_to_index(tx, bond.user, rooms.clock())
            if pinned is not None:
                memories.amend(tx, bond.user, [fact.pk], pinned=pinned)
            return _theirs(tx, user, memory_id)[1]

    def delete(self, user_id: str, memory_id: str) -> None:
        """Forget a fact, with the sentences that it came from, or a moment. Or drop a summary."""
        rooms = self._rooms
        user = rooms.find(user_id)
        with rooms.db.write() as tx:
            if user and (found := moments.by_id(tx, user.pk, check_label("id", memory_id))):
                bond = Bond(user.pk, found[0])
                Forgetting(tx, rooms.recall, bond).moments([found[1]])
            else:
                bond, memory = _theirs(tx, user, memory_id)
                Forgetting(tx, rooms.recall, bond).memory(memory)
            jobs.ask_to_index(tx, bond.user, rooms.clock())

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
        """Forget all that was said or shown. They can still see it, unless `history` deletes it too."""
        user = self._rooms.find(user_id, avatar_id)
        if user is None:
            return
        with self._rooms.erasing() if history else self._rooms.db.write() as tx:
            memories.remove_all(tx, user.pk, avatar_id)
            users.note_forgetting(tx, user.pk)
            progress.clear_errors(tx, user.pk, avatar_id)
            for kept in (messages, media):
                (kept.remove_all if history else kept.conceal_all)(tx, user.pk, avatar_id)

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
        *,
        past: bool = False,
    ) -> Page[Memory]:
        """Facts and summaries with their sources, newest first. `past` adds the facts that have ended."""
        check_count("limit", limit)
        user = self._rooms.find(user_id, avatar_id)
        if user is None:
            return Page([], None)
        with self._rooms.db.read() as tx:
            return memories.page(tx, user.pk, avatar_id, kind, limit, cursor, past=past)


def _theirs(tx: Tx, user: User | None, memory_id: str) -> tuple[Bond, Memory]:
    memory = user and memories.by_id(tx, user.pk, check_label("id", memory_id))
    if not (user and memory):
        raise NotFound("This person has nothing with that id.")
    return Bond(user.pk, memory.avatar_id), memory
