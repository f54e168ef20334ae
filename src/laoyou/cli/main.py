"""The `laoyou` command. Each command imports what it needs, so that `--help` is quick."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import laoyou
from laoyou.domain.errors import LaoyouError

app = typer.Typer(
    help="Lets a digital human know who sat down, and remember them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables: messages and keys
)

Data = Annotated[
    Path | None, typer.Option(help="Where everything is stored.", show_default="your user data folder")
]


@contextmanager
def _reporting() -> Iterator[None]:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        yield
    except LaoyouError as error:
        typer.echo(f"laoyou: {error}", err=True)
        raise typer.Exit(1) from None


@app.command()
def serve(
    data: Data = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Serve the page and the API."""
    # Requests share the cores between them. After each product, BLAS's own threads would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from laoyou.cli import serving

    with _reporting(), serving.listen(host, port) as listener, laoyou.Laoyou(data) as service:
        serving.run(service, listener)


@app.command()
def backlog(
    data: Data = None, yes: Annotated[bool, typer.Option("--yes", help="Accept without asking.")] = False
) -> None:
    """Show what it would cost to have the language model read the turns that wait, and accept it."""
    with _reporting(), laoyou.Laoyou(data, background=False) as service:
        waiting = service.memory.backlog()
        if not waiting.turns:
            typer.echo("No turns are waiting.")
            return
        typer.echo(
            f"{waiting.turns:,} turns wait. Reading them takes about {waiting.estimated_tokens:,} tokens."
        )
        if yes or typer.confirm("Send them to the language model?"):
            service.memory.accept_backlog(waiting.through)
            typer.echo("Accepted. `laoyou serve` reads them in the background, once it has a language model.")
