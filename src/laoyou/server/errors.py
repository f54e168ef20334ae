"""Every failure leaves as `{"error": {"code", "message"}}`."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from laoyou.domain import errors

MOST_CAUSES = 5
_STATUSES: dict[type[errors.LaoyouError], int] = {
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Unsupported: 415,
    errors.Invalid: 422,
    errors.TooOften: 429,
    errors.ModelFailed: 502,
    errors.Unavailable: 503,
}


def describe(error: errors.LaoyouError) -> dict[str, dict[str, str]]:
    return {"error": {"code": error.code, "message": str(error)}}


def respond(error: errors.LaoyouError, status: int | None = None) -> JSONResponse:
    status = status or next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    headers = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else None
    return JSONResponse(describe(error), status, headers)


def install(app: FastAPI) -> None:
    @app.exception_handler(errors.LaoyouError)
    async def ours(_: Request, error: errors.LaoyouError) -> JSONResponse:
        return respond(error)

    @app.exception_handler(RequestValidationError)
    async def bad_field(_: Request, error: RequestValidationError) -> JSONResponse:
        causes = []
        for fault in error.errors()[:MOST_CAUSES]:
            field = ".".join(map(str, fault["loc"][1:]))
            if fault["type"] == "json_invalid":
                causes.append(f"The body is not valid JSON, at character {field}.")
            elif field:
                causes.append(f"{field}: {fault['msg']}.")
            else:
                causes.append("The body must be a JSON object, sent with Content-Type: application/json.")
        return respond(errors.Invalid(" ".join(causes).encode(errors="replace").decode()))

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        if isinstance(error.__cause__, errors.LaoyouError):  # raised while FastAPI was reading the body
            return respond(error.__cause__)
        message = error.detail
        if isinstance(error.__cause__, UnicodeDecodeError):
            message = "The body is not UTF-8. Save or send it as UTF-8."
        elif error.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
            message = "There is no such route for this method. See /openapi.json."
        code = HTTPStatus(error.status_code).name.lower()
        response = respond(errors.LaoyouError(message, code=code), error.status_code)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    async def fault(_: Request, __: Exception) -> JSONResponse:
        return respond(errors.LaoyouError("laoyou failed. Its log has the place.", code="internal"), 500)
