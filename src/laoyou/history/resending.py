"""A client's history beside the log. It comes again with every request, trimmed, stripped or rewound."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from laoyou.domain.messages import Message
from laoyou.history.requests import Asking, Item, in_turns, is_reply, words_of
from laoyou.language.script import essence

TAIL = 40
"""The latest messages, of the log and of the client's, that are compared."""
RETRY_WITHIN = timedelta(minutes=5)
MOSTLY = 0.8
STRUCK = "…"


def pairs_in(text: str) -> frozenset[int]:
    bare = essence(text[:2_000]) or text
    return frozenset(map(hash, pairwise(bare))) or frozenset([hash(bare)])


def is_from(theirs: frozenset[int], ours: frozenset[int]) -> bool:
    """A client keeps only what it got to speak of a reply, and may strip or add a tag."""
    return len(theirs & ours) >= MOSTLY * min(len(theirs), max(len(ours), 8))


@dataclass(frozen=True, slots=True)
class _Turn:
    said: str
    reply: frozenset[int] | None
    messages: Sequence[Message] = ()

    def echoes(self, stored: "_Turn") -> bool:
        if self.said not in ("", stored.said):
            return False
        return not self.reply or bool(stored.reply and is_from(self.reply, stored.reply))


def _stored(tail: Sequence[Message]) -> list[_Turn]:
    groups: list[list[Message]] = []
    for message in tail:
        groups.append([message]) if message.role == "user" or not groups else groups[-1].append(message)
    return [
        _Turn(
            essence(group[0].content) if group[0].role == "user" else "",
            pairs_in(" ".join(replies))
            if (replies := [m.content for m in group if m.role == "assistant"])
            else None,
            group,
        )
        for group in groups
    ]


def _sent(earlier: Sequence[Item]) -> list[_Turn]:
    turns = [
        _Turn(
            essence(words_of(turn[0])) if turn[0]["role"] == "user" else "",
            pairs_in(words_of(replies[-1])) if (replies := list(filter(is_reply, turn))) else None,
        )
        for turn in filter(None, in_turns(earlier[-TAIL:]))
    ]
    return [turn for turn in turns if turn.said or turn.reply]


def _agreeing(sent: Sequence[_Turn], stored: Sequence[_Turn]) -> int:
    """How many turns the two have in common at their ends."""
    same = [one.echoes(other) for one, other in zip(reversed(sent), reversed(stored), strict=False)]
    return [*same, False].index(False)


class Comparison:
    def __init__(self, asked: Asking, tail: Sequence[Message], now: datetime) -> None:
        self._asked, self._now = asked, now
        self._sent, self._stored = _sent(asked.earlier), _stored(tail)

    def unanswered(self) -> Sequence[Message]:
        """The last turn, if it had these very words and never got a whole reply."""
        last = self._stored[-1].messages if self._stored else ()
        if not last or (last[0].role, last[0].content) != ("user", self._asked.words):
            return ()
        is_answered = f"{last[0].id}:reply" in [message.id for message in last]
        return () if is_answered or self._now - last[0].at >= RETRY_WITHIN else last

    def replaced(self) -> Sequence[Message]:
        """The turn whose place this takes: the history ends in a reply of ours, and skips what followed."""
        sent, stored = self._sent, self._stored
        if sent and sent[-1].reply and _agreeing(sent, stored[:-1]) > _agreeing(sent, stored):
            return stored[-1].messages
        return self.unanswered()

    def in_view(self) -> list[Message]:
        """The stored messages that the client is sending anyway."""
        return [
            m for turn in self._stored if any(each.echoes(turn) for each in self._sent) for m in turn.messages
        ]


def without_forgotten(items: Sequence[Item], tail: Sequence[Message]) -> list[Item]:
    """A client goes on sending what the person has had struck."""
    if all(message.text == message.content for message in tail):
        return list(items)
    latest = {essence(message.content): message for message in tail if message.role == "user"}
    said = {bare: message.text for bare, message in latest.items() if message.text != message.content}
    replies = [(pairs_in(m.content), m.text) for m in tail if m.role == "assistant" and m.text != m.content]

    def left_of(item: Item) -> str | None:
        if item["role"] == "user":
            return said.get(essence(words_of(item)))
        theirs = pairs_in(words_of(item)) if is_reply(item) else None
        return next((text for ours, text in replies if theirs and is_from(theirs, ours)), None)

    return [item if (left := left_of(item)) is None else item | {"content": left or STRUCK} for item in items]
