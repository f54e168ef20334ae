"""Chat completions from an OpenAI-compatible endpoint. Any answer short of a whole one is an error."""

import asyncio
import json
import time
from base64 import b64encode
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from laoyou.domain.errors import ModelDown, ModelFailed
from laoyou.domain.memories import Tokens
from laoyou.llm.answers import TOO_SLOW, UNREACHABLE, Speech, spoken
from laoyou.llm.protocol import Completion, Line
from laoyou.llm.providers import BAD_ENDINGS, Dialect

# Statuses that blame this one request: too long, or refused by a content filter.
_ABOUT_THE_REQUEST = {400, 413, 422}
_NOT_A_COMPLETION = "The answer from LAOYOU_LLM_URL is not a chat completion. The URL usually ends in /v1."


class _Text(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Text
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Answer(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class OpenAIChat:
    def __init__(
        self, url: str, model: str, key: str | None, seconds: float, dialect: Dialect | None = None
    ) -> None:
        self._dialect = dialect or Dialect("other")
        self._model, self._key, self._seconds = model, key, seconds
        self._takes_json_mode = True
        options: dict[str, Any] = {
            "base_url": url,
            "api_key": key or "none",  # with None, the SDK would send this endpoint OPENAI_API_KEY
            "timeout": httpx2.Timeout(seconds, connect=5),
            "max_retries": 0,  # the job queue retries, and survives a crash
        }
        self._sync = openai.OpenAI(**options)
        self._async = openai.AsyncOpenAI(**options)
        self._completions = self._sync.chat.completions.with_streaming_response

    def complete(self, lines: Sequence[Line], *, as_json: bool = False) -> Completion:
        request = self._request(lines)
        if as_json and self._takes_json_mode:
            request["response_format"] = {"type": "json_object"}
        with self._failures():
            try:
                body = self._post(request)
            except openai.APIStatusError as error:
                if error.status_code == HTTPStatus.BAD_REQUEST and self._dialect.relents(
                    request, str(error.body)
                ):
                    return self.complete(lines, as_json=as_json)
                if "response_format" not in request or "response_format" not in str(error.body):
                    raise
                self._takes_json_mode = False  # the prompt asks for JSON as well
                return self.complete(lines)
            answer = _Answer.model_validate_json(body)
        choice, usage = answer.choices[0], answer.usage or _Usage()
        spent = Tokens(usage.prompt_tokens or 0, usage.completion_tokens or 0)
        try:
            _check_ending(choice.finish_reason)
            return Completion(spoken(choice.message.content or ""), spent)
        except ModelFailed as error:
            error.spent = spent
            raise

    def _post(self, request: dict[str, Any]) -> bytes:
        """A queued request may be sent blank lines for minutes, which no read timeout would notice."""
        deadline, body = time.monotonic() + self._seconds, bytearray()
        with self._completions.create(**self._arguments(request)) as response:
            for chunk in response.iter_bytes():
                if time.monotonic() > deadline:
                    raise TimeoutError
                body += chunk
        return bytes(body)

    async def stream(self, lines: Sequence[Line]) -> AsyncGenerator[str, None]:
        speech, ending = Speech(), None
        with self._failures():
            chunks = await self._open(self._request(lines))
            async with chunks:
                if "html" in chunks.response.headers.get("content-type", ""):
                    raise ModelDown(_NOT_A_COMPLETION)
                while chunk := await asyncio.wait_for(anext(chunks, None), self._seconds):
                    for choice in (chunk.choices or [])[:1]:
                        ending = choice.finish_reason or ending
                        if piece := speech.feed((choice.delta and choice.delta.content) or ""):
                            yield piece
        if ending is None:
            raise ModelFailed("The language model's stream ended before its answer did. Try again.")
        _check_ending(ending)
        if rest := speech.end():
            yield rest

    async def _open(self, request: dict[str, Any]) -> openai.AsyncStream[Any]:
        try:
            chunks: openai.AsyncStream[Any] = await self._async.chat.completions.create(
                **self._arguments(request), stream=True
            )
        except openai.BadRequestError as error:
            if not self._dialect.relents(request, str(error.body)):
                raise
            return await self._open(request)
        return chunks

    def _arguments(self, request: dict[str, Any]) -> dict[str, Any]:
        added = {name: value for name, value in self._dialect(request).items() if name not in request}
        return request | {"extra_body": added}

    def _request(self, lines: Sequence[Line]) -> dict[str, Any]:
        return {
            "model": self._model,
            "messages": [{"role": line.role, "content": _content(line)} for line in lines],
        }

    @contextmanager
    def _failures(self) -> Iterator[None]:
        """Raised `from None`: the SDK's errors can hold what was said, and must not reach a log."""
        try:
            yield
        except (TimeoutError, openai.APITimeoutError, httpx2.TimeoutException):
            raise ModelDown(TOO_SLOW) from None
        except (openai.APIConnectionError, httpx2.RequestError):
            raise ModelDown(UNREACHABLE) from None
        except openai.APIStatusError as error:
            status = error.status_code
            if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):  # the body may quote the key
                raise ModelDown(f"The language model answered {status}. Check LAOYOU_LLM_KEY.") from None
            kind = ModelFailed if status in _ABOUT_THE_REQUEST else ModelDown
            raise kind(f"The language model answered {status}: {self._reason(error)}") from None
        except openai.APIError as error:
            raise ModelFailed(f"The language model failed part way: {self._reason(error)}") from None
        except (ValidationError, json.JSONDecodeError):
            raise ModelDown(_NOT_A_COMPLETION) from None

    def _reason(self, error: openai.APIError) -> str:
        body = error.body
        reason = str(body.get("message", body) if isinstance(body, dict) else body or error.message)
        return (reason.replace(self._key, "…") if self._key else reason)[:300]

    def close(self) -> None:
        self._sync.close()


def _content(line: Line) -> str | list[dict[str, Any]]:
    urls = (f"data:image/jpeg;base64,{b64encode(picture).decode()}" for picture in line.pictures)
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return [*parts, {"type": "text", "text": line.text}] if parts else line.text


def _check_ending(reason: str | None) -> None:
    if reason in BAD_ENDINGS:
        raise ModelFailed(BAD_ENDINGS[reason])
