"""A JSON, JSON Lines or CSV file as records, each with its place for an error to name."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from laoyou.domain.errors import Invalid, TooLarge
from laoyou.domain.limits import IMPORT_BYTES
from laoyou.language.encodings import read_text

DELIMITERS = ",\t;|"
TITLE_LINES = 20
LISTS = ("messages", "conversations", "conversation", "history", "results", "memories", "nodes", "data")
"""The keys under which an object holds its records. Its other fields go for them all."""
DEEPEST = 4
_BLANK = re.compile(r"\s*")


@dataclass(frozen=True, slots=True)
class Record:
    place: str
    fields: dict[str, Any]
    outer: tuple[dict[str, Any], ...] = ()
    """The objects that hold it, innermost first."""


def records(path: Path, encoding: str | None, is_header: Callable[[list[str]], bool]) -> Iterator[Record]:
    """The format is judged by the content."""
    try:
        if path.stat().st_size > IMPORT_BYTES:
            raise TooLarge(f"{path.name} is over {IMPORT_BYTES >> 20} MB. Import it in parts.")
        text = read_text(path, encoding)
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}.") from None
    return _json(text) if re.match(r'\s*(?:\{\s*["}]|\[\s*[\[{\]])', text) else _csv(text, is_header)


def _json(text: str) -> Iterator[Record]:
    """One value, or one after another."""
    decoder, end, line = json.JSONDecoder(strict=False), 0, 1
    while (start := next(_BLANK.finditer(text, end)).end()) < len(text):
        line += text.count("\n", end, start)
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise Invalid(f"Line {error.lineno} is not valid JSON, at character {error.colno}.") from None
        except (RecursionError, ValueError):
            raise Invalid(f"Line {line} is nested too deeply, or has too long a number.") from None
        is_whole_file = line == 1 and next(_BLANK.finditer(text, end)).end() == len(text)
        yield from _flattened(value, "" if is_whole_file else f"line {line}", ())
        line += text.count("\n", start, end)


def _flattened(value: Any, place: str, outer: tuple[dict[str, Any], ...]) -> Iterator[Record]:
    if isinstance(value, list) and place.count("item") < DEEPEST:
        for number, item in enumerate(value, 1):
            yield from _flattened(item, f"{place}, item {number}".lstrip(", "), outer)
    elif not isinstance(value, dict):
        raise Invalid(
            f"{place.capitalize()} is not an object. Each message is one, with its role and content."
        )
    elif key := next((key for key in LISTS if isinstance(value.get(key), list)), None):
        yield from _flattened(value[key], place, (value, *outer))
    else:
        yield Record(place or "line 1", value, outer)


def _csv(text: str, is_header: Callable[[list[str]], bool]) -> Iterator[Record]:
    """Rows are numbered as a spreadsheet shows them. A title may stand above the header."""
    csv.field_size_limit(IMPORT_BYTES)
    top = text[:100_000].split("\n")[:TITLE_LINES]
    headers = (
        (number, delimiter, cells)
        for number, line in enumerate(top, 1)
        for delimiter in DELIMITERS
        if is_header(
            cells := [
                cell.strip()
                for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            ]
        )
    )
    first, delimiter, names = next(headers, (0, ",", []))
    if not first:
        raise Invalid(
            "This is not JSON, which begins with [ or {, and as CSV it has no header row. "
            "Name the columns role and content, and if you have them user_id and at."
        )
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise Invalid(f"Row {first} names the column {twice} twice. Keep one.")
    rest = io.StringIO("".join(text.split("\n", first)[first:]))
    number = first
    try:
        for number, cells in enumerate(
            csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True), first + 1
        ):
            if any(cell.strip() for cell in cells[len(names) :]):
                raise Invalid(
                    f"Row {number} has more cells than the header. Quote text that holds “{delimiter}”."
                )
            if any(cell.strip() for cell in cells) and [cell.strip() for cell in cells] != names:
                yield Record(f"row {number}", dict(zip(names, cells, strict=False)))
    except csv.Error:
        raise Invalid(
            f"Row {number + 1} has a quotation mark that is not closed. Double any that is text."
        ) from None
