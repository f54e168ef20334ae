"""Before a request's body is read: who is calling, and how much they may send."""

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from laoyou.app.laoyou import Laoyou
from laoyou.domain.errors import LaoyouError, TooLarge, Unauthorized
from laoyou.domain.limits import FORM_BYTES, JSON_BYTES, MEDIA_BYTES
from laoyou.server.errors import respond

_OPEN_PATHS = {"/", "/console", "/docs", "/healthz", "/openapi.json"}
_OPEN_FOLDER = "/web/"


def bearer(headers: Headers) -> str:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


class Gate:
    """A route needs a key unless it is listed here, so a new one cannot be left open by mistake."""

    def __init__(self, app: ASGIApp, laoyou: Laoyou) -> None:
        self._app, self._people = app, laoyou.people

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            scope["type"] == "http"
            and scope["path"] not in _OPEN_PATHS
            and not scope["path"].startswith(_OPEN_FOLDER)
        ):
            headers = Headers(scope=scope)
            key = bearer(headers)
            try:
                caller = self._people.cached_holder(key) or await run_in_threadpool(self._people.holder, key)
                if caller is None:
                    raise Unauthorized(
                        "The key is wrong, or the token has ended. Log in again."
                        if key
                        else "No key was sent. Add the header Authorization: Bearer <key>."
                    )
                if scope["method"] != "GET":
                    receive = _limited(receive, headers, scope["path"])
            except LaoyouError as error:
                return await respond(error)(scope, receive, send)
            scope["caller"] = caller
        return await self._app(scope, receive, send)


def _limited(receive: Receive, headers: Headers, path: str) -> Receive:
    form_bytes = MEDIA_BYTES + FORM_BYTES if path == "/api/media" else FORM_BYTES
    holds_files = headers.get("content-type", "").startswith("multipart/") or path.startswith("/v1/")
    most = form_bytes if holds_files else JSON_BYTES
    too_large = TooLarge(f"The body is over {most >> 20:,} MB. Send less at once.")
    if int(headers.get("content-length", 0)) > most:
        raise too_large
    room = most

    async def counted() -> Message:
        nonlocal room
        message = await receive()
        room -= len(message.get("body", b""))
        if room < 0:
            raise too_large
        return message

    return counted
