"""One camera's stream of frames: who sits down, and when they leave."""

from datetime import datetime, timedelta
from itertools import count

from laoyou.app.people import leave
from laoyou.app.rooms import Rooms
from laoyou.domain.faces import Sighting, Tracked, Verdict, View
from laoyou.identity.frames import decode
from laoyou.identity.matching import THRESHOLDS, Match, speaker
from laoyou.identity.tickets import TICKET_SECONDS, Claim
from laoyou.identity.tracks import Tracks
from laoyou.identity.visit import GRACE, Visit
from laoyou.models.network import Vector
from laoyou.store import users

RENEW_TICKET = timedelta(seconds=TICKET_SECONDS / 2)


class Camera:
    """Serves one thread at a time."""

    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms
        self._tracks = Tracks()
        self._numbers = count(1)
        self._visit: Visit | None = None

    def see(self, picture: bytes) -> View:
        frame = decode(picture)
        model = self._rooms.face_model.get()
        self.tick()
        found = model.detect(frame.pixels)
        tracks = self._tracks.follow([face.box for face in found])
        face = speaker(found)
        if isinstance(face, Verdict):
            sighting = Sighting(face)
        else:
            track = next(track for track, other in zip(tracks, found, strict=True) if other is face)
            sighting = self._recognise(model.name, model.embed(frame.pixels, face), track)
        boxes = [Tracked(frame.as_sent(face.box), track) for face, track in zip(found, tracks, strict=True)]
        return View(boxes, sighting, self._visit.number if self._visit else None)

    def tick(self) -> None:
        """Notice that the person has left. Call this now and then while no frames come."""
        visit = self._visit
        if visit is None:
            return
        login = visit.claim.login
        if visit.is_over(self._rooms.clock()) or (login and not self._rooms.keys.holder(login.token)):
            self._end()

    def close(self) -> None:
        """Losing the camera is like the person looking away: their token has the same few seconds left."""
        self._end(GRACE)

    def _end(self, grace: timedelta = timedelta()) -> None:
        visit, self._visit = self._visit, None
        if visit is None:
            return
        visit.claim.void = not grace
        if login := visit.claim.login:
            leave(self._rooms, login.user.user_id, login.token, grace)

    def _recognise(self, model: str, look: Vector, track: int) -> Sighting:
        """A token is given out only with a frame that shows its owner."""
        rooms, now = self._rooms, self._rooms.clock()
        if visit := self._visit:
            alone = rooms.gallery.match(model, look[None])
            if self._is_someone_else(visit, alone):
                self._end()
            elif not visit.continues(look, track, now, THRESHOLDS[model]):
                if alone.verdict is not Verdict.KNOWN and not visit.is_over(now):
                    return Sighting(Verdict.CHECKING)
                if alone.verdict is Verdict.KNOWN and visit.claim.login:
                    visit.resume(track, now)
                else:
                    self._end()
        visit = self._visit = self._visit or Visit(next(self._numbers), track, Claim(look[None], ()), now)
        if visit.claim.login is None:
            self._decide(visit, rooms.gallery.match(model, visit.claim.looks))
        if visit.claim.login:
            return Sighting(Verdict.KNOWN, visit.claim.login)
        return Sighting(
            Verdict.FAMILIAR if visit.claim.users else Verdict.STRANGER, ticket=self._ticket(visit, now)
        )

    def _is_someone_else(self, visit: Visit, match: Match) -> bool:
        """Even a look-alike, who could pass for the person in the seat, ends their visit."""
        login = visit.claim.login
        return login is not None and match.verdict is Verdict.KNOWN and match.users != (login.user.pk,)

    def _decide(self, visit: Visit, match: Match) -> None:
        """A face that has come close once stays familiar, so the question on the screen does not flicker."""
        claim = visit.claim
        claim.users = match.users or claim.users
        if match.verdict is Verdict.KNOWN:
            with self._rooms.db.write() as tx:
                user = users.by_pk(tx, match.users[0])
                login = self._rooms.log_in(tx, user) if user else None
            claim.login = login

    def _ticket(self, visit: Visit, now: datetime) -> str:
        if visit.ticket is None or visit.ticket_at is None or now - visit.ticket_at > RENEW_TICKET:
            visit.ticket, visit.ticket_at = self._rooms.tickets.issue(visit.claim), now
        return visit.ticket
