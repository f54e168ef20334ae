"""What every route is handed, and the fields that most share."""

from datetime import datetime
from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, PlainSerializer

from laoyou.app.laoyou import Laoyou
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


class Body(BaseModel):
    """An unknown field is refused: a misspelt `avatar_id` would put a secret in another avatar's prompts."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class BondBody(Body):
    user_id: str | None = None
    avatar_id: str = DEFAULT_AVATAR
