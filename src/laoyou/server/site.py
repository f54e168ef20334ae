"""The HTTP application: its routes, and the page."""

import mimetypes
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.formparsers import MultiPartParser
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from laoyou.app.laoyou import Laoyou, Models
from laoyou.domain.limits import FORM_BYTES
from laoyou.server import auth, camera, chat, devices, errors, history, media, memory, search, users
from laoyou.server.common import Service, Who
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


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The gate checks keys before FastAPI sees a request, so its scheme is described here."""
        description = super().openapi()
        description["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        return description | {"security": [{"key": []}]}


def create(laoyou: Laoyou) -> FastAPI:
    # FastAPI's own docs pages load from a CDN, so they are off.
    app = _Api(title="laoyou", version=version("laoyou"), docs_url=None, redoc_url=None)
    app.state.laoyou = laoyou
    app.add_middleware(Gate, laoyou=laoyou)
    errors.install(app)
    page = _Page(directory=WEB)

    @app.get("/healthz", openapi_extra={"security": []})
    async def healthz() -> JSONResponse:
        return JSONResponse({"status": "ok"})

    for module in (memory, search, chat, history, media, auth, users, devices, camera):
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

    app.mount("/web", page)
    return app
