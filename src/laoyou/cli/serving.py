"""`laoyou serve`: take the port, say where the page is, and run until stopped."""

import socket
import threading
from contextlib import suppress
from urllib.parse import quote

import typer
import uvicorn

from laoyou.app.laoyou import Laoyou
from laoyou.domain.errors import Unavailable
from laoyou.domain.limits import FRAME_BYTES
from laoyou.server import site

DRAIN_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host}:{port}: {error.strerror}. Change --port or --host."
        ) from None


def run(laoyou: Laoyou, listener: socket.socket) -> None:
    config = uvicorn.Config(
        site.create(laoyou),
        log_level="warning",
        access_log=False,  # a query string can hold what a person said
        ws_max_size=FRAME_BYTES,
        ws_per_message_deflate=False,  # JPEG does not shrink
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    typer.echo("\n".join(_welcome(laoyou, *listener.getsockname()[:2])))
    threading.Thread(target=laoyou.warm_up, name="laoyou-warm-up", daemon=True).start()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _welcome(laoyou: Laoyou, host: str, port: int) -> list[str]:
    settings = laoyou.settings
    host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    # A key that the operator chose is not printed: their output may well go to a log.
    key = "" if settings.api_key else f"#key={quote(laoyou.operator_key)}"
    lines = [
        f"laoyou is serving. Open http://{host}:{port}/#key={quote(laoyou.devices.first_key())}",
        f"The console, for you alone: http://{host}:{port}/console{key}",
        f"Data is kept in {settings.data.absolute()}",
    ]
    if not settings.llm_url:
        lines.append(
            "No language model is connected. Set LAOYOU_LLM_URL and LAOYOU_LLM_MODEL for real replies."
        )
    elif (waiting := laoyou.memory.backlog()).turns:
        lines.append(
            f"{waiting.turns:,} earlier turns wait for the language model, at about "
            f"{waiting.estimated_tokens:,} tokens. Run `laoyou backlog` to accept that."
        )
    return lines
