"""The HTTP application: its routes, and the page."""

import mimetypes
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.formparsers import MultiPartParser
from starlette.routing import Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from laoyou.app.laoyou import Laoyou, Models
from laoyou.domain.limits import FORM_BYTES
from laoyou.server import (
    auth,
    camera,
    chat,
    devices,
    errors,
    history,
    mcp,
    media,
    memory,
    proxy,
    search,
    users,
)
from laoyou.server.common import Service, Who
from laoyou.server.description import ABOUT, Described
from laoyou.server.gate import Gate

WEB = Path(__file__).parent / "web"
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}

# Starlette would write a frame of over 1 MB to a temporary file, and no face may touch the disk.
MultiPartParser.spool_max_size = FORM_BYTES
# On Windows the registry may call these plain text, which browsers refuse to run as modules.
mimetypes.add_type("text/javascript", ".js")


class _Page(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_PAGE_HEADERS)
        return response


def create(laoyou: Laoyou) -> FastAPI:
    # FastAPI's own docs pages load from a CDN, so they are off, and /docs is ours.
    app = Described(
        title="laoyou", description=ABOUT, version=version("laoyou"), docs_url=None, redoc_url=None
    )
    app.state.laoyou = laoyou
    app.add_middleware(Gate, laoyou=laoyou)
    errors.install(app)
    page = _Page(directory=WEB)

    @app.get("/healthz", openapi_extra={"security": []})
    async def healthz() -> JSONResponse:
        return JSONResponse({"status": "ok"})

    for module in (memory, search, proxy, chat, history, media, auth, users, devices, camera):
        app.include_router(module.router)

    @app.get("/api/models", tags=["service"])
    async def models(laoyou: Service, who: Who) -> Models:
        models = laoyou.models()
        return (
            replace(models, problems=["A model is missing. See the console."] * len(models.problems))
            if who.as_door()
            else models
        )

    @app.get("/", include_in_schema=False)
    async def index(request: Request) -> Response:
        return await page.get_response("index.html", request.scope)

    @app.get("/console", include_in_schema=False)
    async def console(request: Request) -> Response:
        return await page.get_response("console.html", request.scope)

    @app.get("/docs", include_in_schema=False)
    async def docs(request: Request) -> Response:
        response = await page.get_response("docs.html", request.scope)
        response.headers["Content-Security-Policy"] += (
            "; img-src 'self' data:; style-src 'self' 'unsafe-inline'"
        )
        return response

    app.router.routes.append(Route("/mcp", mcp.Endpoint(laoyou), methods=["POST"]))
    app.mount("/web/swagger", _Page(packages=[("fastapi_offline", "static")]))
    app.mount("/web", page)
    return app
