"""Use cases of the conversation: answering a message, and speaking first."""

from collections.abc import AsyncGenerator, Collection, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from typing import Self

from laoyou.app import attachments, history
from laoyou.app.contexts import Contexts
from laoyou.app.intake import Intake
from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Conflict, ModelFailed
from laoyou.domain.limits import MESSAGE_CHARS, check_label, check_text
from laoyou.domain.memories import Result
from laoyou.domain.messages import Language, Message, NewMessage
from laoyou.domain.people import DEFAULT_AVATAR, Bond, User
from laoyou.history import working
from laoyou.history.log import CONVERSATION_GAP
from laoyou.language.script import language_of
from laoyou.llm.protocol import Line
from laoyou.memory import claims, dialogue, plain, recalled
from laoyou.memory.block import Block
from laoyou.memory.prompts import phrase
from laoyou.memory.recalled import Recalled
from laoyou.memory.transcript import language_spoken
from laoyou.store import entries, memories, messages, moments, progress, users
from laoyou.store.database import Tx

LAST_WORDS_TOKENS = 300
READING_SECONDS, QUICK_WORK = 15, ("glance", "describe")
"""How long a reply waits for the files that came with its message. It waits for no long reading."""
ONLY_FILES = "📎"
CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Turn:
    """A reply that is about to be given: either `ready` as it is, or to be asked of the model."""

    bond: Bond
    zone: tzinfo | None
    prompt: tuple[Line, ...] = ()
    ready: str = ""
    reply_id: str | None = None
    forgettings: int | None = None
    used: tuple[int, ...] = ()
    """The entries that were recalled for it."""
    asked: tuple[int, ...] = ()
    """The facts that a greeting brings up."""
    moments: tuple[Result, ...] = ()
    """What it draws on in the person's files, for the caller to show or play."""
    files: frozenset[str] = frozenset()
    """All that its prompt tells of."""
    answers: str | None = None
    """The id of the message, if a retry may take its place."""

    def drawing_on(self, results: Sequence[Result], shown: Collection[str] = ()) -> Self:
        cited = tuple(result for result in results if result.is_moment)
        files = frozenset([*shown, *(result.media_id or "" for result in cited)])
        return replace(self, used=tuple(result.entry for result in results), moments=cited, files=files)


