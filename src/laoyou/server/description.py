"""The OpenAPI description, with what FastAPI cannot see: the gate's key, and the shape of our errors."""

from typing import Any

from fastapi import FastAPI

_TEXT = {"type": "string"}
_CAUSE = {"type": "object", "required": ["code", "message"], "properties": {"code": _TEXT, "message": _TEXT}}
_ERROR = {"type": "object", "required": ["error"], "properties": {"error": _CAUSE}}
_FAILURE = {
    "description": "The message names the cause and the remedy.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
}
ABOUT = (
    "Lets a digital human know who sat down, and remember them. Send the operator's key, a device's key or a "
    "person's token as a bearer. Besides these routes there are the camera's `WS /ws/face` and `POST /mcp`."
)


class Described(FastAPI):
    def openapi(self) -> dict[str, Any]:
        description = super().openapi()
        schemas = description["components"]["schemas"]
        for unused in ("HTTPValidationError", "ValidationError"):
            schemas.pop(unused, None)
        schemas["Error"] = _ERROR
        description["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for route in (route for methods in description["paths"].values() for route in methods.values()):
            route["responses"].pop("422", None)
            route["responses"] |= {"4XX": _FAILURE, "5XX": _FAILURE}
        return description | {"security": [{"key": []}]}
