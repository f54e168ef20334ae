"""Use cases of a face: log in by it, confirm it, register it, withdraw it."""

from collections.abc import Sequence
from pathlib import Path

from laoyou.app.camera import Camera
from laoyou.app.people import check_name, chosen_id
from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Conflict, Forbidden, Invalid, TooLarge, TooOften, Unauthorized
from laoyou.domain.faces import Sighting, Verdict
from laoyou.domain.limits import WORDING_CHARS, check_label, check_text
from laoyou.domain.people import Device, Login
from laoyou.identity import eyes, thresholds
from laoyou.identity.calibration import MOST_PHOTOS, Calibration, calibrate
from laoyou.identity.frames import SUFFIXES, decode
from laoyou.identity.glimpse import Glimpse
from laoyou.identity.tickets import ANSWERS_A_TICKET, Claim
from laoyou.models.network import Vector
from laoyou.store import consents, faces, users

WORDING = "Consent was given to keep a face template, so as to be recognised."


class Faces:
    """`device` is the one that asks. Without it, the operator does."""

    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    def camera(self, device: Device | None = None) -> Camera:
        """For a stream of frames. Close it when the stream ends."""
        return Camera(self._rooms, device)

    def login(self, frame: bytes, device: Device | None = None) -> Sighting:
        """Who is in one picture. That proves no liveness, so a device that checks it is not told."""
        rooms, pixels = self._rooms, decode(frame).pixels
        if device and device.liveness != "off":
            return Sighting(Verdict.CHECKING)
        glimpse = eyes.look_at(rooms.sight.model.get(), pixels)
        if isinstance(glimpse, Verdict):
            return Sighting(glimpse)
        if not glimpse.is_clear:
            return Sighting(Verdict.NO_FACE)
        claim = Claim(glimpse.look[None], device)
        if rooms.sight.match(claim, glimpse).verdict is Verdict.KNOWN:
            with rooms.db.write() as tx:
                if user := users.by_pk(tx, claim.users[0]):
                    return Sighting(Verdict.KNOWN, rooms.log_in(tx, user))
        return Sighting(
            Verdict.FAMILIAR if claim.users else Verdict.STRANGER, ticket=rooms.tickets.issue(claim)
        )

    def confirm(self, ticket: str, answer: str, device: Device | None = None) -> Login:
        """Let in a familiar face whose owner gives their name, or their PIN if they set one."""
        rooms = self._rooms
        check_label("answer", answer.strip())
        with rooms.tickets.redeem(ticket, device) as claim:
            if claim.answers >= ANSWERS_A_TICKET:
                raise TooOften("Too many wrong answers. Register, or step away and come back.")
            right = rooms.answers.among(claim.users, answer, device)
            with rooms.db.write() as tx:
                if not (right and faces.of(tx, right[0].pk)):
                    claim.answers += 1
                    raise Unauthorized(
                        "That answer does not go with this face. Try again, or register.", code="wrong_answer"
                    )
                user, by_pin = right
                is_heir = user.pk in claim.known_before
                if is_heir:
                    rooms.gallery.enrol(tx, user.pk, rooms.sight.model.get().name, claim.looks, rooms.clock())
                login = rooms.log_in(tx, user, limited=not (by_pin or is_heir))
            claim.login = login
        return login

    def register(
        self,
        user_name: str,
        frames: Sequence[bytes] = (),
        *,
        consent: bool,
        ticket: str | None = None,
        user_id: str | None = None,
        wording: str = WORDING,
        device: Device | None = None,
    ) -> Login:
        """Keep the templates of a face, from pictures or from the frames that a ticket stands for."""
        rooms = self._rooms
        if device and (frames or user_id is not None):
            raise Forbidden("A device registers only by a ticket from its camera, and names no user_id.")
        if consent is not True:
            raise Invalid(
                "A face is kept only with its owner's consent. Send consent=true.", code="no_consent"
            )
        if bool(frames) == bool(ticket):
            raise Invalid("Send one or more frame files, or a ticket, and not both.")
        person = (chosen_id(user_id), check_name(user_name), check_text("wording", wording, WORDING_CHARS))
        model = rooms.sight.model.get()
        if not ticket:
            return self._enrol(
                eyes.looks_of_one(model, frames, rooms.gallery.thresholds(model.name)), *person
            )
        with rooms.tickets.redeem(ticket, device) as claim:
            claim.login = self._enrol(claim.looks, *person)
            return claim.login

    def _enrol(self, looks: Vector, user_id: str, user_name: str, wording: str) -> Login:
        rooms = self._rooms
        model, now = rooms.sight.model.get().name, rooms.clock()
        # Matched under the write lock, so that one face cannot register twice at once.
        with rooms.db.write() as tx:
            rooms.sight.require_current(tx)
            user = rooms.meet(tx, user_id, user_name)
            for look in looks:
                match = rooms.gallery.match(model, look[None])
                if match.is_sure and match.users != (user.pk,):
                    raise Conflict(
                        "This face is already registered. Log in with it.", code="already_registered"
                    )
            rooms.gallery.enrol(tx, user.pk, model, looks, now)
            consents.record(tx, user.pk, "face", wording, now)
            return rooms.log_in(tx, user)

    def withdraw(self, user_id: str) -> None:
        """Delete a person's templates, leaving no trace of them on disk. Their memories stay."""
        user = self._rooms.require(user_id)
        with self._rooms.db.erase() as tx:
            faces.remove(tx, user.pk, self._rooms.clock())

    def calibrate(self, folder: Path) -> Calibration:
        """Set this store's thresholds from photos, in a folder for each person. None of them is kept."""
        rooms, looks = self._rooms, dict[str, list[Vector]]()
        files = [f for f in sorted(folder.glob("*/*")) if f.suffix.lower() in SUFFIXES and f.name[0] != "."]
        if len(files) > MOST_PHOTOS:
            raise TooLarge(f"{folder} has {len(files):,} photos. Give at most {MOST_PHOTOS:,}.")
        model = rooms.sight.model.get()
        for file in files:
            try:
                seen = eyes.look_at(model, decode(file.read_bytes()).pixels)
            except (Invalid, TooLarge, OSError) as error:
                raise Invalid(f"{file}: {error}") from None
            if isinstance(seen, Glimpse) and seen.is_clear:
                looks.setdefault(file.parent.name, []).append(seen.look)
        made = calibrate(looks)
        with rooms.db.write() as tx:
            thresholds.put(tx, model.name, made.thresholds)
        return made
