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
from laoyou.domain.errors import Forbidden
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
    login = laoyou.devices.present(device)
    if login is None:
        raise Forbidden("Nobody is recognised at this device just now.", code="nobody_there")
    return login.user.user_id, device.avatar_id


class EventStream(StreamingResponse):
    def __init__(self, events: AsyncIterable[str]) -> None:
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        super().__init__(events, headers=headers, media_type="text/event-stream")


def event(data: Mapping[str, object]) -> str:
    return f"data: {json.dumps(data)}\n\n"
