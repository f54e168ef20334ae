"""All that is kept about a person, as a zip of JSON and their files."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from pydantic_core import to_json

from laoyou.app.rooms import Rooms
from laoyou.domain.limits import PAGE_SIZE
from laoyou.domain.media import Media
from laoyou.domain.messages import Page
from laoyou.domain.people import User
from laoyou.store import consents, media, memories, messages, moments
from laoyou.store.database import Tx

T = TypeVar("T")


def archive(rooms: Rooms, user: User, target: str | Path | IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as files:
        with rooms.db.read() as tx:
            files.writestr("profile.json", to_json(_profile(rooms, tx, user), indent=2))
            said = _all(lambda cursor: messages.page(tx, user.pk, None, PAGE_SIZE, cursor, whole=True))
            _write_lines(files, "messages.jsonl", (asdict(message) for message in said))
            kept = list(
                _all(lambda cursor: memories.page(tx, user.pk, None, None, PAGE_SIZE, cursor, past=True))
            )
            ids = {memory.pk: memory.id for memory in kept}
            _write_lines(
                files,
                "memories.jsonl",
                (asdict(m) | {"successor": ids.get(m.replaced_by or 0)} for m in kept),
            )
            shown = list(_all(lambda cursor: media.page(tx, user.pk, None, None, PAGE_SIZE, cursor)))
            _write_lines(files, "media.jsonl", (_described(rooms, tx, file) for file in shown))
        for file in shown:
            with suppress(FileNotFoundError):  # deleted just now
                files.write(rooms.blobs.path(file.blob), _place(file), zipfile.ZIP_STORED)


def _numbers(vector: bytes) -> list[float]:
    return list(np.frombuffer(vector, np.float32).tolist())


def _profile(rooms: Rooms, tx: Tx, user: User) -> dict[str, Any]:
    return {
        "user_id": user.user_id,
        "user_name": user.name,
        "consents": consents.of(tx, user.pk),
        "faces": [
            {"model": model, "template": look.tolist()} for model, look in rooms.gallery.of(tx, user.pk)
        ],
        "voice": _numbers(rooms.voiceprints.enrolled(tx, user.pk)) or None,
    }


def _place(file: Media) -> str:
    """Of the name that it came with, only a plain suffix is trusted."""
    suffix = re.search(r"\.[A-Za-z0-9]{1,5}$", file.name)
    return f"media/{file.id}{suffix[0] if suffix else ''}"


def _described(rooms: Rooms, tx: Tx, file: Media) -> dict[str, Any]:
    heard = rooms.voiceprints.heard(tx, file.user, file)
    return _without(asdict(file), "user", "blob", "waits_for") | {
        "path": _place(file),
        "moments": [_without(asdict(m), "pk", "media", "picture", "label") for m in moments.of(tx, file)],
        "speakers": [_without(asdict(v), "media") | {"vector": _numbers(v.vector)} for v in heard],
    }


def _without(values: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}


def _all(page_at: Callable[[str | None], Page[T]]) -> Iterator[T]:
    page = page_at(None)
    yield from page.items
    while page.next_cursor:
        page = page_at(page.next_cursor)
        yield from page.items


def _write_lines(archive: zipfile.ZipFile, name: str, records: Iterator[dict[str, Any]]) -> None:
    with archive.open(name, "w", force_zip64=True) as file:
        for record in records:
            file.write(to_json(record, exclude={"pk", "failures", "replaced_by"}) + b"\n")
