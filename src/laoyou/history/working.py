"""Working memory: the latest turns, as many as fit."""

from collections.abc import Sequence
from dataclasses import replace

from laoyou.domain.messages import Message
from laoyou.language.terms import clip, tokens_in

MOST_MESSAGES = 60


def latest(said: Sequence[Message], budget: int) -> list[Message]:
    """The end of the last conversation. One long message is shortened, and does not crowd out the rest."""
    kept: list[Message] = []
    most = budget // 3
    for message in reversed(said):
        text = clip(message.text, most)
        budget -= tokens_in(text)
        if budget < 0 or message.conversation_id != said[-1].conversation_id:
            break
        kept.append(replace(message, text=text))
    return kept[::-1]