class Chat:
    def __init__(self, rooms: Rooms, contexts: Contexts, intake: Intake) -> None:
        self._rooms, self._contexts, self._intake = rooms, contexts, intake

    def reply(
        self,
        user_id: str,
        message: str,
        avatar_id: str = DEFAULT_AVATAR,
        *,
        message_id: str | None = None,
        zone: tzinfo | None = None,
        media_ids: Sequence[str] = (),
    ) -> str:
        """Answer with this person's memory. Their message is on disk first, whatever the model does."""
        return self._complete(
            self.begin(user_id, message, avatar_id, message_id=message_id, zone=zone, media_ids=media_ids)
        )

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
        media_ids: Sequence[str] = (),
    ) -> Turn:
        """Store the message and prepare its reply. Pass the turn to `stream`, and then to `finish`."""
        rooms = self._rooms
        message = check_text("message", ONLY_FILES if media_ids and not message.strip() else message)
        reply_id = None if message_id is None else f"{check_label('id', message_id)}:reply"
        now = self._now(zone)
        with rooms.db.write() as tx:
            user, bond = self._meet(tx, user_id, avatar_id)
            given = reply_id and messages.by_id(tx, user.pk, reply_id)
            if given and given.avatar_id == avatar_id:
                return Turn(bond, zone, ready=given.content, reply_id=reply_id)
            written = history.write(
                rooms, tx, bond, [NewMessage("user", message, message_id, at=now)], answered=False
            )
            turn = Turn(bond, zone, reply_id=reply_id, forgettings=users.forgettings(tx, bond.user))
            said = messages.by_id(tx, user.pk, written.messages[0].id)
            if not said or (said.content, said.avatar_id) != (message, avatar_id):
                raise Conflict("This id belongs to another message of this person. Give each its own.")
            attachments.attach(rooms, self._intake, tx, attachments.find(tx, bond, media_ids), said)
        if media_ids:
            attachments.await_reading(
                rooms, media_ids, READING_SECONDS, lambda file: file.waits_for in QUICK_WORK
            )
        with rooms.db.read() as tx:
            earlier = [
                m
                for m in messages.recent(tx, bond, working.MOST_MESSAGES, now + CLOCK_SKEW)
                if m.id != said.id
                and (m.conversation_id == said.conversation_id or now - m.at <= CONVERSATION_GAP)
            ]
        language = language_of([message], language_spoken(earlier, rooms.settings.language))
        if rooms.llm:
            return self._prompted(turn, user, said, earlier, language, written.forgot)
        if written.forgot is not None:
            return replace(turn, ready=plain.forgot(written.forgot, language))
        return self._answered_plainly(turn, said, media_ids, language)

    def _prompted(
        self,
        turn: Turn,
        user: User,
        said: Message,
        earlier: Sequence[Message],
        language: Language,
        forgot: bool | None,
    ) -> Turn:
        rooms, settings, bond = self._rooms, self._rooms.settings, turn.bond
        with rooms.db.read() as tx:
            files = messages.sent_with(tx, [message.pk for message in (*earlier, said)])

            def with_files(message: Message, tokens: int) -> Message:
                told = (
                    attachments.told(tx, files[message.pk], language, tokens) if message.pk in files else ""
                )
                return replace(message, text="\n".join(filter(None, [message.text, told])))

            links = moments.links_of(tx, bond.user, files)
            asking = with_files(said, settings.working_tokens).text
            recent = working.latest(
                [with_files(m, settings.working_tokens // 3) for m in earlier], settings.working_tokens
            )
        standing, more = self._contexts.block(user.user_id, bond.avatar_id), Recalled()
        if said.text != said.content:
            more = Recalled(phrase("not_forgotten" if forgot is False else "forgotten", language))
        else:
            texts = {message.pk: message.text for message in earlier}
            whole = [said.pk, *(m.pk for m in recent if m.text.startswith(texts[m.pk]))]
            found = self._contexts.bring_to_mind(bond, said.text, standing, whole, turn.zone, links)
            more = recalled.render(found, standing, settings.block_tokens)
        scene = dialogue.Scene(user.name, language, self._now(turn.zone), standing.text, recent)
        prompt = dialogue.for_reply(scene, "\n\n".join(filter(None, [more.text, asking])), settings.persona)
        told = [media_id for message in (*recent, said) for media_id in files.get(message.pk, ())]
        return replace(turn, prompt=tuple(prompt)).drawing_on(more.results, told)

    def _answered_plainly(
        self, turn: Turn, said: Message, media_ids: Sequence[str], language: Language
    ) -> Turn:
        if media_ids:
            with self._rooms.db.read() as tx:
                return replace(turn, ready=plain.shown(attachments.briefly(tx, media_ids), language))
        if claims.is_question(said.text):
            found = self._contexts.bring_to_mind(turn.bond, said.text, Block(), [said.pk], turn.zone)
            if told := plain.quotable(recalled.worth_telling(found)):
                cited = tuple(result for result, _ in told if result.is_moment)
                return replace(turn, ready=plain.answer(told, language), moments=cited)
        (worth,) = self._rooms.salience.judge([said.text], wait=False)
        return replace(turn, ready=plain.reply(said.text, worth, language))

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
            ask = memories.to_ask_about(
                tx, bond, now, last.conversation_id if last else None, dialogue.TOPICS
            )
            latest = messages.last_heard(tx, bond, now + CLOCK_SKEW)
        language = language_spoken(said, language or language_of([user.name or ""], rooms.settings.language))
        is_followed_up = bool(last and latest and latest[0] != last.conversation_id)  # by an earlier greeting
        recent = [] if is_followed_up else working.latest(said, LAST_WORDS_TOKENS)
        scene = dialogue.Scene(
            user.name, language, now, self._contexts.block(user_id, avatar_id).text, recent
        )
        turn, away = replace(turn, asked=tuple(fact.pk for fact in ask)), now - last.at if last else None
        if not rooms.llm:
            return replace(turn, ready=plain.greeting(scene, away, ask))
        return replace(turn, prompt=tuple(dialogue.for_greeting(scene, away, ask, rooms.settings.persona)))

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
            if users.by_pk(tx, bond.user) is None or (
                turn.answers and not messages.stands(tx, bond.user, turn.answers)
            ):
                return
            progress.record(tx, bond, chat_error=str(failure) if failure else None)
            if not reply:
                history.count_turns(rooms, tx, bond)
                return
            entries.count_use(tx, bond.user, turn.used, rooms.clock())
            if whole and not failure:
                memories.amend(tx, bond.user, turn.asked, asked=True)
            reply_id = turn.reply_id if whole and not failure else None
            new = NewMessage("assistant", reply[:MESSAGE_CHARS], reply_id, at=self._now(turn.zone))
            # A plain reply only repeats the memory, and one written before a clear may repeat what is gone.
            memorable = not turn.ready and turn.forgettings == users.forgettings(tx, bond.user)
            (written,) = history.write(rooms, tx, bond, [new], memorable=memorable).messages
            attachments.note_reply(tx, bond, turn.files, written.id)

    def _meet(self, tx: Tx, user_id: str, avatar_id: str) -> tuple[User, Bond]:
        user = users.ensure(tx, check_label("user_id", user_id), self._rooms.clock())
        return user, Bond(user.pk, check_label("avatar_id", avatar_id))

    def _now(self, zone: tzinfo | None) -> datetime:
        now = self._rooms.clock()
        return now.astimezone(zone) if zone else now
