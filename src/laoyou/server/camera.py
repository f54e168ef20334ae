"""`/ws/face`: frames in, and for each frame handled, who is there."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from anyio import CancelScope
from fastapi import APIRouter, WebSocket, WebSocketDisconnect, status
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool

from laoyou.app.camera import NO_CAMERA, Camera
from laoyou.app.laoyou import Laoyou
from laoyou.domain.errors import Invalid, LaoyouError, Unauthorized
from laoyou.domain.faces import Verdict
from laoyou.server.auth import Seen
from laoyou.server.errors import describe

HELLO_SECONDS = 10
TICK_SECONDS = 1

router = APIRouter()


class _Hello(BaseModel):
    key: str


@router.websocket("/ws/face")
async def face(socket: WebSocket) -> None:
    laoyou: Laoyou = socket.app.state.laoyou
    await socket.accept()
    with suppress(WebSocketDisconnect):
        key = await _hello(socket)
        caller = await run_in_threadpool(laoyou.people.holder, key)
        if caller is None or caller.user_id is not None:
            await socket.close(status.WS_1008_POLICY_VIOLATION, 'Send {"key": <a device\'s key>} first.')
            return
        if caller.device and caller.device.owner_id is not None:
            await socket.close(status.WS_1008_POLICY_VIOLATION, NO_CAMERA)
            return
        await socket.send_json({"ready": True})
        camera = laoyou.faces.camera(caller.device)

        def look(frame: bytes | str | None) -> dict[str, Any] | None:
            if laoyou.people.holder(key) != caller:
                camera.dismiss()
                raise Unauthorized("This device was revoked or changed. Connect again.")
            return _look(camera, frame)

        latest: asyncio.Queue[bytes | str | None] = asyncio.Queue(1)
        listener = asyncio.create_task(_listen(socket, latest))
        try:
            await _watch(socket, look, latest, listener)
        except Unauthorized as error:
            await socket.close(status.WS_1008_POLICY_VIOLATION, str(error))
        finally:
            listener.cancel()
            with CancelScope(shield=True):
                await run_in_threadpool(camera.close)


async def _hello(socket: WebSocket) -> str:
    try:
        first = await asyncio.wait_for(socket.receive(), HELLO_SECONDS)
        if first["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return _Hello.model_validate_json(first.get("text") or "").key
    except (TimeoutError, ValidationError):
        return ""


async def _listen(socket: WebSocket, latest: asyncio.Queue[bytes | str | None]) -> None:
    """Keep only the newest frame, so that a slow machine answers about now. None marks the end."""
    while True:
        message = await socket.receive()
        ended = message["type"] == "websocket.disconnect"
        if latest.full():
            latest.get_nowait()
        latest.put_nowait(None if ended else message.get("text") or message.get("bytes") or b"")
        if ended:
            return


async def _watch(
    socket: WebSocket,
    look: Callable[[bytes | str | None], dict[str, Any] | None],
    latest: asyncio.Queue[bytes | str | None],
    listener: asyncio.Task[None],
) -> None:
    while True:
        try:
            async with asyncio.timeout(TICK_SECONDS):
                if (frame := await latest.get()) is None:
                    return
        except TimeoutError:
            frame = None
        reply = await run_in_threadpool(look, frame)
        if reply and not listener.done():
            await socket.send_json(reply)


def _look(camera: Camera, frame: bytes | str | None) -> dict[str, Any] | None:
    """One bad frame gets an error as its reply, and the stream goes on. With no frame, time still passes."""
    if frame is None:
        camera.tick()
        return None
    try:
        if isinstance(frame, str):
            raise Invalid("A frame is a binary message, not text. Send the JPEG's bytes.", code="bad_frame")
        view = camera.see(frame)
    except LaoyouError as error:
        return {"faces": [], "status": Verdict.NO_FACE, "prompt": None, **describe(error)}
    return {
        "faces": [{"box": face.box, "track": face.track} for face in view.faces],
        "prompt": view.sighting.prompt,
        "visit": view.visit,
        **Seen.of(view.sighting).model_dump(mode="json", exclude_none=True),
    }
