"""The wiring: one of each part, shared by all the use cases."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from laoyou.app.folder import Folder
from laoyou.app.settings import Settings
from laoyou.app.sight import Sight
from laoyou.domain.clock import Clock
from laoyou.domain.errors import NotFound
from laoyou.domain.limits import check_label
from laoyou.domain.people import Bond, Login, User
from laoyou.identity.answers import Answers
from laoyou.identity.attempts import Attempts
from laoyou.identity.gallery import Gallery
from laoyou.identity.keys import Keys
from laoyou.identity.presence import Presence
from laoyou.identity.tickets import Tickets
from laoyou.identity.vault import Vault, has_secret
from laoyou.identity.voiceprints import Voiceprints
from laoyou.llm.protocol import LanguageModel
from laoyou.llm.providers import Dialect, known_by
from laoyou.media.annex import Annex
from laoyou.memory.refresh import Refresher
from laoyou.memory.salience import Salience
from laoyou.models.lazy import Lazy
from laoyou.models.picture import PictureModel
from laoyou.models.shelf import Shelf
from laoyou.models.text import TextModel
from laoyou.recall import indexing
from laoyou.recall.imagination import Imagination
from laoyou.recall.search import Recall
from laoyou.store import users
from laoyou.store.blobs import Blobs
from laoyou.store.database import Database, Tx

if TYPE_CHECKING:
    from laoyou.llm.relay import Relay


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
        self.tickets, self.answers = Tickets(clock), Answers(self.db, self.vault, clock)
        self.away = timedelta(seconds=settings.away_seconds)
        self.presence = Presence(clock, self.away)
        self.challenges = Attempts(clock, 3, timedelta(minutes=2))

        self.shelf = Shelf(settings.cache, settings.models)
        self.sight = Sight(self.db, self.gallery, self.shelf, settings.face_model)
        self.text_model = Lazy(self._load_text_model)
        self.salience = Salience(self.text_model)
        imagination = Lazy(lambda: Imagination(PictureModel(self.shelf), self.text_model))
        self.recall = Recall(self.db, self.text_model, imagination, settings.index_mb * 2**20)
        self._warming = ThreadPoolExecutor(1, "laoyou-recall")
        self.refresher = Refresher(self.db, self.salience, self.recall, settings.refresh_turns, clock)

        self.blobs, self.voiceprints = Blobs(self.db, self.folder.path / "media"), Voiceprints(self.vault)
        self.annexes = {
            name: Annex(self.shelf, settings.speech_model, is_background=name != "desk")
            for name in ("glance", "study", "desk")
        }
        """One for each lane of jobs, and the desk for live requests."""

    def _load_text_model(self) -> TextModel:
        model = TextModel(self.shelf)
        indexing.resume(self.db, self.clock())
        return model

    @cached_property
    def llm(self) -> LanguageModel | None:
        return self._connect(self.settings.llm_model)

    @cached_property
    def vision(self) -> LanguageModel | None:
        return self._connect(self.settings.vision_model)

    @cached_property
    def clerk(self) -> LanguageModel | None:
        """For extraction and summaries, where a cheaper model will do."""
        return self._connect(self.settings.extract_model) or self.llm

    @cached_property
    def relay(self) -> "Relay | None":
        if not self.settings.llm_url:
            return None
        from laoyou.llm.relay import Relay

        return Relay(str(self.settings.llm_url), *self._access)

    @cached_property
    def _access(self) -> tuple[str | None, float, Dialect]:
        settings = self.settings
        dialect = Dialect(
            settings.llm_provider or known_by(str(settings.llm_url)), thinks=settings.llm_thinking
        )
        return (
            settings.llm_key.get_secret_value() if settings.llm_key else None,
            settings.llm_seconds,
            dialect,
        )

    def _connect(self, model: str | None) -> LanguageModel | None:
        if not (self.settings.llm_url and model):
            return None
        from laoyou.llm.client import OpenAIChat

        return OpenAIChat(str(self.settings.llm_url), model, *self._access)

    @contextmanager
    def erasing(self, *, at_once: bool = True) -> Iterator[Tx]:
        """An erasure that takes the files of its deleted rows with it."""
        try:
            with self.db.erase(at_once=at_once) as tx:
                yield tx
        finally:
            self.blobs.sweep(self.clock())
            for annex in self.annexes.values() if at_once else ():
                annex.rest(0)  # its memory may still hold one

    def voice_in(self, recording: bytes) -> bytes:
        """Its vector. The recording is not kept."""
        with self.blobs.arriving(io.BytesIO(recording), self.clock()) as blob:
            vector: bytes = self.annexes["desk"].call("voice", blob.path)
            return vector

    def log_in(self, tx: Tx, user: User, *, limited: bool = False) -> Login:
        """Their index loads meanwhile, so that the first question is not the slow one."""
        self._warming.submit(self.recall.warm, user.pk)
        return self.keys.log_in(tx, user, limited=limited)

    def find(self, user_id: str, avatar_id: str | None = None) -> User | None:
        """The person whom a read is about, once its ids have been checked."""
        if avatar_id is not None:
            check_label("avatar_id", avatar_id)
        with self.db.read() as tx:
            return users.find(tx, check_label("user_id", user_id))

    def require(self, user_id: str) -> User:
        user = self.find(user_id)
        if user is None:
            raise NotFound("Nobody has this user_id.")
        return user

    def meet(self, tx: Tx, user_id: str, name: str) -> User:
        """Make or rename a person. Their PIN goes with the new name."""
        user = users.ensure(tx, user_id, self.clock(), name)
        if hashed := self.answers.pin_of(tx, user.pk):
            self.answers.set_pin(tx, user, hashed)
        return user

    def bond(self, user_id: str, avatar_id: str) -> Bond | None:
        user = self.find(user_id, avatar_id)
        return Bond(user.pk, avatar_id) if user else None

    def close(self) -> None:
        self._warming.shutdown(cancel_futures=True)
        for annex in self.annexes.values():
            annex.close()
        for llm in filter(None, map(vars(self).get, ("llm", "vision", "clerk"))):
            llm.close()
        self.db.close()
