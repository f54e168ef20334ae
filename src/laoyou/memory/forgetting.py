"""Taking something out of memory for good: the fact, the sentences that said it, and all that repeats them.

The person's history still shows a struck sentence. No prompt, extraction, summary or search does.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from uuid import uuid4

from laoyou.domain.media import Media, Moment
from laoyou.domain.memories import Memory
from laoyou.domain.messages import Message, Stage
from laoyou.domain.people import Bond
from laoyou.history.log import CONVERSATION_GAP
from laoyou.language.dates import mentioned
from laoyou.language.script import essence
from laoyou.language.sentences import sentences
from laoyou.memory import claims, timing, topics
from laoyou.memory.grounding import share, telling, words_in
from laoyou.memory.keeping import digest
from laoyou.memory.prompts import unquoted
from laoyou.memory.wishes import Wish
from laoyou.recall.search import Recall
from laoyou.store import entries, media, memories, messages, moments, progress, users
from laoyou.store.database import Tx

SAYS_IT = 0.75
"""The share of a fact's telling words with which a sentence says it too."""
DISTINCT_WORDS = 4
"""So many do not come together by chance, as 咖 and 啡 do in 我喜欢咖啡 and 女儿开了家咖啡店."""


def _words(text: str) -> frozenset[str]:
    return telling(unquoted(timing.bare(text)))


