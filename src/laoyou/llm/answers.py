"""What a model said, apart from its thinking aloud."""

from laoyou.domain.errors import ModelFailed

_OPEN, _CLOSE = "<think>", "</think>"
TOO_SLOW = "The language model did not answer in time. Check it, or raise LAOYOU_LLM_SECONDS."
UNREACHABLE = "The language model cannot be reached. Check LAOYOU_LLM_URL."


def spoken(content: str) -> str:
    """Some chat templates open the `<think>` themselves, so that only its end is in the answer."""
    answer = content.rpartition(_CLOSE)[2].strip()
    if answer.startswith(_OPEN):
        raise ModelFailed("The language model stopped while it was still thinking. Give it a larger context.")
    if not answer:
        raise ModelFailed("The language model answered with no text. Check LAOYOU_LLM_MODEL.")
    return answer


class Speech:
    """Passes a stream on as it comes, once it is clear that it is not thinking aloud."""

    def __init__(self) -> None:
        self._held: str | None = ""

    def feed(self, piece: str) -> str:
        if self._held is None:
            return piece
        self._held += piece
        start = self._held.rpartition(_CLOSE)[2].lstrip()
        if _OPEN.startswith(start[: len(_OPEN)]):
            return ""
        self._held = None
        return start

    def end(self) -> str:
        return "" if self._held is None else spoken(self._held)
