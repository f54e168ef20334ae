"""laoyou's own export, read back."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import AwareDatetime, TypeAdapter, ValidationError

from laoyou.domain.errors import Invalid, LaoyouError, TooLarge
from laoyou.domain.limits import IMPORT_BYTES, check_label, check_text
from laoyou.domain.media import Media, Moment, Voice
from laoyou.domain.memories import Memory
from laoyou.domain.messages import Message

T = TypeVar("T")
_MESSAGE, _MEMORY, _MEDIA = TypeAdapter(Message), TypeAdapter(Memory), TypeAdapter(Media)
_MOMENTS, _VOICE, _TIME = TypeAdapter(list[Moment]), TypeAdapter(Voice), TypeAdapter[Any](AwareDatetime)
_FAULTS = (KeyError, TypeError, ValueError, AttributeError, RecursionError)


@dataclass(frozen=True, slots=True)
class File:
    media: Media
    path: str
    struck: list[Moment]
    voices: list[Voice]


@dataclass(frozen=True, slots=True)
class Archive:
    """Oldest first."""

    user_id: str
    name: str | None
    messages: list[Message]
    memories: list[tuple[Memory, str | None]]
    """Each with the id of its successor."""
    files: list[File]
    zip: zipfile.ZipFile


def _checked(adapter: TypeAdapter[T], row: dict[str, Any], **more: object) -> T:
    _TIME.validate_python(row["at"])
    for name in ("id", "avatar_id"):
        check_label(name, row[name])
    for name in ("text", "content"):
        check_text(name, row.get(name, ""), blank=True)
    return adapter.validate_python(row | more)


def _file(row: dict[str, Any]) -> File:
    voices = [
        _VOICE.validate_python(voice | {"vector": np.array(voice["vector"], np.float32).tobytes()})
        for voice in row["speakers"]
    ]
    media = _checked(_MEDIA, row, user=0, blob="", speakers=len(voices) or None)
    return File(media, row["path"], [m for m in _MOMENTS.validate_python(row["moments"]) if m.struck], voices)


_READERS: dict[str, Any] = {
    "messages.jsonl": lambda row: _checked(_MESSAGE, row, pk=0),
    "memories.jsonl": lambda row: (_checked(_MEMORY, row), row["successor"]),
    "media.jsonl": _file,
}


def _content(files: zipfile.ZipFile, name: str) -> bytes:
    if name not in files.namelist():
        raise Invalid(
            f"This zip has no {name}, so it is no export of laoyou's. Save a spreadsheet as CSV first."
        )
    if files.getinfo(name).file_size > IMPORT_BYTES:
        raise TooLarge(f"{name} is over {IMPORT_BYTES >> 20} MB.")
    return files.read(name)


def _rows(files: zipfile.ZipFile, name: str) -> list[Any]:
    rows = []
    for number, line in enumerate(_content(files, name).splitlines(), 1):
        try:
            rows += [_READERS[name](json.loads(line))] if line.strip() else []
        except (*_FAULTS, ValidationError, LaoyouError):
            raise Invalid(
                f"Line {number} of {name} is not as laoyou wrote it. Nothing was imported."
            ) from None
    return rows[::-1]


@contextmanager
def opened(path: Path) -> Iterator[Archive]:
    try:
        with zipfile.ZipFile(path) as files:
            try:
                profile = json.loads(_content(files, "profile.json"))
                user_id, name = check_label("user_id", profile["user_id"]), profile["user_name"]
                name = name and check_label("user_name", name)
            except _FAULTS:
                raise Invalid("profile.json is not as laoyou wrote it. Nothing was imported.") from None
            said, kept, shown = (_rows(files, each) for each in _READERS)
            if missing := {file.path for file in shown} - set(files.namelist()):
                raise Invalid(f"The zip lacks {min(missing)}. Nothing was imported.")
            yield Archive(user_id, name, said, kept, shown, files)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise Invalid(f"{path.name} is damaged or cut off. Nothing was imported.") from None
