"""All that is kept about a person, as a zip of JSON."""

import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any, TypeVar

from pydantic_core import to_json

from laoyou.app.rooms import Rooms
from laoyou.domain.limits import PAGE_SIZE
from laoyou.domain.messages import Page
from laoyou.domain.people import User
from laoyou.store import faces, memories, messages

T = TypeVar("T")


def archive(rooms: Rooms, user: User) -> bytes:
    content = io.BytesIO()
    with rooms.db.read() as tx, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as files:
        profile = {
            "user_id": user.user_id,
            "user_name": user.name,
            "consents": faces.consents_of(tx, user.pk),
            "faces": [
                {"model": model, "template": look.tolist()} for model, look in rooms.gallery.of(tx, user.pk)
            ],
        }
        files.writestr("profile.json", to_json(profile, indent=2))
        said = _all(lambda cursor: messages.page(tx, user.pk, None, PAGE_SIZE, cursor))
        _write_lines(files, "messages.jsonl", (asdict(message) for message in said))
        kept = _all(lambda cursor: memories.page(tx, user.pk, None, None, PAGE_SIZE, cursor, past=True))
        _write_lines(files, "memories.jsonl", (asdict(memory) for memory in kept))
    return content.getvalue()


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
