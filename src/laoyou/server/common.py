"""What every route is handed, and the fields that most share."""

import base64
import json
from collections.abc import AsyncIterable, Mapping
from datetime import datetime
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from laoyou.app.laoyou import Laoyou
from laoyou.domain.errors import Forbidden, Invalid
from laoyou.domain.people import DEFAULT_AVATAR, Caller


async def service(request: Request) -> Laoyou:
    laoyou: Laoyou = request.app.state.laoyou
    return laoyou


async def caller(request: Request) -> Caller:
    holder: Caller = request.scope["caller"]
    return holder


Service = Annotated[Laoyou, Depends(service)]
Who = Annotated[Caller, Depends(caller)]
LocalTime = Annotated[datetime, PlainSerializer(datetime.isoformat, str)]
"""Written with the offset that it came with, where Pydantic would turn +00:00 into Z."""


def _unpacked(text: str) -> bytes:
    """A browser's data URL will do."""
    try:
        content = base64.b64decode("".join(text.rpartition(",")[2].split()), validate=True)
    except ValueError:
        content = b""
    if not content:
        raise ValueError("it is not base64")
    return content


Base64 = Annotated[bytes, PlainValidator(lambda text: _unpacked(str(text)), json_schema_input_type=str)]


class Body(BaseModel):
    """An unknown field is refused: a misspelt `avatar_id` would put a secret in another avatar's prompts."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class BondBody(Body):
    user_id: str | None = None
    avatar_id: str = DEFAULT_AVATAR

    @property
    def named_avatar(self) -> str | None:
        return self.avatar_id if "avatar_id" in self.model_fields_set else None


def talking(laoyou: Laoyou, who: Caller, user_id: str | None, avatar_id: str | None) -> tuple[str, str]:
    """The person and the avatar of a conversation. A device talks as its avatar, with whoever is there."""
    device = who.device
    if device is None:
        return who.subject(user_id), DEFAULT_AVATAR if avatar_id is None else avatar_id
    if user_id is not None or avatar_id not in (None, device.avatar_id):
        raise Forbidden("A device names no user_id, and no avatar but its own. Leave them out.")
    user = laoyou.devices.person(device)
    if user is None:
        raise Forbidden("Nobody is recognised at this device just now.", code="nobody_there")
    return user.user_id, device.avatar_id


def named_in(headers: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The person and the avatar, for protocols whose bodies have no place for them."""
    try:
        user_id, avatar_id = (
            headers.get(f"x-laoyou-{name}", "").encode("latin-1").decode() for name in ("user", "avatar")
        )
    except UnicodeError:
        raise Invalid("X-Laoyou-User and X-Laoyou-Avatar must be UTF-8.") from None
    return user_id or None, avatar_id or None


STREAM_HEADERS = {"cache-control": "no-store", "x-accel-buffering": "no"}


class EventStream(StreamingResponse):
    def __init__(self, events: AsyncIterable[str]) -> None:
        super().__init__(events, headers=STREAM_HEADERS, media_type="text/event-stream")


def event(data: Mapping[str, object]) -> str:
    return f"data: {json.dumps(data)}\n\n"
