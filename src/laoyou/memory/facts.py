"""Facts as they are made, from a model's proposals or from the sentences themselves."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from laoyou.domain.memories import Memory, Origin, Source
from laoyou.domain.messages import Message
from laoyou.language.script import essence, language_of, one_line
from laoyou.memory import claims, revision, timing, topics
from laoyou.memory.extraction import Proposal
from laoyou.memory.grounding import Evidence
from laoyou.memory.keeping import Draft
from laoyou.memory.prompts import phrase
from laoyou.memory.salience import Salience, Worth, is_vital

OF_A_FILE = 0.6
"""The most importance that it can have."""


def sifted(batch: Sequence[Message], salience: Salience) -> list[Memory]:
    """The sentences that matter, word for word: the person's news, and the avatar's promises."""
    said = [
        (message, sentence)
        for message in batch
        for sentence in claims.assertions(message.text)
        if essence(sentence) and not claims.only_asks(sentence)
        if message.role == "user" or (message.role == "assistant" and claims.is_promise(sentence))
    ]
    facts = []
    for (message, sentence), worth in zip(said, salience.judge([s for _, s in said]), strict=True):
        if (
            message.role == "user"
            and worth.importance < Worth.OPEN.importance
            and _is_change(sentence, message)
        ):
            worth = Worth.LASTING
        if worth is Worth.OPEN or (message.role == "user" and worth is not Worth.CHATTER):
            text = phrase(f"{message.role}_said", language_of([sentence]), quote=one_line(sentence))
            sources = (Source.of(message, sentence),)
            fact = _fact(text, "sifted", message, sources, worth.importance, worth is Worth.OPEN)
            facts.append(timing.placed(fact, [message]) or fact)
    return facts


def given(said: Message, worth: Worth) -> Memory:
    """Someone has already judged it worth keeping."""
    importance = (
        Worth.VITAL.importance if is_vital(said.text) else max(worth.importance, Worth.EVENT.importance)
    )
    fact = _fact(one_line(said.text), "given", said, (Source.of(said, said.text),), importance, False)
    return replace(timing.placed(fact, [said]) or fact, conversation_id=None)


def _is_change(sentence: str, message: Message) -> bool:
    topic = topics.of(sentence, message.at.date())
    return topic is not None and topic.is_change and not topic.name.startswith("taste:")


def grounded(proposal: Proposal, evidence: Evidence, salience: Salience) -> Draft | None:
    """None unless what was said supports the proposal."""
    sources = evidence.support(proposal.text, proposal.cited, [old.text for old in proposal.replaces])
    if not sources:
        return None
    importance, is_open = proposal.importance, proposal.open
    if importance is None or is_open is None:
        (worth,) = salience.judge([" ".join(source.quote for source in sources)])
        importance = importance or max(worth.importance, Worth.EVENT.importance)
        is_open = worth is Worth.OPEN if is_open is None else is_open
    importance = Worth.VITAL.importance if is_vital(proposal.text) else importance
    said = next(message for message in evidence.heard if message.pk == sources[-1].message)
    fact = _fact(proposal.text, "model", said, sources, importance, is_open)
    if fact.is_from_a_file:  # anyone may have written or said it, so it is marked, and replaces nothing
        text = fact.text + phrase("from_file", language_of([fact.text]))
        marked = timing.placed(
            replace(fact, text=text, importance=min(importance, OF_A_FILE)), evidence.heard
        )
        return Draft(marked) if marked else None
    if (placed := timing.placed(fact, evidence.heard)) is None:
        return None
    fact = placed
    effects = ((old.pk, revision.effect(fact, old, salience.likeness)) for old in proposal.replaces)
    return Draft(fact, tuple((pk, effect) for pk, effect in effects if effect))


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
