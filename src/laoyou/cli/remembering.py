"""Commands on one person's memory."""

import sys
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import typer

import laoyou
from laoyou.cli.common import Avatar, Data, Encoding, Json, User, bar, dump, fields, opened, say, table
from laoyou.domain.errors import Invalid, LaoyouError, ModelFailed, Unsupported
from laoyou.domain.people import DEFAULT_AVATAR

app = typer.Typer()
_RESULT = ("id", "kind", "text", "score", "at", "relevant", "outdated", "media_id", "start", "end", "page")


@app.command()
def chat(
    user: User,
    message: Annotated[str | None, typer.Argument(help="Without one, talk until Ctrl-D.")] = None,
    avatar: Avatar = DEFAULT_AVATAR,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Talk as a person, with their memory."""

    def tell(reply: str) -> None:
        dump({"reply": reply}) if as_json else say(reply)

    with opened(data, as_json, background=message is None) as service:
        if message is None and sys.stdin.isatty():
            tell(service.chat.greet(user, avatar))
        for line in [message] if message is not None else _typed():
            try:
                tell(service.chat.reply(user, line, avatar))
            except ModelFailed as error:
                if message is not None or not sys.stdin.isatty():
                    raise
                say(f"laoyou: {error}", err=True)


def _typed() -> Iterator[str]:
    while True:
        try:
            line = input("> " if sys.stdin.isatty() else "")
        except EOFError:
            return
        yield from [line] if line.strip() else []


def _files_in(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    """Each with whether it was named itself. Hidden files and links are no part of a folder."""
    for path in paths:
        if not path.is_dir():
            yield path, True
        for file in sorted(path.rglob("*")) if path.is_dir() else ():
            is_hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            yield from [(file, False)] if file.is_file() and not (is_hidden or file.is_symlink()) else []


@app.command()
def add(
    user: User,
    paths: Annotated[list[Path] | None, typer.Argument(help="Files and folders.", show_default=False)] = None,
    text: Annotated[
        list[str] | None, typer.Option("--text", "-t", help="Something that the person said.")
    ] = None,
    avatar: Avatar = DEFAULT_AVATAR,
    speakers: Annotated[int | None, typer.Option(help="How many speak in a recording.")] = None,
    encoding: Encoding = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Remember text, files and folders, and wait until they have been read."""
    with opened(data, as_json, background=bool(paths)) as service:
        if missing := next((path for path in paths or () if not path.exists()), None):
            raise Invalid(f"There is no file {missing}. For words, use --text.")
        if not (paths or text):
            raise Invalid("There is nothing to add. Name files or folders, or give --text.")
        ids = service.history.append(user, [laoyou.NewMessage("user", each) for each in text or ()], avatar)
        rows = [
            {"what": each, "id": i, "status": "done", "note": None}
            for each, i in zip(text or (), ids, strict=True)
        ]
        rows += _take_in(
            service, user, avatar, list(_files_in(paths or ())), speakers=speakers, encoding=encoding
        )
        if ids:
            service.memory.extract(user, avatar)
        table(rows, as_json)
    raise typer.Exit(any(row["status"] == "failed" for row in rows))


def _take_in(
    service: "laoyou.Laoyou", user: str, avatar: str, files: Sequence[tuple[Path, bool]], **hints: Any
) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    with bar() as progress:
        for file, is_named in progress.track(files, description="Storing"):
            rows.append({"what": str(file), "id": None})
            try:
                rows[-1]["id"] = service.media.add(user, file, avatar, **hints)
            except LaoyouError as error:
                is_stray = isinstance(error, Unsupported) and not is_named
                rows[-1] |= {"status": "skipped" if is_stray else "failed", "note": str(error)}
        stored = [row for row in rows if row["id"]]
        task = progress.add_task("Reading", total=len(stored))
        for number, row in enumerate(stored):
            while (kept := service.media.original(row["id"])[0]).status == "pending":
                progress.update(task, completed=number + kept.progress)
                time.sleep(0.05)
            row |= {"status": kept.status, "note": kept.error or " ".join(kept.skipped.values()) or None}
    return rows


@app.command()
def search(
    user: User,
    query: Annotated[str, typer.Argument()] = "",
    top_k: Annotated[int, typer.Option("--top-k", "-k")] = 10,
    kind: Annotated[
        list[str] | None, typer.Option(help="message, fact, summary, document, image, audio or video.")
    ] = None,
    image: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Find pictures like it.")
    ] = None,
    since: datetime | None = None,
    until: datetime | None = None,
    tag: list[str] | None = None,
    speaker: str | None = None,
    avatar: Annotated[str | None, typer.Option(help="Only what this digital human was told.")] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Search all that is remembered of a person."""
    wanted: dict[str, Any] = {"kinds": kind, "since": since, "until": until, "tags": tag, "speaker": speaker}
    with opened(data, as_json) as service:
        service.people.get(user)
        found = service.memory.search(
            user, query, top_k, avatar_id=avatar, image=image.read_bytes() if image else None, **wanted
        )
        columns = [
            "at",
            "kind",
            *(["start"] if any(result.start is not None for result in found) else []),
            "text",
        ]
        table([fields(result, *_RESULT) for result in found], as_json, columns)


class Dates(StrEnum):
    DAY_FIRST, MONTH_FIRST = "day-first", "month-first"


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise typer.BadParameter("Name a zone such as Asia/Shanghai.") from None


@app.command("import")
def move_in(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    user: Annotated[
        str | None, typer.Option("--user", "-u", help="Whose it all is, if it does not say.")
    ] = None,
    avatar: Annotated[str | None, typer.Option(help="The digital human.")] = None,
    assistant: Annotated[str | None, typer.Option(help="Its name, where speakers go by their names.")] = None,
    encoding: Encoding = None,
    timezone: Annotated[
        ZoneInfo | None,
        typer.Option(
            parser=_zone, metavar="ZONE", help="Of times that have none.", show_default="this machine's"
        ),
    ] = None,
    dates: Annotated[Dates | None, typer.Option(help="How to read 03/04/2024.")] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Import a chat log (JSON, JSON Lines, CSV), mem0's or MemOS's memories, or an export."""
    hints: dict[str, Any] = {
        "avatar_id": avatar,
        "assistant": assistant,
        "encoding": encoding,
        "zone": timezone,
        "dates": dates,
    }
    with opened(data, as_json) as service:
        with bar() as progress:
            task = progress.add_task("Importing", total=None)
            done = service.imports.run(
                file, user, progress=lambda count: progress.advance(task, count), **hints
            )
        if as_json:
            return dump(done)
        say(
            f"Imported {done.messages:,} messages, {done.facts:,} memories and {done.files:,} files, "
            f"of {len(done.user_ids):,} people. {done.known:,} were there already."
        )
        if done.ignored_columns:
            say(f"Fields that were left out: {', '.join(done.ignored_columns[:20])}.")
        if waiting := service.memory.backlog().turns:
            say(f"{waiting:,} turns wait for a language model. `laoyou backlog` says what that would cost.")
        return None


@app.command()
def export(
    user: User,
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The zip to write.")],
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Write all that is kept about a person."""
    with opened(data, as_json) as service:
        service.people.get(user)
        try:
            file.touch(0o600, exist_ok=False)
        except OSError as error:
            raise Invalid(f"{file} cannot be made: {error.strerror}. Choose another name.") from None
        service.people.export(user, file)
        dump({"path": file}) if as_json else say(f"Wrote {file}.")


@app.command()
def mcp(user: User, avatar: Avatar = DEFAULT_AVATAR, data: Data = None) -> None:
    """Give an agent one person's memory, as an MCP server on stdio."""
    from laoyou.server import tools

    with opened(data, background=True) as service:
        tools.server(service, user, avatar).run("stdio")
