"""The messages of a chat completion request: what in them is new, and adding to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from laoyou.domain.errors import Invalid, TooLarge
from laoyou.domain.limits import MESSAGE_CHARS, RELAYED_MESSAGES
from laoyou.history import front_ends

Item = dict[str, Any]
"""One of its messages, with whatever fields it came with."""
SYSTEM = ("system", "developer")


def items_of(request: object) -> list[Item]:
    items = request.get("messages") if isinstance(request, dict) else None
    if not (items and isinstance(items, list)):
        raise Invalid("The body must be a JSON object with a list of messages.")
    if len(items) > RELAYED_MESSAGES:
        raise TooLarge(f"messages has more than {RELAYED_MESSAGES:,} items. Send only the latest.")
    for number, item in enumerate(items):
        if not (isinstance(item, dict) and isinstance(item.get("role"), str)):
            raise Invalid(f"messages.{number} must be an object with a role.")
    return items


def storable(text: str) -> str:
    return text[:MESSAGE_CHARS].replace("\0", "").encode(errors="replace").decode().strip()


def text_of(item: Item) -> str:
    """Without its pictures and sound, which are never kept."""
    content = item.get("content")
    parts = (
        [part.get("text") for part in content if isinstance(part, dict)]
        if isinstance(content, list)
        else [content]
    )
    return storable("\n".join(part for part in parts if isinstance(part, str)))


def words_of(item: Item) -> str:
    return storable(front_ends.unwrapped(text_of(item))[1]) if item["role"] == "user" else text_of(item)


def is_reply(item: Item) -> bool:
    is_call = item.get("tool_calls") or item.get("function_call")
    return item["role"] == "assistant" and not is_call and bool(text_of(item))


def in_turns(items: Sequence[Item]) -> list[list[Item]]:
    """Each from a user's message on. The first has what comes before any, and may be empty."""
    turns: list[list[Item]] = [[]]
    for item in items:
        turns.append([item]) if item["role"] == "user" else turns[-1].append(item)
    return turns


@dataclass(frozen=True, slots=True)
class Asking:
    words: str
    """What the person has just said. Empty where the avatar is to speak first."""
    is_tool_round: bool
    earlier: Sequence[Item]


def asking(items: Sequence[Item]) -> Asking:
    turn = in_turns(items)[-1]
    if not turn or turn[0]["role"] != "user" or any(map(is_reply, turn)):
        return Asking("", False, items)
    words = words_of(turn[0])
    is_tool_round = any(item["role"] in ("tool", "function") for item in turn)
    return Asking("" if front_ends.is_cue(words) else words, is_tool_round, items[: len(items) - len(turn)])


def speaker_in(items: Sequence[Item]) -> str | None:
    named = (front_ends.unwrapped(text_of(item))[0] for item in reversed(items) if item["role"] == "user")
    return next((name for name in named if name is not None), None)


def _with(item: Item, text: str, *, at_end: bool) -> Item:
    content, order = item.get("content"), 1 if at_end else -1
    if isinstance(content, list):
        part = [{"type": "text", "text": text}]
        return item | {"content": content + part if at_end else part + content}
    return item | {"content": "\n\n".join(filter(None, [str(content or ""), text][::order]))}


def with_memory(items: Sequence[Item], standing: str, recalled: str) -> list[Item]:
    """What seldom changes goes at the end of the one system message, so a provider's prefix cache holds."""
    joined, roles = list(items), [item["role"] for item in items]
    if recalled and "user" in roles:
        last = len(roles) - 1 - roles[::-1].index("user")
        joined[last] = _with(joined[last], recalled, at_end=False)
    elif recalled:
        standing = f"{standing}\n{recalled}".strip()
    if not standing:
        return joined
    system = (
        0
        if roles[:1] == ["developer"]
        else next((p for p, role in enumerate(roles) if role == "system"), None)
    )
    if system is None:
        return [{"role": "system", "content": standing}, *joined]
    joined[system] = _with(joined[system], standing, at_end=True)
    return joined
