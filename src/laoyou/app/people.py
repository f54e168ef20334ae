"""Use cases of a person's record: make it, copy it, erase it."""

import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import timedelta
from typing import Any, TypeVar
from uuid import uuid4

from pydantic_core import to_json

from laoyou.app.rooms import Rooms
from laoyou.domain.errors import NotFound
from laoyou.domain.limits import PAGE_SIZE, check_label
from laoyou.domain.messages import Page
from laoyou.domain.people import Caller, User
from laoyou.store import faces, jobs, memories, messages, tokens, users

T = TypeVar("T")


def check_name(user_name: str) -> str:
    return check_label("user_name", user_name.strip())


def chosen_id(user_id: str | None) -> str:
    return uuid4().hex if user_id is None else check_label("user_id", user_id)


class People:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    def add(self, user_name: str, user_id: str | None = None) -> User:
        """A person with no face. If the id is already someone's, they get this name."""
        with self._rooms.db.write() as tx:
            return users.ensure(tx, chosen_id(user_id), self._rooms.clock(), check_name(user_name))

    def cached_holder(self, key: str) -> Caller | None:
        """Whose key this is, if the cache knows. This never blocks, so an event loop may call it."""
        return self._rooms.keys.peek(key)

    def holder(self, key: str) -> Caller | None:
        return self._rooms.keys.holder(key)

    def log_out(self, token: str) -> None:
        """The person has left: their token ends, and their last turns are read."""
        caller = self.holder(token)
        if caller and caller.user_id:
            leave(self._rooms, caller.user_id, token)

    def export(self, user_id: str) -> bytes:
        """A zip of all that is kept about the person."""
        rooms, content = self._rooms, io.BytesIO()
        user = rooms.find(user_id)
        if user is None:
            raise NotFound("Nobody has this user_id.")
        with rooms.db.read() as tx, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            templates = [
                {"model": model, "template": rooms.vault.open(user.pk, sealed).tolist()}
                for model, sealed in faces.of(tx, user.pk)
            ]
            profile = {
                "user_id": user.user_id,
                "user_name": user.name,
                "consents": faces.consents_of(tx, user.pk),
            }
            archive.writestr("profile.json", to_json(profile | {"faces": templates}, indent=2))
            said = _all(lambda cursor: messages.page(tx, user.pk, None, PAGE_SIZE, cursor))
            _write_lines(archive, "messages.jsonl", (asdict(message) for message in said))
            kept = _all(lambda cursor: memories.page(tx, user.pk, None, None, PAGE_SIZE, cursor, past=True))
            _write_lines(archive, "memories.jsonl", (asdict(memory) for memory in kept))
        return content.getvalue()

    def erase(self, user_id: str) -> None:
        """Afterwards no table, file or cache holds anything of theirs."""
        user = self._rooms.find(user_id)
        if user is None:
            self._rooms.db.scrub()  # an earlier try may have got no further than deleting
            return
        with self._rooms.db.erase() as tx:
            faces.remove(tx, user.pk)
            tokens.revoke_all(tx, user.pk)
            users.remove(tx, user.pk)


def leave(rooms: Rooms, user_id: str, token: str, grace: timedelta = timedelta()) -> None:
    with rooms.db.write() as tx:
        rooms.keys.log_out(tx, token, grace)
        if user := users.find(tx, user_id):
            jobs.hasten(tx, user.pk, "leave", rooms.clock())


def _all(page_at: Callable[[str | None], Page[T]]) -> Iterator[T]:
    page = page_at(None)
    yield from page.items
    while page.next_cursor:
        page = page_at(page.next_cursor)
        yield from page.items


def _write_lines(archive: zipfile.ZipFile, name: str, records: Iterator[dict[str, Any]]) -> None:
    with archive.open(name, "w", force_zip64=True) as file:
        for record in records:
            file.write(to_json(record, exclude={"pk", "stage", "failures", "replaced_by"}) + b"\n")
