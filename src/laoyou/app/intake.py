"""Background work on a file: local models read it, the language model describes it, and a note is made."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import cast

from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Invalid, LaoyouError, ModelDown, ModelFailed, NotFound
from laoyou.domain.media import Digest, Media, Moment, Record, Step, Voice, Work
from laoyou.domain.messages import Language, NewMessage
from laoyou.domain.people import Bond
from laoyou.history import log
from laoyou.language.script import essence, language_of, one_line
from laoyou.language.terms import clip
from laoyou.llm.protocol import LanguageModel, Line
from laoyou.media.order import Order
from laoyou.memory import backlog, description, shown
from laoyou.models.picture import PictureModel
from laoyou.store import jobs, media, messages, moments, progress, users
from laoyou.store.database import Tx
from laoyou.store.jobs import Job, JobKind

QUICK_SECONDS, QUICK_BYTES = 120, 2 * 2**20
TRY_AGAIN = timedelta(minutes=15)
RECENT_MESSAGES = 10
_FAULT = "laoyou failed on this file. Its log has the place."


def _reading_of(file: Media) -> Work:
    is_short = file.size <= QUICK_BYTES if file.duration is None else file.duration <= QUICK_SECONDS
    return "glance" if file.kind == "image" or is_short else "study"


class Intake:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    def ask(self, tx: Tx, file: Media, work: Work | None = None) -> None:
        """For its reading, unless other work is named."""
        work = work or _reading_of(file)
        media.amend(tx, file, waits_for=work)
        self._ask(tx, file.user, work)
        jobs.stop_backing_off(tx, self._rooms.clock(), file.user, work)

    def _ask(self, tx: Tx, user: int, kind: JobKind, delay: timedelta = timedelta()) -> None:
        jobs.ask_now(tx, Bond(user, ""), kind, self._rooms.clock() + delay)

    def resume(self) -> None:
        """A restart often follows the arrival of a model."""
        with self._rooms.db.write() as tx:
            for user in media.owners_of_incomplete(tx):
                self._ask(tx, user, "complete")
                for file in media.incomplete(tx, user):
                    if file.skipped.keys() == {"description"} and self._rooms.llm:
                        self.ask(tx, file, "describe")

    def perform(self, job: Job) -> None:
        """One file, and then the job goes to the back of the queue, so one album holds up nobody else."""
        rooms, user, work = self._rooms, job.bond.user, cast(Work, job.kind)
        if job.kind == "complete":
            self._complete(user)
            return
        with rooms.db.read() as tx:
            waiting = media.waiting(tx, user, work, 1)
        try:
            for file in waiting:
                (self._describe if work == "describe" else self._read)(file)
        except NotFound:
            pass  # it was deleted meanwhile
        except Exception as error:
            if not isinstance(error, LaoyouError):  # it would fail again, and the person's other files wait
                with rooms.db.write() as tx:
                    media.amend(tx, waiting[0], status="failed", error=_FAULT, waits_for=None)
            raise
        with rooms.db.write() as tx:
            if media.waiting(tx, user, work, 1):
                self._ask(tx, user, work)

    def _complete(self, user: int) -> None:
        rooms = self._rooms
        with rooms.db.read() as tx:
            steps = {step for file in media.incomplete(tx, user) for step in file.skipped}
        missing = rooms.annexes["study"].call("missing", steps) if steps - {"description"} else {}
        with rooms.db.write() as tx:
            for file in media.incomplete(tx, user):
                if (file.skipped.keys() & steps) - {"description", *missing}:
                    self.ask(tx, file)
            if missing and users.by_pk(tx, user):
                self._ask(tx, user, "complete", TRY_AGAIN)

    def _read(self, file: Media) -> None:
        rooms = self._rooms
        with rooms.db.read() as tx:
            known = rooms.voiceprints.heard(tx, file.user) if file.kind in ("audio", "video") else []
        others = tuple(voice for voice in known if voice.media != file.pk)
        order = Order(rooms.blobs.path(file.blob), file.kind, file.encoding, file.speakers, others)
        try:
            digest = rooms.annexes[_reading_of(file)].call("read", order, report=partial(self._report, file))
        except Invalid as error:
            digest = Digest(error=str(error))
        with rooms.db.read() as tx:
            language = self._language(tx, file, digest.moments)
        made = shown.worded(file, digest.moments, language)
        with rooms.db.write() as tx:
            current = _still(tx, file)
            if (current.speakers, current.encoding) == (file.speakers, file.encoding):  # or it is read again
                self._keep(tx, current, replace(digest, moments=tuple(made)), language)

    def _report(self, file: Media, share: float) -> None:
        with self._rooms.db.write() as tx:
            media.amend(tx, _still(tx, file), progress=round(min(share, 0.99), 3))

    def _keep(self, tx: Tx, file: Media, digest: Digest, language: Language) -> None:
        rooms, owner = self._rooms, users.by_pk(tx, file.user)
        struck = [moment for moment in moments.of(tx, file) if moment.struck]
        made = [replace(m, struck=file.concealed or _repeats(m, struck)) for m in digest.moments]
        voices = rooms.voiceprints.keep(tx, owner, file, digest.voices) if owner else []
        if file.kind != "image":
            made.append(replace(shown.summary(made, voices, language), struck=file.concealed))
        moments.remove(tx, file)
        moments.add(tx, file, made, PictureModel.name)
        jobs.ask_to_index(tx, file.user, rooms.clock())
        duration = file.duration if digest.duration is None else digest.duration
        media.amend(tx, file, duration=duration, skipped=dict(digest.skipped), error=digest.error)
        if digest.skipped:
            self._ask(tx, file.user, "complete", TRY_AGAIN)
        record = Record(file, tuple(made), tuple(voices))
        if (rooms.vision and description.views(record)) or (
            rooms.llm and description.of_whole(record, language)
        ):
            self.ask(tx, file, "describe")
        else:
            self._conclude(tx, _still(tx, file), None)

    def _describe(self, file: Media) -> None:
        rooms, fault = self._rooms, None
        try:
            if not self._ask_the_models(file):
                return
        except ModelDown as error:
            with rooms.db.write() as tx:
                for each in media.waiting(tx, file.user, "describe"):  # they are usable meanwhile
                    if each.status == "pending":
                        self._conclude(tx, each, "describe", str(error))
            raise
        except (ModelFailed, Invalid) as error:
            fault = str(error)
        with rooms.db.write() as tx:
            if (current := _still(tx, file)).waits_for == "describe":
                self._conclude(tx, current, None, fault)

    def _ask_the_models(self, file: Media) -> bool:
        """False if something was forgotten or asked meanwhile, so that it must be done again."""
        rooms = self._rooms
        with rooms.db.read() as tx:
            record, before = self._record(tx, file), _standing(tx, file)
            said = [message.text for message in messages.by_pks(tx, moments.linked(tx, file)) if message.text]
            language = self._language(tx, file, record.moments)

        def write(old: Moment, llm: LanguageModel, request: Sequence[Line]) -> bool:
            answer = llm.complete(request)
            text = clip(one_line(answer.text.replace("\0", "")), description.ANSWER_TOKENS)
            with rooms.db.write() as tx:
                progress.record(tx, Bond(file.user, file.avatar_id), answer.spent)
                if _standing(tx, _still(tx, file)) != before:
                    return False
                moments.rewrite(tx, file, replace(old, text=text, is_described=True, struck=False))
                jobs.ask_to_index(tx, file.user, rooms.clock())
            return True

        is_scene = file.kind == "video"
        side = description.FRAME_SIDE if is_scene else description.PICTURE_SIDE
        for looks in description.views(record) if (vision := rooms.vision) else ():
            path = rooms.blobs.path(file.blob)
            pictures = [rooms.annexes["desk"].call("still", path, look.frame_at, side) for look in looks]
            if vision and not write(
                looks[0], vision, description.of_pictures(pictures, said, language, is_scene=is_scene)
            ):
                return False
        with rooms.db.read() as tx:
            record = self._record(tx, file)
        request = description.of_whole(record, language)
        return not (rooms.clerk and request) or write(record.on("summary")[0], rooms.clerk, request)

    def _record(self, tx: Tx, file: Media) -> Record:
        return Record(
            file, tuple(moments.of(tx, file)), tuple(self._rooms.voiceprints.heard(tx, file.user, file))
        )

    def _conclude(self, tx: Tx, file: Media, waits_for: Work | None, undescribed: str | None = None) -> None:
        skipped: dict[Step, str] = {step: why for step, why in file.skipped.items() if step != "description"}
        skipped |= {"description": undescribed} if undescribed else {}
        status = "failed" if file.error else "done"
        media.amend(tx, file, status=status, progress=1, waits_for=waits_for, skipped=skipped)
        self.note(tx, file)

    def note(self, tx: Tx, file: Media) -> None:
        """Put what is known of the file in the log, from where it reaches extraction and the chat."""
        rooms, bond, record = self._rooms, Bond(file.user, file.avatar_id), self._record(tx, file)
        if all(moment.struck or moment.track == "summary" for moment in record.moments):
            return
        now, language = rooms.clock(), self._language(tx, file, record.moments)
        for old in record.on("summary"):  # a speaker may have been named, or a scene described
            new = shown.summary(record.moments, record.voices, language).text
            if not (old.is_described or old.struck or old.text == new):
                moments.rewrite(tx, file, replace(old, text=new))
        text = shown.note(file, record.moments, record.voices, language)
        if (note := messages.by_id(tx, file.user, file.id)) is None:
            stamped = log.stamp(
                tx, bond, [NewMessage("file", text, file.id, at=file.at)], now, memorable=True
            )
            messages.add(
                tx, file.user, stamped, backlog.holds(stamped, now, connected=bool(rooms.settings.llm_url))
            )
        elif note.text != text:
            messages.rewrite(tx, note, text)
        jobs.ask(tx, bond, "leave", now + timedelta(seconds=rooms.settings.idle_seconds))

    def renamed(self, tx: Tx, user: int, speakers: Sequence[Voice]) -> None:
        if not speakers:
            return
        moments.reread(tx, user, [(voice.media, voice.number) for voice in speakers])
        users.note_forgetting(tx, user)
        jobs.ask_to_index(tx, user, self._rooms.clock())
        for file in filter(None, (media.by_pk(tx, pk) for pk in {voice.media for voice in speakers})):
            self.note(tx, file)

    def _language(self, tx: Tx, file: Media, made: Sequence[Moment]) -> Language:
        """The person's, and failing that the file's."""
        recent = messages.recent(tx, Bond(file.user, file.avatar_id), RECENT_MESSAGES, file.at + timedelta(1))
        its_own = language_of(
            [m.text for m in made[:50] if m.track in ("speech", "text")], self._rooms.settings.language
        )
        return language_of([message.text for message in recent if message.role == "user"], its_own)


def _still(tx: Tx, file: Media) -> Media:
    """As it is now: it may have been forgotten, or have moved to another person."""
    if (current := media.by_pk(tx, file.pk)) is None:
        raise NotFound("The file has been deleted.")
    return current


def _standing(tx: Tx, file: Media) -> object:
    return file.user, file.waits_for, users.forgettings(tx, file.user), moments.linked(tx, file)


def _repeats(moment: Moment, struck: Sequence[Moment]) -> bool:
    """When a file is read again, what the person had forgotten stays forgotten."""

    def overlaps(other: Moment) -> bool:
        if moment.start is None or other.start is None:
            return essence(moment.text) == essence(other.text)
        return moment.start < (other.end or 0) and other.start < (moment.end or 0)

    return any(other.track == moment.track and overlaps(other) for other in struck)
