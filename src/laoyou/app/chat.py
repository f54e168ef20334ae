"""Use cases of the conversation: answering a message, and speaking first."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from laoyou.app import history
from laoyou.app.memory import Memories
from laoyou.app.rooms import Rooms
from laoyou.domain.errors import ModelFailed
from laoyou.domain.limits import MESSAGE_CHARS, check_label, check_text
from laoyou.domain.memories import Memory
from laoyou.domain.messages import Language, Message, NewMessage
from laoyou.domain.people import DEFAULT_AVATAR, Bond, User
from laoyou.history import working
from laoyou.history.log import CONVERSATION_GAP
from laoyou.language.script import language_of
from laoyou.llm.protocol import Line
from laoyou.memory import dialogue, plain
from laoyou.memory.grounding import telling
from laoyou.memory.transcript import language_spoken
from laoyou.store import memories, messages, progress, users
from laoyou.store.database import Tx

LAST_WORDS_TOKENS = 300
CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Turn:
    """A reply that is about to be given: either `ready` as it is, or to be asked of the model."""

    bond: Bond
    zone: tzinfo | None
    prompt: tuple[Line, ...] = ()
    ready: str = ""
    reply_id: str | None = None
    forgettings: int = 0


class Chat:
    def __init__(self, rooms: Rooms, memory: Memories) -> None:
        self._rooms, self._memory = rooms, memory

    def reply(
        self,
        user_id: str,
        message: str,
        avatar_id: str = DEFAULT_AVATAR,
        *,
        message_id: str | None = None,
        zone: tzinfo | None = None,
    ) -> str:
        """Answer with this person's memory. Their message is on disk first, whatever the model does."""
        return self._complete(self.begin(user_id, message, avatar_id, message_id=message_id, zone=zone))

    def greet(
        self,
        user_id: str,
        avatar_id: str = DEFAULT_AVATAR,
        *,
        language: Language | None = None,
        zone: tzinfo | None = None,
    ) -> str:
        """Speak first. `language` is for a person who has not yet said anything."""
        return self._complete(self.begin_greeting(user_id, avatar_id, language=language, zone=zone))

    def _complete(self, turn: Turn) -> str:
        try:
            llm = self._rooms.llm
            reply = llm.complete(turn.prompt).text if llm and turn.prompt else turn.ready
        except ModelFailed as error:
            self.finish(turn, "", error)
            raise
        self.finish(turn, reply)
        return reply

    def begin(
        self,
        user_id: str,
        message: str,
        avatar_id: str = DEFAULT_AVATAR,
        *,
        message_id: str | None = None,
        zone: tzinfo | None = None,
    ) -> Turn:
        """Store the message and prepare its reply. Pass the turn to `stream`, and then to `finish`."""
        rooms = self._rooms
        check_text("message", message)
        reply_id = None if message_id is None else f"{check_label('id', message_id)}:reply"
        now = self._now(zone)
        with rooms.db.write() as tx:
            user, bond = self._meet(tx, user_id, avatar_id)
            turn = Turn(bond, zone, reply_id=reply_id, forgettings=users.forgettings(tx, bond.user))
            given = reply_id and messages.by_id(tx, user.pk, reply_id)
            if given and given.avatar_id == avatar_id:
                return replace(turn, ready=given.content)
            (said,) = history.write(
                rooms, tx, bond, [NewMessage("user", message, message_id, at=now)], answered=False
            )
        with rooms.db.read() as tx:
            earlier = [
                m
                for m in messages.recent(tx, bond, working.MOST_MESSAGES, now + CLOCK_SKEW)
                if m.id != said.id
                and (m.conversation_id == said.conversation_id or now - m.at <= CONVERSATION_GAP)
            ]
        language = language_of([message], language_spoken(earlier, rooms.settings.language))
        if not rooms.llm:
            return replace(turn, ready=self._answer_plainly(bond, said, language))
        recent = working.latest(earlier, rooms.settings.working_tokens)
        scene = dialogue.Scene(user.name, language, now, self._memory.context(user_id, avatar_id), recent)
        return replace(turn, prompt=tuple(dialogue.for_reply(scene, message, rooms.settings.persona)))

    def _answer_plainly(self, bond: Bond, said: Message, language: Language) -> str:
        asked = telling(said.text)
        with self._rooms.db.read() as tx:
            facts = [fact for fact in memories.facts(tx, bond) if asked & telling(fact.text)]
            facts.sort(key=lambda fact: len(asked & telling(fact.text)))
            quotes = [quote for quote, _ in self._own_words(tx, facts[-2:])]
        (worth,) = self._rooms.salience.judge([said.text], wait=False)
        return plain.reply(said.text, worth, quotes, language)

    def _own_words(self, tx: Tx, facts: Sequence[Memory]) -> list[tuple[str, bool]]:
        """What the person said that gave each fact, and whether it was left open."""
        sources = {fact.pk: fact.sources for fact in memories.by_pks(tx, [fact.pk for fact in facts])}
        return [
            (theirs[-1], fact.open)
            for fact in facts
            if (theirs := [source.quote for source in sources[fact.pk] if source.role == "user"])
        ]

    def begin_greeting(
        self,
        user_id: str,
        avatar_id: str = DEFAULT_AVATAR,
        *,
        language: Language | None = None,
        zone: tzinfo | None = None,
    ) -> Turn:
        rooms, now = self._rooms, self._now(zone)
        with rooms.db.write() as tx:
            user, bond = self._meet(tx, user_id, avatar_id)
            turn = Turn(bond, zone, forgettings=users.forgettings(tx, bond.user))
        with rooms.db.read() as tx:
            last = messages.latest_turn(tx, bond)
            said = messages.recent(tx, bond, working.MOST_MESSAGES, last.at + CLOCK_SKEW) if last else []
            topics = dialogue.topics(memories.facts(tx, bond), last)
            quotes = self._own_words(tx, topics)
        language = language_spoken(said, language or language_of([user.name or ""], rooms.settings.language))
        recent = working.latest(said, LAST_WORDS_TOKENS)
        scene = dialogue.Scene(user.name, language, now, self._memory.context(user_id, avatar_id), recent)
        away = now - last.at if last else None
        if not rooms.llm:
            return replace(turn, ready=plain.greeting(scene, away, quotes))
        return replace(turn, prompt=tuple(dialogue.for_greeting(scene, away, topics, rooms.settings.persona)))

    async def stream(self, turn: Turn) -> AsyncGenerator[str, None]:
        llm = self._rooms.llm
        if not (llm and turn.prompt):
            yield turn.ready
            return
        async with aclosing(llm.stream(turn.prompt)) as pieces:
            async for piece in pieces:
                yield piece

    def finish(
        self, turn: Turn, reply: str, failure: ModelFailed | None = None, *, whole: bool = True
    ) -> None:
        """Store what the person heard, even if the model failed or they hung up before the end."""
        rooms, bond = self._rooms, turn.bond
        with rooms.db.write() as tx:
            if users.by_pk(tx, bond.user) is None:
                return
            progress.record(tx, bond, chat_error=str(failure) if failure else None)
            if not reply:
                history.count_turns(rooms, tx, bond)
                return
            reply_id = turn.reply_id if whole and not failure else None
            new = NewMessage("assistant", reply[:MESSAGE_CHARS], reply_id, at=self._now(turn.zone))
            # A plain reply only repeats the memory, and one written before a clear may repeat what is gone.
            memorable = bool(turn.prompt) and turn.forgettings == users.forgettings(tx, bond.user)
            history.write(rooms, tx, bond, [new], memorable=memorable)

    def _meet(self, tx: Tx, user_id: str, avatar_id: str) -> tuple[User, Bond]:
        user = users.ensure(tx, check_label("user_id", user_id), self._rooms.clock())
        return user, Bond(user.pk, check_label("avatar_id", avatar_id))

    def _now(self, zone: tzinfo | None) -> datetime:
        now = self._rooms.clock()
        return now.astimezone(zone) if zone else now
