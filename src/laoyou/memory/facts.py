"""Facts as they are made, from a model's proposals or from the sentences themselves, and stored."""

import hashlib
from collections.abc import Sequence
from uuid import uuid4

from laoyou.domain.memories import Memory, Origin, Source
from laoyou.domain.messages import Message
from laoyou.domain.people import Bond
from laoyou.language.script import essence, language_of, one_line
from laoyou.memory import claims
from laoyou.memory.extraction import Proposal
from laoyou.memory.grounding import Evidence
from laoyou.memory.prompts import phrase
from laoyou.memory.salience import Salience, Worth
from laoyou.store import memories
from laoyou.store.database import Tx


def sifted(batch: Sequence[Message], salience: Salience) -> list[Memory]:
    """The sentences that matter, word for word: the person's news, and the avatar's promises."""
    said = [
        (message, sentence)
        for message in batch
        for sentence in claims.assertions(message.text)
        if essence(sentence) and (message.role == "user" or claims.is_promise(sentence))
    ]
    facts = []
    for (message, sentence), worth in zip(said, salience.judge([s for _, s in said]), strict=True):
        if worth is Worth.OPEN or (message.role == "user" and worth is not Worth.CHATTER):
            text = phrase(f"{message.role}_said", language_of([sentence]), quote=one_line(sentence))
            sources = (Source.of(message, sentence),)
            facts.append(_fact(text, "sifted", message, sources, worth.importance, worth is Worth.OPEN))
    return facts


def grounded(
    proposals: Sequence[Proposal], batch: Sequence[Message], evidence: Evidence, salience: Salience
) -> list[Memory]:
    """The proposals that the batch supports."""
    facts = []
    for proposal in proposals:
        if sources := evidence.support(proposal.text, proposal.cited):
            importance, is_open = proposal.importance, proposal.open
            if importance is None or is_open is None:
                (worth,) = salience.judge([" ".join(source.quote for source in sources)])
                importance = importance or max(worth.importance, Worth.EVENT.importance)
                is_open = worth is Worth.OPEN if is_open is None else is_open
            said = next(message for message in batch if message.pk == sources[-1].message)
            facts.append(_fact(proposal.text, "model", said, sources, importance, is_open))
    return facts


def _fact(
    text: str, origin: Origin, said: Message, sources: tuple[Source, ...], importance: float, is_open: bool
) -> Memory:
    return Memory(
        uuid4().hex,
        "fact",
        said.avatar_id,
        text,
        said.at,
        origin,
        importance,
        is_open,
        said.conversation_id,
        sources,
    )


def keep(tx: Tx, bond: Bond, facts: Sequence[Memory]) -> None:
    """A fact that is said again gains a source, and is not stored twice."""
    for fact in facts:
        digest = int.from_bytes(hashlib.sha256(essence(fact.text).encode()).digest()[:8], signed=True)
        if twin := memories.twin(tx, bond, digest):
            memories.cite(tx, twin.pk, fact.sources)
        else:
            memories.add(tx, bond.user, fact, digest)
