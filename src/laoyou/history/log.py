"""Messages on their way into the log: checked, stamped, and placed in a conversation."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import get_args
from uuid import uuid4

from laoyou.domain.errors import Invalid, TooLarge
from laoyou.domain.limits import MESSAGES_AT_ONCE, check_label, check_text
from laoyou.domain.messages import YEARS, Message, NewMessage, Sender, Stage
from laoyou.domain.people import Bond
from laoyou.store import messages
from laoyou.store.database import Tx

CONVERSATION_GAP = timedelta(minutes=30)


def check(new: Sequence[NewMessage]) -> None:
    if len(new) > MESSAGES_AT_ONCE:
        raise TooLarge(f"messages has {len(new):,} items. Send at most {MESSAGES_AT_ONCE:,} at once.")
    for number, message in enumerate(new):
        field = f"messages.{number}"
        if message.role not in get_args(Sender):
            raise Invalid(f"{field}.role must be one of {', '.join(get_args(Sender))}.")
        check_text(f"{field}.content", message.content, blank=True)  # as a reply that only called a tool is
        for name in ("id", "name", "conversation_id"):
            if (label := getattr(message, name)) is not None:
                check_label(f"{field}.{name}", label)
        if message.at and message.at.year not in YEARS:
            raise Invalid(f"{field}.at is outside the years {YEARS[0]} to {YEARS[-1]}. Check the clock.")


def stamp(tx: Tx, bond: Bond, new: Sequence[NewMessage], now: datetime, *, memorable: bool) -> list[Message]:
    """Fill in what the caller left out. A time with no offset is taken to be this machine's."""
    stamped: list[Message] = []
    for message in new:
        at = message.at or now
        at = at if at.tzinfo else at.astimezone()
        text = message.content if memorable and message.content.strip() else ""
        stamped.append(
            Message(
                pk=0,
                id=message.id or uuid4().hex,
                avatar_id=bond.avatar_id,
                conversation_id=message.conversation_id or _conversation(tx, bond, at, stamped),
                role=message.role,
                name=message.name,
                at=at,
                content=message.content,
                text=text,
                stage=Stage.NEW
                if text and message.role in ("user", "assistant", "file")
                else Stage.EXTRACTED,
            )
        )
    return stamped


def _conversation(tx: Tx, bond: Bond, at: datetime, earlier: Sequence[Message]) -> str:
    if earlier and abs(at - earlier[-1].at) <= CONVERSATION_GAP:
        return earlier[-1].conversation_id
    last = messages.last_heard(tx, bond, at)
    return last[0] if last and at - last[1] <= CONVERSATION_GAP else uuid4().hex
