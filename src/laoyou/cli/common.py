"""What the commands share: their options, opening the store, and printing for a person or a script."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import laoyou
from laoyou.domain.errors import LaoyouError

if TYPE_CHECKING:
    from rich.progress import Progress

Yes = Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for a script.")]
Data = Annotated[
    Path | None, typer.Option(help="Where everything is stored.", show_default="your user data folder")
]
User = Annotated[str, typer.Option("--user", "-u", envvar="LAOYOU_USER", help="The person's id.")]
Avatar = Annotated[str, typer.Option("--avatar", help="The digital human.")]
Encoding = Annotated[str | None, typer.Option(help="Of text that is not UTF-8, such as gb18030.")]
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str, *, err: bool = False, nl: bool = True) -> None:
    """What people wrote must not drive the terminal."""
    typer.echo(_CONTROL.sub("", text), err=err, nl=nl)


@contextmanager
def reporting(as_json: bool = False) -> Iterator[None]:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        yield
    except LaoyouError as error:
        if as_json:
            dump({"error": {"code": error.code, "message": str(error)}})
        say(f"laoyou: {error}", err=True)
        raise typer.Exit(1) from None


@contextmanager
def opened(
    data: Path | None, as_json: bool = False, *, background: bool = False
) -> Iterator["laoyou.Laoyou"]:
    with reporting(as_json), laoyou.Laoyou(data, background=background) as service:
        yield service


def dump(value: Any) -> None:
    """In ASCII, which a console of any code page passes on whole."""
    from pydantic_core import to_jsonable_python

    typer.echo(json.dumps(to_jsonable_python(value)))


def fields(thing: object, *names: str) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in names}


def table(rows: Sequence[Mapping[str, Any]], as_json: bool, columns: Iterable[str] = ()) -> None:
    if as_json or not rows:
        dump(rows) if as_json else say("Nothing.", err=True)
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    names = list(columns or rows[0])
    grid = Table(*(Column(name, overflow="fold", no_wrap=name.endswith("id")) for name in names), box=None)
    for row in rows:
        grid.add_row(*(Text(_CONTROL.sub("", _cell(row[name]))) for name in names))
    console = Console()
    console.print(grid) if console.is_terminal else Console(width=1_000).print(grid)


def _cell(value: Any) -> str:
    if hasattr(value, "strftime"):
        return str(value.strftime("%Y-%m-%d %H:%M"))
    return {None: "", True: "yes", False: "no"}[value] if isinstance(value, bool | None) else str(value)


def bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True)
