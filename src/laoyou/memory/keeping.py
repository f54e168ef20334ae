"""Storing a fact among those already there: as a repeat, a successor, or something new."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from laoyou.domain.memories import Ending, Memory
from laoyou.domain.people import Bond
from laoyou.language.script import essence
from laoyou.memory import topics
from laoyou.memory.revision import Effect
from laoyou.store import memories
from laoyou.store.database import Tx


@dataclass(frozen=True, slots=True)
class Draft:
    fact: Memory
    effects: tuple[tuple[int, Effect], ...] = ()
    """On stored facts, by their pks."""


def digest(text: str) -> int:
    return int.from_bytes(hashlib.sha256(essence(text).encode()).digest()[:8], signed=True)


def keep(tx: Tx, bond: Bond, drafts: Sequence[Draft]) -> None:
    for draft in sorted(drafts, key=lambda draft: (draft.fact.at, draft.fact.sources[-1].message)):
        _keep(tx, bond, draft.fact, dict(draft.effects))


def _keep(tx: Tx, bond: Bond, fact: Memory, effects: dict[int, Effect]) -> None:
    olds = [old for old in memories.by_pks(tx, effects) if not old.until] if effects else []
    topic = None if fact.is_from_a_file else topics.of(fact.text, fact.at.date())
    if topic:
        for other in memories.on_topic(tx, bond, topic.name):
            theirs = topics.of(other.text, other.at.date())
            earlier, later = (theirs, topic) if other.at <= fact.at else (topic, theirs)
            if earlier and later and later.outdates(earlier) and not (other.until and other.at <= fact.at):
                olds += [] if other.pk in effects else [other]
                effects[other.pk] = "superseded"
    same = memories.twin(tx, bond, digest(fact.text))
    same = same or next((old for old in olds if effects[old.pk] == "confirmed"), None)
    if same:
        memories.cite(tx, same.pk, fact.sources)
    pk = (
        same.pk
        if same
        else memories.add(tx, bond.user, fact, digest(fact.text), topic.name if topic else None)
    )
    stored = replace(same or fact, pk=pk, at=fact.at)
    for old in sorted(olds, key=lambda old: old.at, reverse=True):
        effect = effects[old.pk]
        if old.pk == pk or effect == "confirmed":
            continue
        if old.at <= fact.at:
            _end(tx, bond, old, stored, effect)
        elif effect == "superseded" and not same:  # an import: what was said later wins, whenever it arrived
            _end(tx, bond, stored, old, effect)


def _end(tx: Tx, bond: Bond, old: Memory, new: Memory, ending: Ending) -> None:
    memories.amend(tx, bond.user, [old.pk], until=new.at, ending=ending, replaced_by=new.pk)
    inherited: dict[str, object] = {"pinned": True} if old.pinned else {}
    if ending == "refined":
        inherited["importance"] = max(old.importance, new.importance)
        if new.open and not new.due_at:
            inherited |= {"due_at": old.due_at, "asked": old.asked}
    if inherited:
        memories.amend(tx, bond.user, [new.pk], **inherited)
