"""One conversation in a few sentences."""

import json
from collections.abc import Iterator, Sequence
from uuid import uuid4

from laoyou.domain.memories import Memory, Origin, Source
from laoyou.domain.messages import Message
from laoyou.domain.people import Bond
from laoyou.language.terms import clip, tokens_in
from laoyou.llm.protocol import Completion, LanguageModel, Line
from laoyou.memory.prompts import phrase, prompt
from laoyou.memory.transcript import language_spoken, portions
from laoyou.store import entries, memories, messages
from laoyou.store.database import Database, Tx

SUMMARY_TOKENS = 400
LEAST_FACTS = 3


def drafts(said: Sequence[Message], llm: LanguageModel) -> Iterator[Completion]:
    """A long conversation is read in portions, and each draft takes in the one before. The last is whole."""
    earlier: dict[str, str] = {}
    for portion in portions([message.text for message in said]):
        material = {**earlier, "messages": [{said[index].role: text} for index, text in portion]}
        instructions = Line("system", prompt("summary", language_spoken(said)))
        draft = llm.complete([instructions, Line("user", json.dumps(material, ensure_ascii=False))])
        earlier = {"earlier": clip(draft.text, SUMMARY_TOKENS)}
        yield draft


def plain(said: Sequence[Message], facts: Sequence[Memory]) -> str:
    """The weightiest of a conversation's facts, in the order in which they were said."""
    notable = list({fact.text: fact for fact in facts}.values())
    room, chosen = SUMMARY_TOKENS, set()
    for fact in sorted(notable, key=lambda fact: -fact.importance):
        room -= tokens_in(fact.text)
        if room >= 0:
            chosen.add(fact.id)
    lines = [fact.text for fact in notable if fact.id in chosen]
    return "\n".join(lines) or phrase("nothing_notable", language_spoken(said))


def keep(tx: Tx, bond: Bond, text: str, origin: Origin, said: Sequence[Message]) -> None:
    """Store it in place of the conversation's earlier summary, unless what it rests on has been cleared."""
    last = said[-1]
    still = {message.pk: message.text for message in messages.conversation(tx, bond, last.conversation_id)}
    if any(still.get(message.pk) != message.text for message in said):
        return
    if earlier := memories.summary_of(tx, bond, last.conversation_id):
        memories.remove(tx, bond.user, [earlier])
    sources = tuple(Source.of(message) for message in said)
    summary = Memory(
        uuid4().hex,
        "summary",
        bond.avatar_id,
        text,
        last.at,
        origin,
        conversation_id=last.conversation_id,
        sources=sources,
    )
    pk = memories.add(tx, bond.user, summary)
    entries.review(tx, bond.user, [pk])


def keep_missing(db: Database, bond: Bond) -> None:
    """Once a person has left, sum up each conversation that told enough. This calls no model."""
    with db.read() as tx:
        waiting = memories.unsummarised(tx, bond, LEAST_FACTS)
    for conversation_id in waiting:
        with db.write() as tx:
            said = messages.conversation(tx, bond, conversation_id)
            earlier = memories.summary_of(tx, bond, conversation_id)
            if said and not (earlier and earlier.origin != "sifted" and len(earlier.sources) == len(said)):
                keep(tx, bond, plain(said, memories.told_in(tx, bond, conversation_id)), "sifted", said)
