"""The wiring: one of each part, shared by all the use cases."""

from datetime import timedelta
from functools import cached_property

from laoyou.app.folder import Folder
from laoyou.app.settings import Settings
from laoyou.domain.clock import Clock
from laoyou.domain.limits import check_label
from laoyou.domain.people import Bond, User
from laoyou.identity.eyes import choose_model
from laoyou.identity.gallery import Gallery
from laoyou.identity.keys import Keys
from laoyou.identity.tickets import Tickets
from laoyou.identity.vault import Vault, has_secret
from laoyou.llm.protocol import LanguageModel
from laoyou.memory.refresh import Refresher
from laoyou.memory.salience import Salience
from laoyou.models.faces import FaceModel
from laoyou.models.lazy import Lazy
from laoyou.models.shelf import Shelf
from laoyou.models.text import TextModel
from laoyou.store import faces, users
from laoyou.store.database import Database


class Rooms:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.settings, self.clock = settings, clock
        self.folder = Folder(settings.data)
        self.db = Database(self.folder.database)
        try:
            secret = settings.secret and settings.secret.get_secret_value()
            self.vault = Vault(self.db, secret or self.folder.secret(is_new=not has_secret(self.db)))
        except Exception:
            self.db.close()
            raise
        self.operator_key = (
            settings.api_key.get_secret_value() if settings.api_key else self.folder.operator_key()
        )
        self.keys = Keys(self.db, self.operator_key, timedelta(seconds=settings.token_seconds), clock)
        self.gallery = Gallery(self.db, self.vault)
        self.tickets = Tickets(clock)

        self._shelf = Shelf(settings.cache, settings.models)
        self.face_model = Lazy(self._choose_face_model)
        self.text_model = Lazy(lambda: TextModel(self._shelf))
        self.salience = Salience(self.text_model)
        self.refresher = Refresher(self.db, self.salience, settings.refresh_turns, clock)

    def _choose_face_model(self) -> FaceModel:
        with self.db.read() as tx:
            in_use = faces.model_in_use(tx)
        return choose_model(self._shelf, in_use)

    @cached_property
    def llm(self) -> LanguageModel | None:
        settings = self.settings
        if not (settings.llm_url and settings.llm_model):
            return None
        from laoyou.llm.client import OpenAIChat

        key = settings.llm_key.get_secret_value() if settings.llm_key else None
        return OpenAIChat(str(settings.llm_url), settings.llm_model, key, settings.llm_seconds)

    def find(self, user_id: str, avatar_id: str | None = None) -> User | None:
        """The person whom a read is about, once its ids have been checked."""
        if avatar_id is not None:
            check_label("avatar_id", avatar_id)
        with self.db.read() as tx:
            return users.find(tx, check_label("user_id", user_id))

    def bond(self, user_id: str, avatar_id: str) -> Bond | None:
        user = self.find(user_id, avatar_id)
        return Bond(user.pk, avatar_id) if user else None

    def close(self) -> None:
        if llm := vars(self).get("llm"):
            llm.close()
        self.db.close()