class Forgetting:
    """Within one transaction. `fresh` are the messages that it has added, which no index has seen."""

    def __init__(self, tx: Tx, recall: Recall, bond: Bond, fresh: Collection[int] = ()) -> None:
        self._tx, self._recall, self._bond, self._fresh = tx, recall, bond, fresh
        users.note_forgetting(tx, bond.user)
        progress.clear_errors(tx, bond.user, bond.avatar_id)

    def memory(self, memory: Memory) -> None:
        """With the fuller and earlier wordings of a fact. What it had superseded holds again."""
        versions = self._versions(memory)
        memories.remove(self._tx, self._bond.user, versions)
        for version in versions:
            self._unsay(version)

    def correct(self, fact: Memory, text: str, now: datetime) -> None:
        """It keeps its id and its sources. The old wording stays in its history, and nowhere else."""
        tx, user = self._tx, self._bond.user
        wordings = [m for m in self._versions(fact) if m.ending == "refined"]
        memories.remove(tx, user, wordings)
        # Days that the person left as they were stay so. Others count from today.
        old_words = {when.words for when in mentioned(timing.bare(fact.text), fact.at.date())}
        new_words = {when.words for when in mentioned(timing.bare(text), fact.at.date())}
        values: dict[str, object] = {}
        if new_words != old_words or text == timing.bare(text):
            said = replace(
                fact, text=timing.bare(text), at=fact.at if new_words == old_words else now, due_at=None
            )
            whens = mentioned(said.text, said.at.date())
            said = timing.scheduled(said, whens, whens)
            text = said.text
            if new_words != old_words:
                values = {"due_at": said.due_at, "open": said.open, "asked": False}
        topic = topics.of(text, fact.at.date())
        values |= {"text": text, "digest": digest(text), "topic": topic and topic.name, "origin": "person"}
        memories.amend(tx, user, [fact.pk], **values)
        entries.reread_memory(tx, user, fact.pk)
        was = replace(fact, id=uuid4().hex, until=now, ending="corrected", replaced_by=fact.pk)
        memories.add(tx, user, replace(was, sources=(), pinned=False))
        for version in [*wordings, fact]:
            self._unsay(version)

    def message(self, message: Message) -> None:
        """Delete it, with what rests on it alone."""
        tx, user = self._tx, self._bond.user
        cited = memories.citing(tx, [message.pk])
        memories.remove(tx, user, [m for m in cited if m.kind == "summary"])
        derived = [m for m in cited if m.kind == "fact" and m.origin != "person"]
        memories.uncite(tx, user, derived, [message.pk])
        messages.remove(tx, user, message)

    def file(self, file: Media) -> None:
        """Delete it, with all that was made of it, and the words that came with its upload."""
        tx, user = self._tx, self._bond.user
        said = messages.by_pks(tx, moments.linked(tx, file))
        self.conceal(file)
        for message in [*filter(None, [messages.by_id(tx, user, file.id)]), *said]:
            if message.id.startswith(file.id):
                self.message(message)
        media.remove(tx, file)

    def conceal(self, file: Media) -> None:
        """With the facts drawn from it, and what the avatar said of it."""
        made = moments.of(self._tx, file)
        media.conceal(self._tx, file)
        self._unshow(file, made, lambda _: True)

    def moments(self, struck: Sequence[Moment]) -> None:
        """The same, for a part of a file. Of a picture, nothing stays."""
        tx = self._tx
        for file in filter(None, (media.by_pk(tx, pk) for pk in {moment.media for moment in struck})):
            if file.kind == "image":
                self.conceal(file)
                continue
            own = [moment for moment in struck if moment.media == file.pk]
            summaries = [m for m in moments.of(tx, file) if m.track == "summary" and m.is_described]
            moments.strike(tx, self._bond.user, own)
            gone = [telling(s) for moment in [*own, *summaries] for s in sentences(moment.text)]
            self._unshow(file, own, partial(_repeats_any, gone))

    def _unshow(self, file: Media, gone: Sequence[Moment], is_struck: Callable[[str], bool]) -> None:
        tx, user = self._tx, self._bond.user
        if note := messages.by_id(tx, user, file.id):
            quotes = [
                (m, s.quote)
                for m in memories.citing(tx, [note.pk])
                for s in m.sources
                if s.message == note.pk
            ]
            drawn = [
                m for m, quote in quotes if m.origin != "person" and any(map(is_struck, quote.split("\n")))
            ]
            memories.remove(tx, user, drawn)
            self._strike(note.pk, is_struck)
        words = frozenset[str]().union(*(telling(moment.text) for moment in gone))
        for message in messages.by_pks(tx, moments.linked(tx, file)):
            self._strike_echoes(message, words)
        for reply in moments.linked(tx, file, "reply"):
            self._strike(reply, lambda sentence: _echoes(sentence, words))

    def grant(self, wish: Wish, said: Message) -> bool:
        """Whether there was anything to forget."""
        self._strike(said.pk, lambda sentence: sentence == wish.sentence)  # it may name the secret
        if wish.about is not None:
            return self._about(wish.about, said)
        if wish.is_about_itself:
            self._turn(said)
            return True
        turn = messages.previous_turn(self._tx, self._bond, said)
        if (
            turn
            and said.at - turn.at <= CONVERSATION_GAP
            and (_tells(turn) or messages.sent_with(self._tx, [turn.pk]))
        ):
            self._turn(turn)
            return True
        reply = messages.previous(self._tx, self._bond, said)
        if not reply or reply.role != "assistant" or said.at - reply.at > CONVERSATION_GAP:
            return False
        # They asked, or were greeted, and “that” is what the avatar brought up.
        heard = words_in(reply.text)
        brought_up = [
            fact for fact in self._holding(heard, 0)[1] if share(_words(fact.text), heard) >= SAYS_IT
        ]
        self._strike(reply.pk, lambda _: True)
        for fact in brought_up:
            self.memory(fact)
        return True

    def _turn(self, turn: Message) -> None:
        facts = [m for m in memories.citing(self._tx, [turn.pk]) if m.kind == "fact"]
        reply = messages.following(self._tx, self._bond, turn)
        for fact in facts:
            self.memory(fact)
        for media_id in messages.sent_with(self._tx, [turn.pk]).get(turn.pk, ()):
            if file := media.by_id(self._tx, media_id):
                self.conceal(file)
        for pk in [turn.pk, *([reply.pk] if reply and reply.role == "assistant" else [])]:
            self._strike(pk, lambda _: True)
        for sentence in sentences(turn.text):
            self._repeats(sentence)

    def _about(self, about: str, said: Message) -> bool:
        wanted = telling(about)
        spoken, facts = self._holding(wanted)
        facts = [fact for fact in facts if share(wanted, words_in(fact.text)) >= SAYS_IT]
        facts += [m for name in topics.named_in(about) for m in memories.on_topic(self._tx, self._bond, name)]
        facts = memories.by_pks(self._tx, [fact.pk for fact in facts if fact.at <= said.at])
        for fact in facts:
            self.memory(fact)
        named = topics.named_in(about)
        if named:
            spoken += messages.by_pks(self._tx, [each.pk for each in progress.unread(self._tx, self._bond)])

        def says_it(sentence: str) -> bool:
            topic = topics.of(sentence, said.at.date()) if named else None
            return share(wanted, words_in(sentence)) >= SAYS_IT or bool(topic and topic.name in named)

        struck = [self._strike(m.pk, says_it) for m in spoken if (m.at, m.pk) < (said.at, said.pk)]
        return any([self._in_files(wanted, said.at), *facts, *struck])

    def _versions(self, memory: Memory) -> list[Memory]:
        while memory.ending == "refined" and memory.replaced_by:
            (memory,) = memories.by_pks(self._tx, [memory.replaced_by])
        versions = latest = memories.by_pks(self._tx, [memory.pk])
        while latest:
            latest = [
                m for m in memories.predecessors(self._tx, [m.pk for m in latest]) if m.ending != "superseded"
            ]
            versions = [*latest, *versions]
        return versions

    def _unsay(self, memory: Memory) -> None:
        if memory.kind == "fact":
            for source in memory.sources:
                self._strike(source.message, set(source.quote.split("\n")).__contains__)
                if source.role == "file":
                    self._lines_of_note(source.message_id, source.quote)
            self._repeats(memory.text)

    def _lines_of_note(self, media_id: str, quote: str) -> None:
        file = media.by_id(self._tx, media_id)
        is_quoted = partial(_repeats_any, [telling(line) for line in quote.split("\n")])
        self.moments(
            [
                m
                for m in (moments.of(self._tx, file) if file else [])
                if any(map(is_quoted, sentences(m.text)))
            ]
        )

    def _in_files(self, wanted: frozenset[str], until: datetime | None = None) -> bool:
        found = moments.by_pks(self._tx, self._found(wanted, 1 / 3)[2])
        struck = [moment for moment in found if share(wanted, words_in(moment.text)) >= SAYS_IT]
        if until:  # an imported wish may be older than the file
            struck = [m for m in struck if (file := media.by_pk(self._tx, m.media)) and file.at <= until]
        self.moments(struck)
        return bool(struck)

    def _repeats(self, text: str) -> None:
        """The same thing said at other times, by either of them."""
        wanted = _words(text)
        spoken, facts = self._holding(wanted)
        for message in (m for m in spoken if share(wanted, words_in(m.text)) >= SAYS_IT):
            is_wary = len(wanted) < DISTINCT_WORDS and message.role == "user" and message.stage != Stage.NEW

            def says_it(sentence: str, is_wary: bool = is_wary) -> bool:
                is_mostly_it = share(telling(sentence), wanted) >= 0.5
                return share(wanted, words_in(sentence)) >= SAYS_IT and (is_mostly_it or not is_wary)

            self._strike(message.pk, says_it)
        if len(wanted) >= DISTINCT_WORDS:
            self._in_files(wanted)
        # A fact in other words that has just lost all its sentences said the same.
        alike = memories.by_pks(
            self._tx, [f.pk for f in facts if _words(f.text) == wanted and f.origin == "model"]
        )
        memories.remove(self._tx, self._bond.user, [f for f in alike if not any(s.quote for s in f.sources)])

    def _holding(self, words: frozenset[str], least: float = 1 / 3) -> tuple[list[Message], list[Memory]]:
        """Candidates, to be read: the index has 我妈 and 六十二 as they were said."""
        said, kept, _ = self._found(words, least)
        facts = [memory for memory in memories.by_pks(self._tx, kept) if memory.kind == "fact"]
        return messages.by_pks(self._tx, {*said, *self._fresh}), facts

    def _found(self, words: frozenset[str], least: float) -> list[list[int]]:
        return entries.by_source(self._recall.holding(self._bond, words, least) if words else [])

    def _strike(self, pk: int, is_struck: Callable[[str], bool]) -> bool:
        """The sentences of a message, and those of the reply that echo them."""
        tx, user = self._tx, self._bond.user
        message = next(iter(messages.by_pks(tx, [pk])), None)
        struck = {s for s in sentences(message.text) if is_struck(s)} if message else set()
        if not message or not struck:
            return False
        messages.leave(tx, user, message, "\n".join(s for s in sentences(message.text) if s not in struck))
        for memory in memories.citing(tx, [pk]):
            self._unquote(memory, pk, struck)
        self._strike_echoes(message, telling(" ".join(struck)))
        return True

    def _strike_echoes(self, message: Message, words: frozenset[str]) -> None:
        reply = messages.following(self._tx, self._bond, message)
        if reply and (message.role, reply.role) == ("user", "assistant"):
            self._strike(reply.pk, lambda sentence: _echoes(sentence, words))

    def _unquote(self, memory: Memory, message: int, struck: Collection[str]) -> None:
        """Another fact from the same sentence stays, in its own words."""
        quoted = next(source.quote for source in memory.sources if source.message == message).split("\n")
        left = [sentence for sentence in quoted if sentence not in struck]
        if memory.kind == "summary" or (memory.origin == "sifted" and not left):
            memories.remove(self._tx, self._bond.user, [memory])
        elif left != quoted:
            memories.requote(self._tx, memory.pk, message, "\n".join(left))


def _tells(turn: Message) -> bool:
    said: Sequence[str] = sentences(turn.content)
    return any(len(essence(sentence)) > 3 and not claims.only_asks(sentence) for sentence in said)


def _repeats_any(sayings: Collection[frozenset[str]], sentence: str) -> bool:
    """Either may be a part of the other: a note puts a time and a speaker first, and cuts at other places."""
    words = telling(sentence)
    return any(max(share(words, saying), share(saying, words)) >= SAYS_IT for saying in sayings)


def _echoes(sentence: str, words: frozenset[str]) -> bool:
    shared = words & words_in(sentence)
    return len(shared) > 1 or any(len(word) > 1 for word in shared)
