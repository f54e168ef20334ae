"""Use cases of a device: its key, and who is in front of it."""

import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, get_args
from uuid import uuid4

from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Invalid, NotFound
from laoyou.domain.limits import check_label
from laoyou.domain.people import Device, Event, Liveness, Login, User
from laoyou.store import devices, users
from laoyou.store.database import Tx

FIRST_NAME = "camera page"


class Devices:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    def add(self, name: str, **options: Any) -> tuple[Device, str]:
        """The device and its key, which is not shown again. `options` are the other fields of a `Device`."""
        key = secrets.token_urlsafe(32)
        with self._rooms.db.write() as tx:
            device = _checked(tx, Device(uuid4().hex, name, **options))
            self._rooms.keys.add_device(tx, device, key)
        return device, key

    def first_key(self) -> str:
        """For the camera page's link. Once it is revoked, the next start makes another."""
        return self._rooms.folder.kept(
            "camera.key",
            make=lambda: self.add(FIRST_NAME)[1],
            holds=lambda key: bool(self._rooms.keys.holder(key)),
        )

    def change(self, device_id: str, **changes: Any) -> Device:
        with self._rooms.db.write() as tx:
            device = _checked(tx, replace(_required(tx, device_id), **changes))
            devices.change(tx, device)
        return device

    def revoke(self, device_id: str) -> None:
        """Its socket closes, and the visit there ends."""
        with self._rooms.db.write() as tx:
            devices.remove(tx, _required(tx, device_id).device_id)

    def present(self, device: Device) -> Login | None:
        """The person in front of it, unless that is in any doubt."""
        login = self._rooms.presence.at(device.device_id)
        return login if login and self._rooms.keys.holder(login.token) else None

    def person(self, device: Device) -> User | None:
        """For whom it speaks just now: its owner, or the person whom its camera has recognised."""
        if device.owner_id is not None:
            return self._rooms.find(device.owner_id)
        login = self.present(device)
        return login.user if login else None

    def is_still_at(self, device: Device, user_id: str) -> bool:
        """Their visit has not ended. This never blocks, so an event loop may call it."""
        visitors = self._rooms.presence.visitors(device.device_id)
        return user_id in (device.owner_id, *(login.user.user_id for login in visitors))

    def listening(self, listener: Callable[[Event], None]) -> AbstractContextManager[None]:
        """Within the block, `listener` hears of each arrival and departure. It must not wait for anything."""
        return self._rooms.presence.listening(listener)

    def list(self) -> list[Device]:
        with self._rooms.db.read() as tx:
            return devices.every(tx)


def _checked(tx: Tx, device: Device) -> Device:
    check_label("name", device.name)
    check_label("avatar_id", device.avatar_id)
    if device.liveness not in get_args(Liveness):
        raise Invalid(f"liveness must be one of {', '.join(get_args(Liveness))}.")
    if device.owner_id is not None and not users.find(tx, check_label("owner_id", device.owner_id)):
        raise NotFound("Nobody has this owner_id. Add the person first.")
    return device


def _required(tx: Tx, device_id: str) -> Device:
    device = devices.by_id(tx, check_label("device_id", device_id))
    if device is None:
        raise NotFound("No device has this id.")
    return device
