"""A person's export, restored: what they had forgotten stays so. Faces and PINs do not move."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from uuid import NAMESPACE_OID, uuid5

from laoyou.app.intake import Intake
from laoyou.app.rooms import Rooms
from laoyou.domain.limits import MESSAGES_AT_ONCE
from laoyou.domain.media import Media, Probe
from laoyou.domain.memories import Memory
from laoyou.domain.messages import Message, Stage
from laoyou.domain.people import Bond, User
from laoyou.imports.archives import Archive, File
from laoyou.memory import shown, topics
from laoyou.memory.keeping import digest
from laoyou.store import jobs, media, memories, messages, moments, users
from laoyou.store.blobs import Blob
from laoyou.store.database import Tx


def restore(rooms: Rooms, intake: Intake, archive: Archive, user_id: str) -> tuple[int, int, int, int]:
    """How many messages, memories and files were new, and how many were not."""
    with ExitStack() as stack:
        arrived = []
        for file in archive.files:
            with archive.zip.open(file.path) as source:
                blob = stack.enter_context(rooms.blobs.arriving(source, rooms.clock()))
            arrived.append((file, blob, rooms.annexes["desk"].call("probe", blob.path, file.media.encoding)))
        with rooms.db.write() as tx:
            known = users.find(tx, user_id)
            user = users.ensure(tx, user_id, rooms.clock(), None if known and known.name else archive.name)
            restoring = _Restoring(rooms, tx, user)
            files = sum(restoring.file(intake, *each) for each in arrived)
            said = restoring.messages(archive.messages)
            kept = restoring.memories(archive.memories)
            jobs.ask_to_index(tx, user.pk, rooms.clock())
    return (
        said,
        kept,
        files,
        len(archive.messages) + len(archive.memories) + len(arrived) - said - kept - files,
    )


class _Restoring:
    def __init__(self, rooms: Rooms, tx: Tx, user: User) -> None:
        self._rooms, self._tx, self._user = rooms, tx, user
        self._files: dict[str, Media] = {}
        """By their ids in the archive."""
        self._new: set[str] = set()
        """The ids, in the archive, of the messages and files that were added."""

    def _own(self, archived_id: str) -> str:
        """For an id that another person of this store has."""
        return uuid5(NAMESPACE_OID, f"{self._user.user_id} {archived_id}").hex

    def file(self, intake: Intake, file: File, blob: Blob, found: Probe) -> bool:
        tx, was = self._tx, file.media
        twins = media.with_content(tx, self._user.pk, blob.sha256)
        if twin := next((twin for twin in twins if twin.avatar_id == was.avatar_id), None):
            self._files[was.id] = twin
            return False
        media_id = self._own(was.id) if media.by_id(tx, was.id) else was.id
        new = Media(
            media_id,
            self._user.pk,
            was.avatar_id,
            found.kind,
            found.mime,
            was.name,
            blob.size,
            blob.sha256,
            blob.name,
            was.at,
        )
        media.add(
            tx,
            replace(
                new,
                duration=found.duration,
                speakers=was.speakers,
                encoding=was.encoding,
                concealed=was.concealed,
            ),
        )
        kept = self._files[was.id] = media.by_id(tx, media_id) or new
        moments.add(tx, kept, file.struck)
        self._rooms.voiceprints.keep(
            tx, self._user, kept, [replace(voice, is_owner=False) for voice in file.voices]
        )
        intake.ask(tx, kept)
        self._new.add(was.id)
        return True

    def _id(self, archived_id: str) -> str:
        """A file's note and its context have ids that begin with the file's."""
        media_id, mark, rest = archived_id.partition(":")
        return self._files[media_id].id + mark + rest if media_id in self._files else archived_id

    def messages(self, said: Sequence[Message]) -> int:
        tx, user, count = self._tx, self._user.pk, 0
        for start in range(0, len(said), MESSAGES_AT_ONCE):
            batch = said[start : start + MESSAGES_AT_ONCE]
            taken = messages.taken(tx, user, [self._id(message.id) for message in batch])
            fresh = [message for message in batch if self._id(message.id) not in taken]
            self._new.update(message.id for message in fresh)
            count += len(fresh)
            if fresh:
                messages.add(
                    tx,
                    user,
                    [replace(m, id=self._id(m.id)) for m in fresh],
                    [m.stage != Stage.EXTRACTED for m in fresh],
                )
            for message in fresh:
                for file in filter(None, map(self._files.get, message.media_ids)):
                    if stored := messages.by_id(tx, user, self._id(message.id)):
                        moments.link(tx, file, stored, shown.kind_words(file.kind))
            for avatar_id in {message.avatar_id for message in fresh if message.stage == Stage.NEW}:
                jobs.ask_now(tx, Bond(user, avatar_id), "leave", self._rooms.clock())
        return count

    def _source(self, memory: Memory, archived_id: str) -> Message | None:
        """A file's note is made again when the file is read. Until then a blank one stands for it."""
        tx, user, message_id = self._tx, self._user.pk, self._id(archived_id)
        if (file := self._files.get(archived_id)) and not messages.by_id(tx, user, message_id):
            blank = Message(
                0, file.id, file.avatar_id, memory.conversation_id or file.id, "file", None, file.at, "", ""
            )
            messages.add(tx, user, [replace(blank, stage=Stage.EXTRACTED)], [False])
        return messages.by_id(tx, user, message_id)

    def memories(self, kept: Sequence[tuple[Memory, str | None]]) -> int:
        """One whose sources were all here before has been imported already, and perhaps forgotten since."""
        tx, user, pks = self._tx, self._user.pk, dict[str, int]()
        wanted = {m.id for m, _ in kept if not m.sources or any(s.message_id in self._new for s in m.sources)}
        for memory, successor in kept:
            is_orphan = memory.ending == "corrected" and successor not in wanted
            if (
                memory.id not in wanted
                or is_orphan
                or any(memories.by_id(tx, user, i) for i in (memory.id, self._own(memory.id)))
            ):
                continue
            cited = ((source, self._source(memory, source.message_id)) for source in memory.sources)
            sources = tuple(replace(source, message=said.pk) for source, said in cited if said)
            new = replace(
                memory,
                id=self._own(memory.id) if memories.exists(tx, memory.id) else memory.id,
                sources=sources,
                replaced_by=None,
            )
            is_own_word = memory.kind == "fact" and memory.ending != "corrected" and not memory.is_from_a_file
            topic = topics.of(memory.text, memory.at.date()) if is_own_word else None
            pks[memory.id] = memories.add(
                tx,
                user,
                new,
                digest(memory.text) if memory.kind == "fact" else 0,
                topic.name if topic else None,
            )
        for memory, successor in kept:
            if memory.id in pks and memory.until:
                memories.amend(tx, user, [pks[memory.id]], replaced_by=pks.get(successor or ""))
        return len(pks)
