"""Commands on the models, and on whether everything works."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import laoyou
from laoyou.cli.common import Data, Json, dump, opened, reporting, say, table

app = typer.Typer()
models = typer.Typer(help="List the local models, or fetch them.")


@models.callback(invoke_without_command=True)
def _models(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_models(as_json)


@models.command("list")
def list_models(as_json: Json = False) -> None:
    """Where each lies. One with no path is fetched when it is first needed."""
    from laoyou.app import settings
    from laoyou.models import inventory
    from laoyou.models.shelf import Shelf

    with reporting(as_json):
        given = settings.load()
        table(
            list(map(asdict, inventory.listed(Shelf(given.cache, given.models), given.speech_model))), as_json
        )


@models.command()
def pull(
    folder: Annotated[
        Path | None, typer.Argument(file_okay=False, help="For LAOYOU_MODELS on a machine with no network.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Fetch every model now, into the cache or a folder."""
    into: dict[str, Any] = {"cache": folder.absolute(), "models": None} if folder else {}
    with (
        reporting(as_json),
        tempfile.TemporaryDirectory() as data,
        laoyou.Laoyou(data, background=False, **into) as service,
    ):
        problems = service.fetch_models()
        if as_json:
            dump({"folder": service.settings.cache, "problems": problems})
        else:
            say("\n".join(problems) or f"All models are in {service.settings.cache}")
    raise typer.Exit(bool(problems))


@app.command()
def doctor(data: Data = None, as_json: Json = False) -> None:
    """Try the store, the models and the language model, and say how to fix what fails."""
    findings = []
    with opened(data, as_json) as service:
        for finding in service.examine():
            findings.append(finding)
            if not as_json:
                say(f"{'ok  ' if finding.ok else 'FAIL'}  {finding.part}: {finding.detail}")
    if as_json:
        dump(findings)
    raise typer.Exit(not all(finding.ok for finding in findings))
