"""OpenAI's protocol, for front ends that change only their base URL."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from laoyou.app.laoyou import Laoyou
from laoyou.app.proxy import OUR_MODEL, Exchange, Proxy
from laoyou.domain.errors import Forbidden, Invalid, LaoyouError, ModelDown
from laoyou.domain.people import DEFAULT_AVATAR, Caller
from laoyou.history import front_ends
from laoyou.llm.overhearing import Overheard
from laoyou.server.common import STREAM_HEADERS, caller, event, named_in, service
from laoyou.server.errors import describe, respond

if TYPE_CHECKING:
    from laoyou.llm.relay import Upstream

router = APIRouter(prefix="/v1", tags=["OpenAI's protocol"])
HEAD_START_SECONDS = 0.01
"""For the request to get on its way, before the write takes the interpreter."""
MODES = ("on", "read", "off")
_HEADERS = {
    "X-Laoyou-User": "With the operator's key: the person, in place of the body's `user`.",
    "X-Laoyou-Avatar": "The digital human.",
    "X-Laoyou-Memory": "`read` keeps nothing of this request, and `off` also recalls nothing.",
}
_ANY_OBJECT = {
    "requestBody": {"required": True, "content": {"application/json": {"schema": {"type": "object"}}}}
}
_PARAMETERS = [
    {"name": name, "in": "header", "description": meaning, "schema": {"type": "string"}}
    for name, meaning in _HEADERS.items()
]


def _parsed(body: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(body), dict):
            return parsed
    raise Invalid("The body must be a JSON object, in UTF-8.")


def _prepare(laoyou: Laoyou, who: Caller, request: Request, body: bytes) -> Exchange:
    parsed, headers = _parsed(body), request.headers
    user_id, avatar_id = named_in(headers)
    mode = "off" if headers.get(front_ends.TASK_HEADER) else headers.get("x-laoyou-memory", "on")
    if mode not in MODES:
        raise Invalid(f"X-Laoyou-Memory must be one of {', '.join(MODES)}.")
    if who.device:
        if user_id or avatar_id not in (None, who.device.avatar_id):
            raise Forbidden("A device names no person, and no avatar but its own. Leave those headers out.")
    elif who.user_id:
        user_id = who.subject(user_id)
    else:
        user_id = user_id or headers.get(front_ends.USER_HEADER) or _user_in(parsed)
    return laoyou.proxy.prepare(
        parsed, user_id, avatar_id or DEFAULT_AVATAR, who.device, recalls=mode != "off", keeps=mode == "on"
    )


def _user_in(request: dict[str, Any]) -> str | None:
    if not isinstance(user := request.get("user"), str | int | None):
        raise Invalid("user must be a string.")
    return None if user in (None, "") else str(user)


class _UntilHangUp(Response):
    """Runs `relay`, and cancels it if the caller goes, even before a first byte."""

    def __init__(self, relay: Callable[[Scope, Receive, Send], Coroutine[None, None, None]]) -> None:
        super().__init__()
        self._relay = relay

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            relaying.cancel()

        relaying = asyncio.create_task(self._relay(scope, receive, send))
        watching = asyncio.create_task(watch())
        try:
            await asyncio.wait([relaying])
        finally:
            watching.cancel()
        if not relaying.cancelled():
            relaying.result()


class _Conversing:
    """What the person said is stored while the model thinks. The answer ends once both are on disk."""

    def __init__(self, proxy: Proxy, exchange: Exchange, request: Request) -> None:
        self._proxy, self._exchange, self._headers = proxy, exchange, request.headers
        self._heard, self._is_streaming = Overheard(), False
        self._is_ending = asyncio.Event()
        self._finished: Awaitable[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._kept = asyncio.ensure_future(self._keep())
        try:
            async with self._proxy.relay.chat(self._exchange.request, self._headers) as upstream:
                if upstream.events:
                    await self._stream(upstream, send)
                else:
                    await (await self._whole(upstream))(scope, receive, send)
        except LaoyouError as error:
            await self._finish(str(error) if isinstance(error, ModelDown) else None)
            if not self._is_streaming:
                return await respond(error)(scope, receive, send)
            await send({"type": "http.response.body", "body": f"\n\n{event(describe(error))}".encode()})
        finally:
            await self._finish()

    async def _keep(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._is_ending.wait(), HEAD_START_SECONDS)
        await run_in_threadpool(self._proxy.keep, self._exchange)

    async def _whole(self, upstream: "Upstream") -> Response:
        self._require_listener()
        if upstream.status < 300:
            self._heard.whole(upstream.body)
        await self._finish(
            None if upstream.status < 300 else f"The language model answered {upstream.status}."
        )
        return Response(upstream.body, upstream.status, upstream.headers)

    async def _stream(self, upstream: "Upstream", send: Send) -> None:
        headers = [
            (name.encode(), value.encode()) for name, value in (upstream.headers | STREAM_HEADERS).items()
        ]
        await send({"type": "http.response.start", "status": upstream.status, "headers": headers})
        self._is_streaming = True
        while upstream.events and (chunk := await anext(upstream.events, None)) is not None:
            self._require_listener()
            before = self._heard.stream(chunk)
            await send({"type": "http.response.body", "body": chunk[:before], "more_body": True})
            if before < len(chunk):
                await self._finish()
                await send({"type": "http.response.body", "body": chunk[before:], "more_body": True})
        await self._finish()
        await send({"type": "http.response.body"})

    def _require_listener(self) -> None:
        if not self._exchange.is_still_there():
            raise Forbidden("The person has left, so the reply was stopped.", code="nobody_there")

    async def _finish(self, failure: str | None = None) -> None:
        async def store() -> None:
            await self._kept
            await run_in_threadpool(
                self._proxy.finish, self._exchange, heard.text, failure, whole=heard.is_whole
            )

        heard = self._heard
        self._is_ending.set()
        self._finished = self._finished or asyncio.ensure_future(store())
        await asyncio.shield(self._finished)


@router.post("/chat/completions", openapi_extra=_ANY_OBJECT | {"parameters": _PARAMETERS})
async def chat_completions(request: Request) -> Response:
    """The language model's own answer, given with the person's memory. A guest gets none and leaves none."""
    laoyou = await service(request)
    exchange = await run_in_threadpool(_prepare, laoyou, await caller(request), request, await request.body())
    return _UntilHangUp(_Conversing(laoyou.proxy, exchange, request))


@router.post("/embeddings", openapi_extra=_ANY_OBJECT)
async def embeddings(request: Request) -> Response:
    """Passed through."""
    relay, body = (await service(request)).proxy.relay, _parsed(await request.body())
    body.pop("user", None)
    async with relay.send("embeddings", body, request.headers) as upstream:
        return Response(upstream.body, upstream.status, upstream.headers)


@router.get("/models")
async def upstream_models(request: Request) -> Response:
    """The endpoint's own list. Where it has none, the model that laoyou is set to."""
    laoyou = await service(request)
    async with laoyou.proxy.relay.send("models", None, request.headers) as upstream:
        if upstream.status not in (404, 405, 501):
            return Response(upstream.body, upstream.status, upstream.headers)
    model = {"id": laoyou.settings.llm_model, "object": "model", "created": 0, "owned_by": OUR_MODEL}
    return JSONResponse({"object": "list", "data": [model]})
