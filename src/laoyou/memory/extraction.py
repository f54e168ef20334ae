"""The request that asks the language model for facts, and the reading of its answer."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from laoyou.domain.errors import ModelFailed
from laoyou.domain.memories import Memory
from laoyou.domain.messages import Message
from laoyou.language.script import one_line
from laoyou.language.sentences import sentences
from laoyou.language.terms import clip, tokens_in
from laoyou.llm.protocol import Line
from laoyou.memory import claims
from laoyou.memory.prompts import prompt
from laoyou.memory.transcript import language_spoken, portions

T = TypeVar("T")
REPLY_TOKENS = 80
FACT_TOKENS = 200
MOST_FACTS = 100
JSON_ATTEMPTS = 50
KNOWN = "k"
"""Before the number of a known fact, so that a model does not take it for a message's."""
_UNREADABLE = (
    'The language model did not answer with {"fragments": [...]}. If it keeps on, use a stronger one.'
)


@dataclass(frozen=True, slots=True)
class Proposal:
    """A fact as the model wrote it, not yet checked against what was said."""

    text: str
    cited: tuple[Message, ...] = ()
    importance: float | None = None
    open: bool | None = None
    replaces: tuple[Memory, ...] = ()


def is_worth_asking(batch: Sequence[Message]) -> bool:
    return any(message.role != "assistant" or claims.is_promise(message.text) for message in batch)


def requests(
    batch: Sequence[Message], before: Message | None, known: Sequence[Memory]
) -> Iterator[list[Line]]:
    """One request, unless a message is too long for a small model's context."""
    language = language_spoken(batch)
    context: dict[str, object] = {}
    if known:
        context["known"] = {f"{KNOWN}{number}": fact.text for number, fact in enumerate(known, 1)}
    if before and before.role == "assistant" and claims.is_question(before.text):
        context["context"] = _gist(before.text)
    texts = [_gist(message.text) if message.role == "assistant" else message.text for message in batch]
    rules = ["extract", *(["extract_file"] if any(message.role == "file" for message in batch) else [])]
    for portion in portions(texts):
        said = [{"n": number + 1, batch[number].role: text} for number, text in portion]
        material = json.dumps({**context, "messages": said}, ensure_ascii=False, separators=(",", ":"))
        yield [Line("system", "\n".join(prompt(name, language) for name in rules)), Line("user", material)]


def _gist(reply: str) -> str:
    """Of the avatar's long replies, only promises and the closing question bear on the facts."""
    if tokens_in(reply) <= REPLY_TOKENS:
        return reply
    *body, last = sentences(reply)
    return clip(" ".join([*filter(claims.is_promise, body), last]), 2 * REPLY_TOKENS)


def proposals(answer: str, batch: Sequence[Message], known: Sequence[Memory]) -> list[Proposal]:
    items = _fragments(answer)
    found = [_proposal(item, batch, known) for item in items[:MOST_FACTS]]
    return [proposal for proposal in found if proposal.text]


def _fragments(answer: str) -> list[Any]:
    """The JSON may stand in a code fence or among remarks. Cut-off JSON lacks facts, and is refused."""
    starts = [place for place, character in enumerate(answer) if character == "{"]
    for start in starts[:JSON_ATTEMPTS]:
        try:
            value, _ = json.JSONDecoder(strict=False).raw_decode(answer, start)
        except (ValueError, RecursionError):
            continue
        if isinstance(items := value.get("fragments"), list):
            return items
    raise ModelFailed(_UNREADABLE)


def _proposal(item: object, batch: Sequence[Message], known: Sequence[Memory]) -> Proposal:
    """Only the text is required. Small models get the rest wrong, and we can judge that ourselves."""
    fields = item if isinstance(item, dict) else {"text": item}
    text, importance, is_open = (fields.get(name) for name in ("text", "importance", "open"))
    if not isinstance(text, str):
        raise ModelFailed(_UNREADABLE)
    return Proposal(
        clip(one_line(text.replace("\0", "").encode(errors="replace").decode()), FACT_TOKENS),
        tuple(_numbered(fields.get("from"), batch)),
        importance / 5 if isinstance(importance, int) and 1 <= importance <= 5 else None,
        is_open if isinstance(is_open, bool) else None,
        tuple(_numbered(fields.get("replaces"), known)),
    )


def _numbered(numbers: object, items: Sequence[T]) -> list[T]:
    listed = {str(n).removeprefix(KNOWN) for n in (numbers if isinstance(numbers, list) else [numbers])}
    return [item for number, item in enumerate(items, 1) if str(number) in listed]
