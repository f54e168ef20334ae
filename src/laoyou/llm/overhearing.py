"""What a relayed answer says, read as it passes. Whatever cannot be read is the caller's business."""

import json
from contextlib import suppress
from typing import Any

from laoyou.domain.errors import ModelFailed
from laoyou.llm.answers import spoken
from laoyou.llm.providers import BAD_ENDINGS


class Overheard:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._rest = b""
        self._calls_a_tool = False
        self.ending: str | None = None

    def stream(self, chunk: bytes) -> int:
        """How much of the chunk comes before the line that ends the answer."""
        place, before = -len(self._rest), 0 if self.ending else len(chunk)
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        for line in lines:
            if (data := line.removeprefix(b"data:").strip()) == b"[DONE]":
                self.ending = self.ending or "stop"
            elif line.startswith(b"data:"):
                self._read(data, "delta")
            before = min(before, max(place, 0)) if self.ending else before
            place += len(line) + 1
        return before

    def whole(self, body: bytes) -> None:
        self._read(body, "message")
        self.ending = self.ending or "stop"

    def _read(self, data: bytes, part: str) -> None:
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            for choice in json.loads(data).get("choices") or ():
                if not choice.get("index"):
                    said: dict[str, Any] = choice.get(part) or {}
                    self._pieces.append(said["content"] if isinstance(said.get("content"), str) else "")
                    self._calls_a_tool |= bool(said.get("tool_calls") or said.get("function_call"))
                    self.ending = str(choice.get("finish_reason") or "") or self.ending

    @property
    def text(self) -> str:
        """Without its thinking. “Let me check”, before a tool is called, is not yet the reply."""
        try:
            return "" if self._calls_a_tool else spoken("".join(self._pieces))
        except ModelFailed:
            return ""

    @property
    def is_whole(self) -> bool:
        """A front end sets its own length, and speaks what it gets."""
        return self.ending is not None and (self.ending == "length" or self.ending not in BAD_ENDINGS)
