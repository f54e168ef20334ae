"""The store's face model, and the ones that it has moved on from."""

from laoyou.domain.errors import Unavailable
from laoyou.domain.faces import Verdict
from laoyou.identity import eyes
from laoyou.identity.gallery import Gallery
from laoyou.identity.glimpse import Glimpse
from laoyou.identity.matching import Match
from laoyou.identity.tickets import Claim
from laoyou.models.faces import FaceModel
from laoyou.models.lazy import Lazy
from laoyou.models.shelf import Shelf
from laoyou.store import faces, settings
from laoyou.store.database import Database, Tx


class Sight:
    """No face image is kept to enrol again from, so a store stays with its model until told otherwise."""

    def __init__(self, db: Database, gallery: Gallery, shelf: Shelf, choice: str | None) -> None:
        self._db, self._gallery, self._shelf, self._choice = db, gallery, shelf, choice
        self.model = Lazy(self._choose)
        self._earlier: dict[str, Lazy[FaceModel]] = {}

    def _choose(self) -> FaceModel:
        with self._db.read() as tx:
            in_use = faces.models(tx)
            choices = {name: settings.get(tx, f"face_model:{name}") or name for name in in_use}
        choice = self._choice or (choices[in_use[0]] if in_use else None)
        model = eyes.choose_model(self._shelf, choice)
        if not self._choice and in_use and model.name != in_use[0]:
            raise Unavailable(
                f"{choice} has changed since people registered. Restore it, or set LAOYOU_FACE_MODEL."
            )
        self._earlier = {name: self._lazy(choices[name]) for name in in_use if name != model.name}
        with self._db.write() as tx:
            settings.put(tx, f"face_model:{model.name}", choice or model.name)
        return model

    def _lazy(self, choice: str) -> Lazy[FaceModel]:
        return Lazy(lambda: eyes.load_model(self._shelf, choice))

    def require_current(self, tx: Tx) -> None:
        if set(faces.models(tx)) - {self.model.get().name, *self._earlier}:
            raise Unavailable("Another process has registered faces with another model. Restart this one.")

    def match(self, claim: Claim, glimpse: Glimpse) -> Match:
        """A face that has come close once stays familiar, so the question on the screen does not flicker."""
        match = self._gallery.match(self.model.get().name, claim.looks)
        close = list(match.users)
        for name, lazy in self._earlier.items() if match.verdict is not Verdict.KNOWN else ():
            model = lazy.if_available()
            seen = eyes.look_at(model, glimpse.pixels) if model and model.name == name else None
            if isinstance(seen, Glimpse):
                before = self._gallery.match(name, seen.look[None])
                close += before.users
                claim.known_before = before.users if before.verdict is Verdict.KNOWN else claim.known_before
        claim.users = tuple(close) or claim.users
        return match
