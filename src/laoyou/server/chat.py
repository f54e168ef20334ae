"""Chat and the greeting. The model's answer is relayed on the event loop, so a slow one holds no thread."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any
from zoneinfo import ZoneInfo

from anyio import CancelScope
from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from laoyou.app import attachments
from laoyou.app.chat import Chat, Turn
from laoyou.app.laoyou import Laoyou
from laoyou.domain.errors import Forbidden, LaoyouError, ModelFailed
from laoyou.domain.memories import Kind
from laoyou.domain.messages import Language
from laoyou.domain.people import Caller
from laoyou.server.common import Base64, Body, BondBody, EventStream, Service, Who, event, talking
from laoyou.server.errors import describe

router = APIRouter(prefix="/api/chat", tags=["chat"])


class Speak(BondBody):
    stream: bool = False
    timezone: ZoneInfo | None = Field(None, description="The person's, such as Asia/Shanghai.")


class File(Body):
    data: Base64
    name: str | None = None


class Say(Speak):
    message: str
    media_ids: list[str] = Field([], description="Files that were uploaded to come with it.")
    files: list[File] = Field([], description="Small ones can come in the request itself.")
    id: str | None = Field(None, description="The caller's own. A retry with it stores no second turn.")


class Greet(Speak):
    language: Language | None = Field(None, description="For a person who has not yet said anything.")


class Cited(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    media_id: str
    kind: Kind
    text: str
    start: float | None
    end: float | None
    page: int | None


class Reply(BaseModel):
    reply: str
    media: list[Cited] = Field([], description="What it draws on in the person's files, if anything.")

    @classmethod
    def of(cls, turn: Turn, reply: str) -> dict[str, Any]:
        whole = cls(reply=reply, media=list(map(Cited.model_validate, turn.moments)))
        return whole.model_dump(exclude_defaults=True)


@router.post("", response_model=Reply)
async def chat(laoyou: Service, who: Who, body: Say) -> Response:
    user_id, avatar_id, still_there = await _listener(laoyou, who, body)

    def begin() -> Turn:
        attachments.check_number(len(body.media_ids) + len(body.files))
        sent = [laoyou.media.add(user_id, file.data, avatar_id, name=file.name) for file in body.files]
        return laoyou.chat.begin(
            user_id,
            body.message,
            avatar_id,
            message_id=body.id,
            zone=body.timezone,
            media_ids=body.media_ids + sent,
        )

    return await _answer(laoyou.chat, await run_in_threadpool(begin), still_there, body.stream)


@router.post("/greet", response_model=Reply)
async def greet(laoyou: Service, who: Who, body: Greet) -> Response:
    user_id, avatar_id, still_there = await _listener(laoyou, who, body)
    turn = await run_in_threadpool(
        laoyou.chat.begin_greeting, user_id, avatar_id, language=body.language, zone=body.timezone
    )
    return await _answer(laoyou.chat, turn, still_there, body.stream)


async def _listener(laoyou: Laoyou, who: Caller, body: Speak) -> tuple[str, str, Callable[[], bool]]:
    """A device would speak the rest of a slow reply to whoever had taken the seat meanwhile."""
    user_id, avatar_id = await run_in_threadpool(talking, laoyou, who, body.user_id, body.named_avatar)
    return user_id, avatar_id, lambda: not who.device or laoyou.devices.is_still_at(who.device, user_id)


async def _relay(chat: Chat, turn: Turn, still_there: Callable[[], bool]) -> AsyncGenerator[str, None]:
    """The reply's pieces. What was relayed is on disk before this ends, however it ends."""
    said: list[str] = []
    failure, whole = None, False
    try:
        async with aclosing(chat.stream(turn)) as pieces:
            async for piece in pieces:
                if not still_there():
                    raise Forbidden("The person has left, so the reply was stopped.", code="nobody_there")
                said.append(piece)
                yield piece
        whole = True
    except ModelFailed as error:
        failure = error
        raise
    finally:
        with CancelScope(shield=True):
            await run_in_threadpool(chat.finish, turn, "".join(said), failure, whole=whole)


async def _answer(chat: Chat, turn: Turn, still_there: Callable[[], bool], stream: bool) -> Response:
    pieces = _relay(chat, turn, still_there)
    if not stream:
        return JSONResponse(Reply.of(turn, "".join([piece async for piece in pieces])))
    return _Events(
        turn, await anext(pieces), pieces
    )  # a failure before the first piece still gets its status


class _Events(EventStream):
    def __init__(self, turn: Turn, first: str, rest: AsyncGenerator[str, None]) -> None:
        super().__init__(self._events(first))
        self._turn, self._rest = turn, rest

    async def _events(self, first: str) -> AsyncGenerator[str, None]:
        said = [first]
        yield event({"delta": first})
        try:
            async for piece in self._rest:
                said.append(piece)
                yield event({"delta": piece})
        except LaoyouError as error:
            yield event(describe(error))
        else:
            yield event(Reply.of(self._turn, "".join(said)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._rest):  # a caller who hangs up ends the request to the model
            await super().__call__(scope, receive, send)
