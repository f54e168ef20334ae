"""Use cases of a file: take it in, look at it, name a speaker, delete it."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import IO
from uuid import uuid4

from laoyou.app import attachments, history
from laoyou.app.intake import Intake
from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Invalid, NotFound, TooOften, Unavailable
from laoyou.domain.limits import LABEL_CHARS, SPEAKERS, WAITING_FILES, check_count, check_label, check_text
from laoyou.domain.media import Media, MediaKind, Probe, Record
from laoyou.domain.messages import NewMessage, Page
from laoyou.domain.people import DEFAULT_AVATAR, Bond
from laoyou.history import log
from laoyou.memory.forgetting import Forgetting
from laoyou.store import jobs, media, memories, messages, moments, users, voices
from laoyou.store.database import Tx

File = str | Path | bytes | IO[bytes]
STILL_SIDES = range(16, 2_049)
_NOTHING = "This person has no file with that id."


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    if not isinstance(file, str | Path):
        yield io.BytesIO(file) if isinstance(file, bytes) else file
        return
    try:
        source = Path(file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise Invalid(f"{file} cannot be read: {error.strerror}.") from None
    with source:
        yield source


def _tidy(name: str) -> str:
    """A browser may send a whole path."""
    return re.sub(r".*[/\\]|[\0-\x1f\x7f\ud800-\udfff]", "", name, flags=re.DOTALL)[-LABEL_CHARS:]


class Files:
    """`user_id` is whose file it must be. None is the operator's: it may be anyone's."""

    def __init__(self, rooms: Rooms, intake: Intake) -> None:
        self._rooms, self._intake = rooms, intake

    def add(
        self,
        user_id: str,
        file: File,
        avatar_id: str = DEFAULT_AVATAR,
        *,
        name: str | None = None,
        context: str = "",
        speakers: int | None = None,
        encoding: str | None = None,
        at: datetime | None = None,
    ) -> str:
        """Its id, once it is on disk. It is read in the background. The same content gets the same id."""
        rooms = self._rooms
        check_label("user_id", user_id)
        check_label("avatar_id", avatar_id)
        log.check([NewMessage("user", check_text("context", context, blank=True), at=at)])
        speakers = speakers if speakers is None else check_count("speakers", speakers, SPEAKERS)
        encoding = encoding if encoding is None else check_label("encoding", encoding)
        name = _tidy(name or (str(file) if isinstance(file, str | Path) else ""))
        at = (at or rooms.clock()) if at is None or at.tzinfo else at.astimezone()
        with opened(file) as source, rooms.blobs.arriving(source, rooms.clock()) as blob:
            found: Probe = rooms.annexes["desk"].call("probe", blob.path, encoding)
            with rooms.db.write() as tx:
                user = users.ensure(tx, user_id, rooms.clock()).pk
                new = Media(
                    uuid4().hex,
                    user,
                    avatar_id,
                    found.kind,
                    found.mime,
                    name,
                    blob.size,
                    blob.sha256,
                    blob.name,
                    at,
                )
                kept = self._keep(
                    tx, replace(new, duration=found.duration, speakers=speakers, encoding=encoding)
                )
                users.saw(tx, user, rooms.clock())
                if context.strip():
                    said = NewMessage(
                        "user", context, f"{kept.id}:{sha256(context.encode()).hexdigest()[:8]}", at=at
                    )
                    history.write(rooms, tx, Bond(user, avatar_id), [said])
                    attachments.attach(
                        rooms, self._intake, tx, [kept], messages.by_id(tx, user, said.id or "")
                    )
        return kept.id

    def _keep(self, tx: Tx, new: Media) -> Media:
        twins = media.with_content(tx, new.user, new.sha256)
        old = next((twin for twin in twins if twin.avatar_id == new.avatar_id), None)
        if old is None:
            if media.count_waiting(tx, new.user) >= WAITING_FILES:
                raise TooOften(f"{WAITING_FILES:,} of this person's files wait to be read. Send more later.")
            media.add(tx, new)
        else:
            hints = {"speakers": new.speakers or old.speakers, "encoding": new.encoding or old.encoding}
            if not (
                old.concealed or old.error or hints != {"speakers": old.speakers, "encoding": old.encoding}
            ):
                return old
            if old.concealed:  # what is shown anew is remembered anew
                moments.remove(tx, old)
            media.amend(tx, old, concealed=False, status="pending", progress=0, error=None, **hints)
        self._intake.ask(tx, _theirs(tx, (old or new).id, None))
        return _theirs(tx, (old or new).id, None)

    def get(self, media_id: str, user_id: str | None = None) -> Record:
        with self._rooms.db.read() as tx:
            file = _theirs(tx, media_id, user_id)
            said = messages.by_pks(tx, moments.linked(tx, file))
            sources = [*said, *filter(None, [messages.by_id(tx, file.user, file.id)])]
            return Record(
                file,
                tuple(moments.of(tx, file)),
                tuple(
                    replace(voice, vector=b"") for voice in self._rooms.voiceprints.heard(tx, file.user, file)
                ),
                sources[0].conversation_id if sources else None,
                tuple(message.id for message in said),
                tuple(
                    m.id for m in memories.citing(tx, [source.pk for source in sources]) if m.kind == "fact"
                ),
            )

    def wait(self, media_id: str, seconds: float = 3_600) -> Record:
        """Until it is no longer pending."""
        if not attachments.await_reading(
            self._rooms, [media_id], seconds, lambda file: file.status == "pending"
        ):
            raise Unavailable("The file has not been read yet. Wait again, with the background running.")
        return self.get(media_id)

    def original(self, media_id: str, user_id: str | None = None) -> tuple[Media, Path]:
        with self._rooms.db.read() as tx:
            file = _theirs(tx, media_id, user_id)
        return file, self._rooms.blobs.path(file.blob)

    def still(self, media_id: str, user_id: str | None = None, second: float = 0, side: int = 640) -> bytes:
        """A picture, or a video's frame, as an upright JPEG of at most this side."""
        file, path = self.original(media_id, user_id)
        if file.kind not in ("image", "video"):
            raise Invalid("Only a picture or a video has a frame. Fetch its file instead.")
        if side not in STILL_SIDES or not 0 <= second <= (file.duration or second) < float("inf"):
            raise Invalid(
                f"side must be from {STILL_SIDES[0]} to {STILL_SIDES[-1]:,}, and second within the video."
            )
        jpeg: bytes = self._rooms.annexes["desk"].call(
            "still", path, second if file.kind == "video" else None, side
        )
        return jpeg

    def name_speaker(self, media_id: str, speaker: int, name: str | None, user_id: str | None = None) -> None:
        """In this file only: a voice is recognised elsewhere only if its owner enrolled it. None unnames."""
        rooms, name = self._rooms, name if name is None else check_label("name", name.strip())
        with rooms.db.write() as tx:
            file = _theirs(tx, media_id, user_id)
            voice = next(
                (v for v in rooms.voiceprints.heard(tx, file.user, file) if v.number == speaker), None
            )
            if voice is None:
                raise NotFound("This file has no speaker of that number. See its speakers once it is done.")
            voices.amend(tx, voice, name=name, is_owner=False)
            self._intake.renamed(tx, file.user, [voice])

    def delete(self, media_id: str, user_id: str | None = None) -> None:
        """The file, and all that came from it."""
        rooms = self._rooms
        with rooms.erasing(at_once=False) as tx:
            file = _theirs(tx, media_id, user_id)
            Forgetting(tx, rooms.recall, Bond(file.user, file.avatar_id)).file(file)
            jobs.ask_to_index(tx, file.user, rooms.clock())

    def list(
        self,
        user_id: str,
        avatar_id: str | None = None,
        kind: MediaKind | None = None,
        limit: int = 50,
        cursor: str | None = None,
    ) -> Page[Media]:
        """Newest first."""
        check_count("limit", limit)
        user = self._rooms.find(user_id, avatar_id)
        with self._rooms.db.read() as tx:
            return media.page(tx, user.pk, avatar_id, kind, limit, cursor) if user else Page([], None)


def _theirs(tx: Tx, media_id: str, user_id: str | None) -> Media:
    file = media.by_id(tx, check_label("media_id", media_id))
    owner = file and users.by_pk(tx, file.user)
    if not (file and owner and user_id in (None, owner.user_id)):
        raise NotFound(_NOTHING)
    return file
