"""The stored facts that the model is shown with new turns. However many there are, these keep to a budget."""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain, zip_longest

from laoyou.domain.memories import Memory
from laoyou.domain.messages import Message
from laoyou.domain.people import Bond
from laoyou.language.terms import tokens_in
from laoyou.recall.search import Query, Recall
from laoyou.store import entries, memories, progress
from laoyou.store.database import Database

TOKENS = 300
EACH_TURN = 6


def related(
    db: Database, recall: Recall, bond: Bond, batch: Sequence[Message], now: datetime
) -> list[Memory]:
    """The best match of every turn, then the second best, and so on."""
    searches = [
        recall.search(bond.user, Query(message.text, EACH_TURN, bond.avatar_id, ["fact"]), now).results
        for message in batch
        if message.role == "user"
    ]
    found = [result for result in chain.from_iterable(zip_longest(*searches)) if result]
    pks = dict.fromkeys(entries.source_of(r.entry) for r in sorted(found, key=lambda r: not r.relevant))
    with db.read() as tx:
        facts = {fact.pk: fact for fact in memories.by_pks(tx, pks)}
        # A sentence that the provider refuses would make it refuse every request that showed it.
        refused = progress.failed(tx, bond)
    unfit, room, chosen = refused | {message.pk for message in batch}, TOKENS, []
    for fact in (facts[pk] for pk in pks if pk in facts):
        cost = tokens_in(fact.text) + 3
        if cost <= room and not fact.until and unfit.isdisjoint(s.message for s in fact.sources):
            chosen.append(fact)
            room -= cost
    return chosen
