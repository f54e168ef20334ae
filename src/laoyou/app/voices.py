"""Use cases of a person's voice: enrol it, withdraw it, and log in by it with a PIN."""

from laoyou.app.intake import Intake
from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Invalid, Unauthorized
from laoyou.domain.limits import WORDING_CHARS, check_label, check_text
from laoyou.domain.people import Device, Login
from laoyou.store import consents, pins, users, voices

WORDING = "Consent was given to keep a voice template, so as to be named in one's own recordings."


class Voices:
    def __init__(self, rooms: Rooms, intake: Intake) -> None:
        self._rooms, self._intake = rooms, intake

    def enrol(self, user_id: str, recording: bytes, *, consent: bool, wording: str = WORDING) -> None:
        """From a sentence or two of theirs, which are not kept. It replaces any earlier one."""
        rooms = self._rooms
        if consent is not True:
            raise Invalid(
                "A voice is kept only with its owner's consent. Send consent=true.", code="no_consent"
            )
        check_text("wording", wording, WORDING_CHARS)
        rooms.require(user_id)
        vector = rooms.voice_in(recording)
        with rooms.db.write() as tx:
            user = rooms.require(user_id)
            rooms.voiceprints.enrol(tx, user.pk, vector)
            consents.record(tx, user.pk, "voice", wording, rooms.clock())
            self._intake.renamed(tx, user.pk, rooms.voiceprints.rename(tx, user))

    def withdraw(self, user_id: str) -> None:
        """Delete the template, and the names that it gave. Their recordings stay."""
        rooms = self._rooms
        with rooms.db.erase() as tx:
            user = rooms.require(user_id)
            voices.withdraw(tx, user.pk)
            consents.withdraw(tx, user.pk, "voice", rooms.clock())
            self._intake.renamed(tx, user.pk, rooms.voiceprints.rename(tx, user))

    def log_in(self, recording: bytes, pin: str, device: Device | None = None) -> Login:
        """The voice stands in for the name. Anyone can play a recording, so the PIN is always needed."""
        rooms = self._rooms
        check_label("pin", pin)
        vector = rooms.voice_in(recording)
        with rooms.db.read() as tx:
            close = [user for user in rooms.voiceprints.close_to(tx, vector) if pins.of(tx, user)]
        user, by_pin = rooms.answers.among(close, pin, device) or (None, False)
        with rooms.db.write() as tx:
            if not (user and by_pin and users.by_pk(tx, user.pk)):
                raise Unauthorized("That voice and PIN do not go together. Try again.", code="wrong_pin")
            return rooms.log_in(tx, user)
