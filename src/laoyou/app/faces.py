"""Use cases of a face: log in by it, confirm it by name, register it."""

from collections.abc import Sequence

from laoyou.app.camera import Camera
from laoyou.app.people import check_name, chosen_id
from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Conflict, Invalid, Unavailable
from laoyou.domain.faces import Sighting, Verdict
from laoyou.domain.limits import check_label, check_text
from laoyou.domain.people import Login
from laoyou.identity import eyes
from laoyou.models.network import Vector
from laoyou.store import faces, users

WORDING = "Consent was given to keep a face template, so as to be recognised."
WORDING_CHARS = 5_000


class Faces:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    def camera(self) -> Camera:
        """For a stream of frames. Close it when the stream ends."""
        return Camera(self._rooms)

    def login(self, frame: bytes) -> Sighting:
        """Who is in one picture. A still picture does not prove that they are there."""
        return self.camera().see(frame).sighting

    def confirm(self, ticket: str, answer: str) -> Login:
        """Let in a familiar face whose owner gives the right name."""
        rooms = self._rooms
        check_label("answer", answer.strip())
        with rooms.tickets.redeem(ticket) as claim:
            with rooms.db.write() as tx:
                close = [user for pk in claim.users if (user := users.by_pk(tx, pk))]
                login = rooms.log_in(tx, rooms.tickets.named(claim, close, answer), limited=True)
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
    ) -> Login:
        """Keep the templates of a face, from pictures or from the frames that a ticket stands for."""
        if consent is not True:
            raise Invalid(
                "A face is kept only with its owner's consent. Send consent=true.", code="no_consent"
            )
        if bool(frames) == bool(ticket):
            raise Invalid("Send one or more frame files, or a ticket, and not both.")
        person = (chosen_id(user_id), check_name(user_name), check_text("wording", wording, WORDING_CHARS))
        if not ticket:
            return self._enrol(eyes.looks_of_one(self._rooms.face_model.get(), frames), *person)
        with self._rooms.tickets.redeem(ticket) as claim:
            claim.login = self._enrol(claim.looks, *person)
            return claim.login

    def _enrol(self, looks: Vector, user_id: str, user_name: str, wording: str) -> Login:
        rooms = self._rooms
        model, now = rooms.face_model.get().name, rooms.clock()
        with (
            rooms.db.write() as tx
        ):  # matched under the write lock, so one face cannot register twice at once
            if faces.model_in_use(tx) not in (None, model):
                raise Unavailable(
                    "Another process has registered faces with another model. Restart this one."
                )
            user = users.ensure(tx, user_id, now, user_name)
            for look in looks:
                match = rooms.gallery.match(model, look[None])
                if match.verdict is Verdict.KNOWN and match.users != (user.pk,):
                    raise Conflict(
                        "This face is already registered. Log in with it.", code="already_registered"
                    )
            rooms.gallery.enrol(tx, user.pk, model, looks, now)
            faces.record_consent(tx, user.pk, wording, now)
            return rooms.log_in(tx, user)
