"""Commands on people and devices."""

from dataclasses import asdict
from typing import Annotated

import typer

from laoyou.cli.common import Avatar, Data, Json, Yes, dump, fields, opened, say, table
from laoyou.domain.limits import PAGE_SIZE
from laoyou.domain.people import DEFAULT_AVATAR

users = typer.Typer(help="List, add, merge and erase people.")
devices = typer.Typer(help="List, add and revoke devices' keys.")


@users.callback(invoke_without_command=True)
def _users(context: typer.Context, data: Data = None, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_people(data, as_json)
    context.default_map = {context.invoked_subcommand or "": {"data": data, "as_json": as_json}}


@users.command("list")
def list_people(data: Data = None, as_json: Json = False) -> None:
    """The latest seen first."""
    with opened(data, as_json) as service:
        pages = [service.people.list(PAGE_SIZE)]
        while cursor := pages[-1].next_cursor:
            pages.append(service.people.list(PAGE_SIZE, cursor))
        rows = [
            {"user_id": each.user.user_id, "user_name": each.user.name}
            | fields(each, "seen_at", "has_face", "has_pin")
            for page in pages
            for each in page.items
        ]
        table(rows, as_json)


@users.command("add")
def add_person(
    name: str,
    user_id: Annotated[str | None, typer.Option("--id")] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Add a person, or rename the one with this id."""
    with opened(data, as_json) as service:
        user = service.people.add(name, user_id)
        dump({"user_id": user.user_id, "user_name": user.name}) if as_json else say(user.user_id)


@users.command()
def merge(user_id: str, other_id: str, data: Data = None, yes: Yes = False) -> None:
    """Two records are one person. The first gains all of the other."""
    with opened(data) as service:
        kept, other = (service.people.get(each).user for each in (user_id, other_id))
        if yes or typer.confirm(
            f"Give {kept.name or user_id!r} all the memories of {other.name or other_id!r}?", abort=True
        ):
            service.people.merge(user_id, other_id)


@users.command()
def erase(user_id: str, data: Data = None, yes: Yes = False) -> None:
    """Erase a person, with all that is kept about them."""
    with opened(data) as service:
        user = service.people.get(user_id).user
        if yes or typer.confirm(f"Erase {user.name or user_id!r}, with all their memories?", abort=True):
            service.people.erase(user_id)


@devices.callback(invoke_without_command=True)
def _devices(context: typer.Context, data: Data = None, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_devices(data, as_json)
    context.default_map = {context.invoked_subcommand or "": {"data": data, "as_json": as_json}}


@devices.command("list")
def list_devices(data: Data = None, as_json: Json = False) -> None:
    """Without their keys, which are not kept."""
    with opened(data, as_json) as service:
        table(list(map(asdict, service.devices.list())), as_json)


@devices.command("add")
def add_device(
    name: str,
    avatar: Avatar = DEFAULT_AVATAR,
    liveness: Annotated[str, typer.Option(help="challenge, passive or off.")] = "challenge",
    owner: Annotated[
        str | None, typer.Option(help="With no camera: the id of the person who uses it.")
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Make a device, and print its key this once."""
    with opened(data, as_json) as service:
        device, key = service.devices.add(name, avatar_id=avatar, liveness=liveness, owner_id=owner)
        dump(asdict(device) | {"key": key}) if as_json else say(key)


@devices.command()
def revoke(device_id: str, data: Data = None) -> None:
    """Its key stops working at once."""
    with opened(data) as service:
        service.devices.revoke(device_id)
