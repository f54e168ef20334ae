"""The `laoyou` command. Each command imports what it needs, so that `--help` is quick."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import laoyou
from laoyou.cli import checking, managing, remembering
from laoyou.cli.common import Data, Yes, opened, reporting

app = typer.Typer(
    help="Lets a digital human know who sat down, and remember them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables: messages and keys
)

faces = typer.Typer(help="Face recognition.", no_args_is_help=True)


@app.callback()
def _any_console() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a code page may lack a character that someone wrote
        sys.stdout.reconfigure(errors="backslashreplace")


@app.command()
def serve(
    data: Data = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Serve the page and the API."""
    # Requests share the cores between them. The libraries' own threads would spin on them.
    for name in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
    from laoyou.cli import serving

    with reporting(), serving.listen(host, port) as listener, laoyou.Laoyou(data) as service:
        serving.run(service, listener)


@app.command()
def backlog(data: Data = None, yes: Yes = False) -> None:
    """Show what it would cost to have the language model read the turns that wait, and accept it."""
    with opened(data) as service:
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


@app.command()
def expire(
    days: Annotated[float, typer.Argument(min=1, max=36_500)], data: Data = None, yes: Yes = False
) -> None:
    """Erase everyone who has not logged in or spoken for DAYS."""
    with opened(data) as service:
        count = service.people.expire(days, really=False)
        typer.echo(f"People not seen for {days:g} days: {count:,}.")
        if count and (yes or typer.confirm("Erase them, with all their memories?")):
            typer.echo(f"Erased {service.people.expire(days):,}.")


@faces.command()
def calibrate(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="Has a folder for each person.")
    ],
    data: Data = None,
) -> None:
    """Set this store's thresholds from your own photos. No photo is kept."""
    with opened(data) as service:
        made = service.faces.calibrate(folder)
        bars = made.thresholds
        typer.echo(
            f"{made.photos:,} usable photos of {made.people:,} people, seen with {service.models().face}."
        )
        typer.echo(
            f"Known from {bars.known:.3f} with a lead of {bars.lead:.3f}, familiar from {bars.familiar:.3f}."
        )
        if made.known is not None:
            typer.echo(f"From one of these photos, {made.known:.0%} of the others would log in at once.")


app.add_typer(remembering.app)
app.add_typer(checking.app)
for name, group in {
    "users": managing.users,
    "devices": managing.devices,
    "models": checking.models,
    "faces": faces,
}.items():
    app.add_typer(group, name=name)
