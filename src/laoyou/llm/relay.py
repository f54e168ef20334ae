"""A front end's own request, passed to the endpoint. Bytes go through untouched, so the SDK is not used."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus

import httpx2

from laoyou.domain.errors import ModelDown
from laoyou.llm.answers import TOO_SLOW, UNREACHABLE
from laoyou.llm.providers import Body, Dialect

SENT_HEADERS = ("openai-beta", "x-request-id")
RETURNED_HEADERS = ("content-type", "retry-after", "x-request-id")


@dataclass(frozen=True, slots=True)
class Upstream:
    status: int
    headers: dict[str, str]
    body: bytes = b""
    events: AsyncGenerator[bytes, None] | None = None
    """In place of the body, for a stream."""


class Relay:
    def __init__(self, url: str, key: str | None, seconds: float, dialect: Dialect) -> None:
        self._url, self._key, self._seconds, self._dialect = url.rstrip("/"), key, seconds, dialect
        self._http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {key or 'none'}", "Content-Type": "application/json"},
            timeout=httpx2.Timeout(seconds, connect=5),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
        )

    @asynccontextmanager
    async def chat(self, request: Body, headers: Mapping[str, str]) -> AsyncIterator[Upstream]:
        async with self.send("chat/completions", self._dialect(request), headers) as first:
            is_refused = first.status == HTTPStatus.BAD_REQUEST
            if not (is_refused and self._dialect.relents(request, first.body.decode(errors="replace"))):
                yield first
                return
        async with self.send("chat/completions", self._dialect(request), headers) as second:
            yield second

    @asynccontextmanager
    async def send(self, path: str, body: Body | None, headers: Mapping[str, str]) -> AsyncIterator[Upstream]:
        """Leaving the block hangs up."""
        request = self._http.build_request(
            "GET" if body is None else "POST",
            f"{self._url}/{path}",
            content=None if body is None else json.dumps(body),
            headers={
                name: headers[name] for name in SENT_HEADERS if name in headers and headers[name].isascii()
            },
        )
        try:
            async with aclosing(await self._http.send(request, stream=True)) as response:
                yield await self._opened(response)
        except (TimeoutError, httpx2.TimeoutException):
            raise ModelDown(TOO_SLOW) from None
        except httpx2.RequestError:
            raise ModelDown(UNREACHABLE) from None

    async def _opened(self, response: httpx2.Response) -> Upstream:
        headers = {name: response.headers[name] for name in RETURNED_HEADERS if name in response.headers}
        if response.is_success and "event-stream" in headers.get("content-type", ""):
            return Upstream(response.status_code, headers, events=self._events(response))
        body = await asyncio.wait_for(response.aread(), self._seconds)
        if self._key and not response.is_success:
            body = body.replace(self._key.encode(), b"...")
        return Upstream(response.status_code, headers, body)

    async def _events(self, response: httpx2.Response) -> AsyncGenerator[bytes, None]:
        """A queued request may be sent comments for minutes, which no read timeout would notice."""
        now = asyncio.get_running_loop().time
        heard_at = now()
        async for chunk in response.aiter_bytes():
            if b"data:" in chunk:
                heard_at = now()
            elif now() - heard_at > self._seconds:
                raise TimeoutError
            yield chunk
