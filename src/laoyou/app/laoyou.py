"""The public object. The command line, REST and the WebSocket all go through it."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from laoyou.app import doctor, settings
from laoyou.app.chat import Chat
from laoyou.app.contexts import Contexts
from laoyou.app.devices import Devices
from laoyou.app.doctor import Finding
from laoyou.app.faces import Faces
from laoyou.app.history import History
from laoyou.app.imports import Imports
from laoyou.app.intake import Intake
from laoyou.app.media import Files
from laoyou.app.memory import Memories
from laoyou.app.people import People
from laoyou.app.proxy import Proxy
from laoyou.app.rooms import Rooms
from laoyou.app.voices import Voices
from laoyou.app.worker import Worker
from laoyou.domain.clock import Clock, local_now
from laoyou.domain.errors import NotFound, Unavailable
from laoyou.memory import backlog
from laoyou.models.catalog import SFACE, YUNET
from laoyou.models.lazy import Lazy
from laoyou.store import jobs
from laoyou.store.jobs import Job

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Models:
    """The name of each model in use. A local one is None while it loads, or if `problems` says why."""

    face: str | None
    text: str | None
    language: str | None
    problems: list[str]


class Laoyou:
    """A store, and all that can be done with it. One object serves any number of threads.

    Keywords override the `LAOYOU_…` variables of the same name. With `background` off, queued work is left
    for another process, or for `memory.extract`.
    """

    def __init__(
        self,
        data: str | Path | None = None,
        *,
        background: bool = True,
        clock: Clock = local_now,
        **given: Any,
    ) -> None:
        self.settings = settings.load(**given, **({} if data is None else {"data": data}))
        self._rooms = rooms = Rooms(self.settings, clock)
        self.operator_key = rooms.operator_key
        self.people = People(rooms)
        self.faces = Faces(rooms)
        self.devices = Devices(rooms)
        self.history = History(rooms)
        contexts = Contexts(rooms)
        self.memory = Memories(rooms, contexts)
        self._intake = intake = Intake(rooms)
        self.media = Files(rooms, intake)
        self.voices = Voices(rooms, intake)
        self.chat = Chat(rooms, contexts, intake)
        self.proxy = Proxy(rooms, contexts, self.chat, self.devices)
        self.imports = Imports(rooms, intake)
        self._worker = Worker(rooms, self._perform, self._keep_house)
        if background:
            self._resume()
            self._worker.start()

    def _perform(self, job: Job) -> None:
        (self.memory if job.kind in ("refresh", "leave", "index") else self._intake).perform(job)

    def _resume(self) -> None:
        """Take up what the last run left. A restart often follows a fix, so failed work is tried at once."""
        rooms = self._rooms
        with rooms.db.write() as tx:
            jobs.stop_backing_off(tx, rooms.clock())
        if self.settings.llm_url:
            backlog.resume(rooms.db, rooms.clock())
        self._intake.resume()
        try:
            rooms.db.scrub()
        except Unavailable as error:
            log.warning("%s", error)

    def _keep_house(self) -> None:
        self._rooms.tickets.sweep()
        self._rooms.blobs.sweep(self._rooms.clock())
        for annex in self._rooms.annexes.values():
            annex.rest()
        if self.settings.expire_days:
            self.people.expire(self.settings.expire_days)

    def forget(self, user_id: str, result_id: str, *, messages: bool = True) -> None:
        """Whatever a search found: a fact, a summary, a moment, or unless `messages` is off, a message."""
        try:
            self.memory.delete(user_id, result_id)
        except NotFound:
            if not messages:
                raise
            self.history.delete(user_id, result_id)

    def warm_up(self) -> None:
        """Download and load the models now, where each would otherwise wait for its first use."""
        rooms = self._rooms
        rooms.sight.model.if_available()
        rooms.text_model.if_available()
        _ = rooms.relay, rooms.llm
        rooms.salience.judge(["你好"])

    def fetch_models(self) -> list[str]:
        """Download all that the first faces, messages and files would wait for. Says why any is missing."""
        rooms = self._rooms
        faces = Lazy(lambda: [rooms.shelf.fetch(file) for file in (YUNET, SFACE)])
        problems = [str(model.problem) for model in (faces, rooms.text_model) if not model.if_available()]
        return [*problems, *rooms.annexes["study"].call("missing", ("pictures", "speech", "voices")).values()]

    def models(self) -> Models:
        face, text = self._rooms.sight.model, self._rooms.text_model
        return Models(
            face.loaded.name if face.loaded else None,
            text.loaded.name if text.loaded else None,
            self.settings.llm_model,
            [problem for problem in (face.problem, text.problem) if problem],
        )

    def examine(self) -> Iterator[Finding]:
        """Try the store, each model and the language model's endpoint."""
        return doctor.examine(self._rooms)

    def close(self) -> None:
        self._worker.stop()
        self.proxy.close()
        self._rooms.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
