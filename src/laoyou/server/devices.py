"""Devices' keys, and the stream of arrivals and departures."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import asdict
from typing import Self

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from laoyou.app.laoyou import Laoyou
from laoyou.domain.errors import Conflict, Forbidden
from laoyou.domain.people import DEFAULT_AVATAR, Device, Event, Liveness
from laoyou.server.common import Body, EventStream, Service, Who, event
from laoyou.server.gate import bearer
from laoyou.server.users import UserOut

HEARTBEAT_SECONDS = 5

router = APIRouter(prefix="/api/devices", tags=["devices"])


class Options(Body):
    name: str = ""
    avatar_id: str = DEFAULT_AVATAR
    liveness: Liveness = "challenge"
    wait_for_tap: bool = False
    owner_id: str | None = None


class DeviceOut(Options):
    device_id: str
    person: UserOut | None = None

    @classmethod
    def of(cls, laoyou: Laoyou, device: Device) -> Self:
        try:
            user = laoyou.devices.person(device)
        except Conflict:
            user = None
        person = UserOut(user_id=user.user_id, user_name=user.name) if user else None
        return cls(**asdict(device), person=person)


class NewDevice(DeviceOut):
    key: str


class Listed(BaseModel):
    devices: list[DeviceOut]


@router.post("")
def add(laoyou: Service, who: Who, body: Options) -> NewDevice:
    who.require_operator()
    device, key = laoyou.devices.add(**dict(body))
    return NewDevice(**asdict(device), key=key)


@router.get("")
def list_devices(laoyou: Service, who: Who) -> Listed:
    who.require_operator()
    return Listed(devices=[DeviceOut.of(laoyou, device) for device in laoyou.devices.list()])


@router.get("/me")
def me(laoyou: Service, who: Who) -> DeviceOut:
    if who.device is None:
        raise Forbidden("This is not a device's key. Make one with POST /api/devices.", code="not_a_device")
    return DeviceOut.of(laoyou, who.device)


@router.get("/events", response_class=EventStream, status_code=200)
async def events(laoyou: Service, who: Who, request: Request) -> EventStream:
    """Arrivals and departures, as server-sent events. A device hears of its own, and the operator of all."""
    return EventStream(_events(laoyou, bearer(request.headers), who.as_door()))


async def _events(laoyou: Laoyou, key: str, device: Device | None) -> AsyncGenerator[str, None]:
    loop, waiting = asyncio.get_running_loop(), asyncio.Queue[Event]()

    def hear(news: Event) -> None:
        if device is None or device.device_id == news.device.device_id:
            loop.call_soon_threadsafe(waiting.put_nowait, news)

    with laoyou.devices.listening(hear):
        yield ": listening\n\n"
        while True:
            try:
                news = await asyncio.wait_for(waiting.get(), HEARTBEAT_SECONDS)
            except TimeoutError:
                news = None
            if not await run_in_threadpool(laoyou.people.holder, key):
                return
            yield event(_told(news)) if news else ": listening\n\n"


def _told(news: Event) -> dict[str, str | None]:
    return {
        "type": news.type,
        "device_id": news.device.device_id,
        "avatar_id": news.device.avatar_id,
        "user_id": news.user.user_id,
        "user_name": news.user.name,
        "at": news.at.isoformat(),
    }


@router.patch("/{device_id}")
def change(laoyou: Service, who: Who, device_id: str, body: Options) -> DeviceOut:
    who.require_operator()
    return DeviceOut.of(laoyou, laoyou.devices.change(device_id, **body.model_dump(exclude_unset=True)))


@router.delete("/{device_id}", status_code=204)
def revoke(laoyou: Service, who: Who, device_id: str) -> None:
    who.require_operator()
    laoyou.devices.revoke(device_id)
