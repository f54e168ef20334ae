"""Use cases of the message log."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from laoyou.app.rooms import Rooms
from laoyou.domain.errors import NotFound
from laoyou.domain.limits import check_count, check_label
from laoyou.domain.messages import Message, NewMessage, Page
from laoyou.domain.people import DEFAULT_AVATAR, Bond
from laoyou.history import log
from laoyou.memory import backlog, facts, summary, wishes
from laoyou.memory.forgetting import Forgetting
from laoyou.memory.keeping import Draft, keep
from laoyou.memory.salience import Worth
from laoyou.store import jobs, memories, messages, progress, users
from laoyou.store.database import Tx


@dataclass(frozen=True, slots=True)
class Written:
    messages: list[Message]
    forgot: bool | None
    """If the person asked for something to be forgotten: whether there was any."""


def write(
    rooms: Rooms,
    tx: Tx,
    bond: Bond,
    new: Sequence[NewMessage],
    *,
    answered: bool = True,
    memorable: bool = True,
    imported: bool = False,
) -> Written:
    """Log messages with the jobs that will read them. A turn not yet `answered` waits for its reply."""
    now, settings = rooms.clock(), rooms.settings
    stamped = log.stamp(tx, bond, new, now, memorable=memorable)
    added = messages.add(
        tx, bond.user, stamped, backlog.holds(stamped, now, connected=bool(settings.llm_url) and not imported)
    )
    users.saw(tx, bond.user, now)
    forgot = None
    for message in stamped:
        wish = wishes.find(message.text) if message.role == "user" else None
        if wish and (said := messages.by_id(tx, bond.user, message.id)) and said.pk in added:
            earlier = [pk for pk in added if pk < said.pk]
            forgot = Forgetting(tx, rooms.recall, bond, earlier).grant(wish, said)
    if added:
        jobs.ask_to_index(tx, bond.user, now)
    jobs.ask(tx, bond, "leave", now + timedelta(seconds=settings.idle_seconds))
    if answered:
        count_turns(rooms, tx, bond)
    return Written(stamped, forgot)


def give(rooms: Rooms, tx: Tx, bond: Bond, new: Sequence[NewMessage], worths: Sequence[Worth]) -> list[str]:
    """Facts, as they stand. Each is logged too, so one that was since forgotten is not imported again."""
    now = rooms.clock()
    stamped = log.stamp(tx, bond, new, now, memorable=True)
    messages.add(tx, bond.user, stamped, [False] * len(stamped))
    stored = (messages.by_id(tx, bond.user, message.id) for message in stamped)
    keep(
        tx,
        bond,
        [Draft(facts.given(said, worth)) for said, worth in zip(stored, worths, strict=True) if said],
    )
    jobs.ask_to_index(tx, bond.user, now)
    return [message.id for message in stamped]


def count_turns(rooms: Rooms, tx: Tx, bond: Bond) -> None:
    every = rooms.settings.refresh_turns
    if progress.new_turns(tx, bond, every) == every:
        jobs.ask_now(tx, bond, "refresh", rooms.clock())


class History:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    def append(self, user_id: str, new: Sequence[NewMessage], avatar_id: str = DEFAULT_AVATAR) -> list[str]:
        """The messages' ids, once all are on disk. An id that was sent before stores nothing."""
        check_label("user_id", user_id)
        check_label("avatar_id", avatar_id)
        log.check(new)
        if not new:
            return []
        with self._rooms.db.write() as tx:
            user = users.ensure(tx, user_id, self._rooms.clock())
            return [message.id for message in write(self._rooms, tx, Bond(user.pk, avatar_id), new).messages]

    def fetch(
        self, user_id: str, avatar_id: str | None = None, limit: int = 50, cursor: str | None = None
    ) -> Page[Message]:
        """Newest first."""
        check_count("limit", limit)
        user = self._rooms.find(user_id, avatar_id)
        if user is None:
            return Page([], None)
        with self._rooms.db.read() as tx:
            return messages.page(tx, user.pk, avatar_id, limit, cursor)

    def delete(self, user_id: str, message_id: str) -> None:
        """Delete a message, and the facts and summaries that rest on it alone."""
        rooms = self._rooms
        user = rooms.find(user_id)
        with rooms.db.write() as tx:
            message = user and messages.by_id(tx, user.pk, check_label("id", message_id))
            if not (user and message) or message.role in ("file", "given"):
                raise NotFound("This person has nothing with that id.")
            Forgetting(tx, rooms.recall, Bond(user.pk, message.avatar_id)).message(message)

    def summary(
        self, user_id: str, avatar_id: str = DEFAULT_AVATAR, conversation_id: str | None = None
    ) -> str:
        """Of the latest conversation unless one is named. It is kept, and rewritten only if more is said."""
        rooms = self._rooms
        bond = rooms.bond(user_id, avatar_id)
        if bond is None:
            return ""
        with rooms.db.read() as tx:
            said = self._conversation(tx, bond, conversation_id)
            if not said:
                return ""
            kept = memories.summary_of(tx, bond, said[0].conversation_id)
        llm = rooms.clerk
        if kept and len(kept.sources) == len(said) and (kept.origin != "sifted" or not llm):
            return kept.text
        text = "" if llm else summary.plain(said, facts.sifted(said, rooms.salience))
        for draft in summary.drafts(said, llm) if llm else ():
            text = draft.text
            with rooms.db.write() as tx:
                progress.record(tx, bond, draft.spent)
        with rooms.db.write() as tx:
            summary.keep(tx, bond, text, "model" if llm else "sifted", said)
            if users.by_pk(tx, bond.user):
                jobs.ask_to_index(tx, bond.user, rooms.clock())
        return text

    def _conversation(self, tx: Tx, bond: Bond, conversation_id: str | None) -> list[Message]:
        if conversation_id is None:
            last = messages.latest_turn(tx, bond)
            return messages.conversation(tx, bond, last.conversation_id) if last else []
        return messages.conversation(tx, bond, check_label("conversation_id", conversation_id))
