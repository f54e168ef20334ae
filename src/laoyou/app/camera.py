"""One camera's stream of frames: who sits down, whether they are really there, and when they leave."""

from datetime import datetime, timedelta
from itertools import count

from laoyou.app.people import leave
from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Forbidden
from laoyou.domain.faces import Prompt, Sighting, Tracked, Verdict, View
from laoyou.domain.people import Device
from laoyou.identity.frames import decode
from laoyou.identity.glimpse import Glimpse
from laoyou.identity.liveness import Challenge, Outcome, Passive
from laoyou.identity.tickets import TICKET_SECONDS, Claim
from laoyou.identity.tracks import Tracks
from laoyou.identity.visit import Sameness, Visit
from laoyou.store import faces, users

RENEW_TICKET = timedelta(seconds=TICKET_SECONDS / 2)
REFUSAL = timedelta(seconds=2)
TURNS, MOST_TURNS = 3, 6
NO_CAMERA = "A device with an owner has no camera. Make another key for one."


class Camera:
    """Serves one thread at a time. Without a `device` it is the operator's, and checks no liveness."""

    def __init__(self, rooms: Rooms, device: Device | None) -> None:
        if device and device.owner_id is not None:  # or whoever it failed to know would pass for the owner
            raise Forbidden(NO_CAMERA)
        self._rooms, self._device = rooms, device
        self._seat = rooms.presence.open(device) if device else None
        self._tracks = Tracks()
        self._numbers = count(1)
        self._visit: Visit | None = None
        self._attempt: tuple[str, int] = ("", 0)
        """The device, and whom the face in the challenge resembles."""
        self._refused_until = rooms.clock()

    def see(self, picture: bytes) -> View:
        frame, model = decode(picture), self._rooms.sight.model.get()
        self.tick()
        now = self._rooms.clock()
        found, face = self._tracks.find(model, frame.pixels, now)
        if isinstance(face, Verdict):
            sighting = self._check(None, now, face)
        else:
            track = next(track for track, other in found.items() if other is face)
            sighting = self._recognise(Glimpse(model, frame.pixels, face), track, now)
        if self._seat:
            self._seat.visit = self._visit.number if self._visit else self._seat.visit
            self._seat.frame_at, self._seat.is_sure = now, sighting.status in (Verdict.KNOWN, Verdict.NO_FACE)
            self._rooms.presence.seat(self._seat, self._visit.claim.login if self._visit else None)
        boxes = [Tracked(frame.as_sent(face.box), track) for track, face in found.items()]
        return View(boxes, sighting, self._visit.number if self._visit else None)

    def tick(self) -> None:
        """Notice that the person has left. Call this now and then while no frames come."""
        if visit := self._visit:
            login, is_away = visit.claim.login, self._rooms.clock() - visit.seen_at > self._rooms.away
            if is_away or (login and not self._rooms.keys.holder(login.token)):
                self._end()

    def dismiss(self) -> None:
        """End the visit at once."""
        self._end()

    def close(self) -> None:
        """Losing the camera is like the person looking away: their token has the same few seconds left."""
        try:
            self._end(self._rooms.away)
        finally:
            if self._seat:
                self._rooms.presence.close(self._seat)

    def _end(self, grace: timedelta = timedelta()) -> None:
        visit, self._visit = self._visit, None
        if visit is None:
            return
        if self._seat:
            self._rooms.presence.seat(self._seat, None)
        if not grace:
            visit.claim.discard()
        if login := visit.claim.login:
            leave(self._rooms, login.user.user_id, login.token, grace)

    def _recognise(self, glimpse: Glimpse, track: int, now: datetime) -> Sighting:
        sameness = self._sameness(self._visit, glimpse, track, now) if self._visit else Sameness.OTHER
        if sameness is Sameness.OTHER:
            if self._visit and self._visit.check and self._visit.check.has_begun:
                self._refused_until = now + REFUSAL
            self._end()
            if refusal := self._begin(glimpse, track, now):
                return refusal
        visit = self._visit
        if visit is None or visit.check or sameness is Sameness.UNSURE:
            is_proof = sameness in (Sameness.SAME, Sameness.OTHER)
            sighting = self._check(glimpse if is_proof else None, now, Verdict.CHECKING)
            if visit is None or visit.check or sameness is Sameness.UNSURE:
                return sighting
        return self._verdict(visit, glimpse, now)

    def _sameness(self, visit: Visit, glimpse: Glimpse, track: int, now: datetime) -> Sameness:
        if sameness := visit.recalls(glimpse, track, now):
            return sameness
        gallery, model = self._rooms.gallery, self._rooms.sight.model.get().name
        if (login := visit.claim.login) and glimpse.is_clear:
            alone = gallery.match(model, glimpse.quick_look[None])
            if alone.verdict is Verdict.KNOWN:  # even a look-alike, who could pass for the person in the seat
                return (
                    visit.accept(glimpse, track, now) if alone.users == (login.user.pk,) else Sameness.OTHER
                )
        return visit.compares(glimpse, track, now, gallery.thresholds(model))

    def _begin(self, glimpse: Glimpse, track: int, now: datetime) -> Sighting | None:
        """A visit, unless there is a reason to give."""
        rooms, device = self._rooms, self._device
        liveness = device.liveness if device else "off"
        if now < self._refused_until:
            return Sighting(Verdict.NOT_LIVE)
        if not (glimpse.is_clear if liveness == "off" else glimpse.is_frontal):
            if liveness == "challenge":
                return Sighting(Verdict.CHECKING, prompt=Prompt.FACE_FRONT)
            return Sighting(Verdict.NO_FACE if liveness == "off" else Verdict.CHECKING)
        claim = Claim(glimpse.look[None], device)
        visit = Visit(
            next(self._numbers), track, claim, now, Passive(glimpse) if liveness == "passive" else None, now
        )
        if device and liveness == "challenge":
            close = rooms.gallery.match(rooms.sight.model.get().name, claim.looks).users
            self._attempt = device.device_id, close[0] if close else 0
            if wait := rooms.challenges.wait(self._attempt):
                self._refused_until = now + min(wait, REFUSAL)
                return Sighting(Verdict.NOT_LIVE)
            # Each failure lengthens the challenge, so that a recording does not win by trying often.
            visit.check = Challenge(
                glimpse, now, min(TURNS + bool(close) * rooms.challenges.count(self._attempt), MOST_TURNS)
            )
        visit.accept(glimpse, track, now)
        self._visit = visit
        return None

    def _check(self, glimpse: Glimpse | None, now: datetime, status: Verdict) -> Sighting:
        visit, challenges = self._visit, self._rooms.challenges
        if not (visit and visit.check):
            return Sighting(status)
        had_begun, outcome = visit.check.has_begun, visit.check.see(glimpse, now)
        if visit.check.has_begun and not had_begun and challenges.begin(self._attempt):
            outcome = Outcome.FAILED
        if outcome is Outcome.FAILED:
            self._refused_until = now + REFUSAL
            self._end()
            return Sighting(Verdict.NOT_LIVE)
        prompt = visit.check.prompt
        if outcome is Outcome.LIVE:
            challenges.succeed(self._attempt)
            visit.check = None
        return Sighting(status, prompt=prompt)

    def _verdict(self, visit: Visit, glimpse: Glimpse, now: datetime) -> Sighting:
        claim = visit.claim
        if not (claim.login or visit.is_decided):
            visit.is_decided = True
            self._decide(claim, glimpse, now)
        if claim.login:
            return Sighting(Verdict.KNOWN, claim.login)
        if visit.ticket is None or now - visit.ticket[1] > RENEW_TICKET:
            visit.ticket = self._rooms.tickets.issue(claim), now
        return Sighting(Verdict.FAMILIAR if claim.users else Verdict.STRANGER, ticket=visit.ticket[0])

    def _decide(self, claim: Claim, glimpse: Glimpse, now: datetime) -> None:
        rooms = self._rooms
        match = rooms.sight.match(claim, glimpse)
        if match.verdict is not Verdict.KNOWN:
            return
        with claim.lock:
            with rooms.db.write() as tx:
                user = users.by_pk(tx, match.users[0])
                if claim.login or not user or not faces.of(tx, user.pk):
                    return
                login = rooms.log_in(tx, user)
                if match.is_sure and match.is_new and self._device and self._device.liveness != "off":
                    rooms.gallery.enrol(
                        tx, user.pk, rooms.sight.model.get().name, claim.looks[:1], now, learned=True
                    )
            claim.login = login
