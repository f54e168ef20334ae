"""Files that come with a message: their link to it, and what the avatar is told of them."""

import time
from collections.abc import Callable, Collection, Sequence
from itertools import filterfalse

from laoyou.app.intake import Intake
from laoyou.app.rooms import Rooms
from laoyou.domain.errors import NotFound, TooLarge
from laoyou.domain.limits import FILES_A_MESSAGE, check_label
from laoyou.domain.media import Media, Record
from laoyou.domain.messages import Language, Message
from laoyou.domain.people import Bond
from laoyou.language.sentences import sentences
from laoyou.language.terms import clip
from laoyou.memory import claims, shown
from laoyou.memory.prompts import phrase
from laoyou.store import jobs, media, messages, moments
from laoyou.store.database import Tx

POLL_SECONDS = 0.05


def check_number(count: int) -> None:
    if count > FILES_A_MESSAGE:
        raise TooLarge(f"A message may come with {FILES_A_MESSAGE} files. Send the others by themselves.")


def find(tx: Tx, bond: Bond, media_ids: Collection[str]) -> list[Media]:
    check_number(len(media_ids))
    files = [media.by_id(tx, check_label("media_ids", media_id)) for media_id in dict.fromkeys(media_ids)]
    if not all(file and Bond(file.user, file.avatar_id) == bond for file in files):
        raise NotFound("This person has shown this avatar no file with one of those ids. Upload it first.")
    return list(filter(None, files))


def attach(rooms: Rooms, intake: Intake, tx: Tx, files: Sequence[Media], message: Message | None) -> None:
    """A picture that was read before is described again, with the new question in mind."""
    for file in files:
        if message and moments.link(tx, file, message, shown.kind_words(file.kind)):
            jobs.ask_to_index(tx, file.user, rooms.clock())
            if rooms.vision and file.kind == "image" and not (file.waits_for or file.error):
                intake.ask(tx, file, "describe")


def note_reply(tx: Tx, bond: Bond, media_ids: Collection[str], reply_id: str) -> None:
    """So that what it repeats of a file can go with the file."""
    for media_id in media_ids:
        if (file := media.by_id(tx, media_id)) and (reply := messages.by_id(tx, bond.user, reply_id)):
            moments.link_reply(tx, file, reply)


def await_reading(
    rooms: Rooms, media_ids: Collection[str], seconds: float, is_unread: Callable[[Media], bool]
) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        with rooms.db.read() as tx:
            if not any((file := media.by_id(tx, each)) and is_unread(file) for each in media_ids):
                return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_SECONDS)


def told(tx: Tx, media_ids: Collection[str], language: Language, tokens: int) -> str:
    """From the files' notes, which have lost whatever the person had forgotten."""
    parts = []
    for file in filter(None, (media.by_id(tx, media_id) for media_id in media_ids)):
        note, kind = messages.by_id(tx, file.user, file.id), phrase(file.kind, language)
        if note and note.text:
            lines = (
                " ".join(filterfalse(claims.is_order, sentences(line))) for line in note.text.split("\n")
            )
            parts.append(clip("\n".join(lines), max(tokens // len(media_ids), 10)))
        elif not file.concealed and (file.error or file.status == "pending"):
            parts.append(
                phrase("unreadable" if file.error else "still_reading", language, kind=kind, error=file.error)
            )
    return "\n".join([phrase("files", language), *parts]) if parts else ""


def briefly(tx: Tx, media_ids: Collection[str]) -> list[str]:
    files = filter(None, (media.by_id(tx, media_id) for media_id in media_ids))
    records = (Record(file, tuple(m for m in moments.of(tx, file) if not m.struck)) for file in files)
    return [record.summary for record in records if record.summary]
