"""Messages as material for the language model."""

from collections.abc import Iterator, Sequence

from laoyou.domain.messages import Language, Message
from laoyou.language.script import language_of
from laoyou.language.sentences import sentences
from laoyou.language.terms import tokens_in

PORTION_TOKENS = 2_000
"""With the instructions and the answer, this fits the 4,096 tokens that Ollama often runs with."""
_FRAMING_TOKENS = 6


def language_spoken(said: Sequence[Message], otherwise: Language = "zh") -> Language:
    """The person's language. The avatar's counts only if they have said nothing."""
    theirs = [message.text for message in said if message.role == "user"]
    return language_of(theirs or [message.text for message in said], otherwise)


def portions(texts: Sequence[str]) -> Iterator[list[tuple[int, str]]]:
    """All the texts, each with its index, in runs that fit one request. A long one is cut up."""
    portion: list[tuple[int, str]] = []
    room = PORTION_TOKENS
    for index, text in enumerate(texts):
        for piece in [text] if tokens_in(text) < PORTION_TOKENS - _FRAMING_TOKENS else sentences(text):
            cost = tokens_in(piece) + _FRAMING_TOKENS
            if cost > room and portion:
                yield portion
                portion, room = [], PORTION_TOKENS
            room -= cost
            if portion and portion[-1][0] == index:
                portion[-1] = (index, f"{portion[-1][1]} {piece}")
            else:
                portion.append((index, piece))
    if portion:
        yield portion
