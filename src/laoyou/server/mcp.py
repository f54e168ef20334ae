"""MCP over HTTP, behind the same keys. Each request gets a server of its own, bound to its person."""

from typing import TYPE_CHECKING

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from laoyou.app.laoyou import Laoyou
from laoyou.domain.errors import Invalid
from laoyou.domain.people import OPERATOR, Caller
from laoyou.server.common import named_in, talking

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer


class Endpoint:
    def __init__(self, laoyou: Laoyou) -> None:
        self._laoyou = laoyou

    def _server(self, who: Caller, user_id: str | None, avatar_id: str | None) -> "MCPServer":
        from laoyou.server import tools

        if who is OPERATOR and user_id is None:
            raise Invalid("With the operator's key, name the person in the header X-Laoyou-User.")
        bond = talking(self._laoyou, who, user_id, avatar_id)
        return tools.server(self._laoyou, *bond, deletes_messages=not (who.limited or who.device))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        server = await run_in_threadpool(self._server, scope["caller"], *named_in(Request(scope).headers))
        from mcp.server.transport_security import TransportSecuritySettings

        # That guard is for servers that take no key, and would refuse every host name but localhost.
        anywhere = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        server.streamable_http_app(json_response=True, stateless_http=True, transport_security=anywhere)
        async with server.session_manager.run():
            await server.session_manager.handle_request(scope, receive, send)
