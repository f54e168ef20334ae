"""Devices, with the digests of their keys."""

from dataclasses import asdict, fields

from sqlalchemy import delete, insert, select, update

from laoyou.domain.people import Caller, Device
from laoyou.store.changes import announce
from laoyou.store.database import Tx
from laoyou.store.schema import devices

TOPIC = "devices"
_DEVICES = select(*(devices.c[field.name] for field in fields(Device))).order_by(devices.c.pk)


def add(tx: Tx, device: Device, digest: str) -> None:
    tx.execute(insert(devices).values(digest=digest, **asdict(device)))


def every(tx: Tx) -> list[Device]:
    return [Device(*row) for row in tx.execute(_DEVICES)]


def by_id(tx: Tx, device_id: str) -> Device | None:
    row = tx.execute(_DEVICES.where(devices.c.device_id == device_id)).first()
    return Device(*row) if row else None


def find(tx: Tx, digest: str) -> tuple[str, Caller] | None:
    """The key's holder, with the topic that changes when it is revoked."""
    row = tx.execute(_DEVICES.where(devices.c.digest == digest)).first()
    return (TOPIC, Caller(device=Device(*row))) if row else None


def change(tx: Tx, device: Device) -> None:
    tx.execute(update(devices).where(devices.c.device_id == device.device_id).values(asdict(device)))
    announce(tx, TOPIC)


def pass_on(tx: Tx, owner_id: str, heir_id: str | None) -> None:
    if tx.execute(update(devices).where(devices.c.owner_id == owner_id).values(owner_id=heir_id)).rowcount:
        announce(tx, TOPIC)


def remove(tx: Tx, device_id: str) -> None:
    tx.execute(delete(devices).where(devices.c.device_id == device_id))
    announce(tx, TOPIC)
