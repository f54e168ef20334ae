"""What a model is told of a person: the cached block, and what a query brings to mind."""

from collections.abc import Collection
from datetime import tzinfo

from laoyou.app.rooms import Rooms
from laoyou.domain.limits import check_text
from laoyou.domain.people import Bond
from laoyou.language.terms import tokens_in
from laoyou.memory import block, recalled
from laoyou.memory.block import Block
from laoyou.memory.salience import Worth
from laoyou.recall.question import asks
from laoyou.recall.search import Found, Query
from laoyou.store import entries, memories, users
from laoyou.store.cache import Cache

CACHED_BLOCKS = 10_000
SMALL_TALK_TOKENS = 20


class Contexts:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms
        self._blocks: Cache[tuple[str, str], Block] = Cache(rooms.db.changes, CACHED_BLOCKS)

    def cached(self, user_id: str, avatar_id: str) -> str | None:
        cached = self._blocks.peek((user_id, avatar_id))
        return cached.text if cached else None

    def whole(self, user_id: str, avatar_id: str, query: str | None) -> str:
        if not (query and query.strip()):
            return self.block(user_id, avatar_id).text
        rooms = self._rooms
        bond = rooms.bond(user_id, avatar_id)
        if bond is None:
            return ""
        standing = self.block(user_id, avatar_id)
        found = self.bring_to_mind(bond, check_text("query", query), standing)
        more = recalled.render(found, standing, rooms.settings.block_tokens)
        if more.results:
            with rooms.db.write() as tx:
                entries.count_use(tx, bond.user, [result.entry for result in more.results], rooms.clock())
        return "\n".join(filter(None, [standing.text, more.text]))

    def block(self, user_id: str, avatar_id: str) -> Block:
        def load() -> tuple[str, Block] | None:
            bond, budget = self._rooms.bond(user_id, avatar_id), self._rooms.settings.block_tokens
            if bond is None:
                return None
            with self._rooms.db.read() as tx:
                facts = memories.foremost(tx, bond, budget // 4)  # more than can fit
            return users.topic(bond.user), block.render(facts, budget)

        return self._blocks.get((user_id, avatar_id), load) or Block()

    def bring_to_mind(
        self,
        bond: Bond,
        text: str,
        standing: Block,
        recent: Collection[int] = (),
        zone: tzinfo | None = None,
        links: Collection[int] = (),
    ) -> Found:
        """Leaves out the facts of the block, the `recent` messages, and the `links` of their files."""
        without = [*links, *(entries.of_memory(bond.user, pk) for pk in standing.facts)]
        without += [entries.of_message(bond.user, pk) for pk in recent]
        is_chatter = (
            tokens_in(text) <= SMALL_TALK_TOKENS
            and not asks(text)
            and self._rooms.salience.judge([text], wait=False) == [Worth.CHATTER]
        )
        query = Query(text, recalled.CANDIDATES, bond.avatar_id, None, zone, without, is_chatter)
        return self._rooms.recall.search(bond.user, query, self._rooms.clock())
