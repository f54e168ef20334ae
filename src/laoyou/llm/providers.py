"""Where OpenAI-compatible endpoints differ, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

ProviderName = Literal["openai", "deepseek", "qwen", "zhipu", "ollama", "vllm", "llama.cpp", "other"]
Body = dict[str, Any]

THINKING_FIELDS = {"thinking", "enable_thinking", "reasoning", "reasoning_effort", "chat_template_kwargs"}
"""A request that has one of these has made its own choice."""
BAD_ENDINGS = {
    "length": "The language model's answer was cut off. Give it a larger context or output limit.",
    "content_filter": "The language model's provider withheld the answer (content_filter).",
    "sensitive": "The language model's provider withheld the answer (sensitive).",  # Zhipu
    "network_error": "The language model's provider failed part way (network_error). Try again.",  # Zhipu
    "insufficient_system_resource": "The language model's provider ran out of capacity. Try again.",
}


@dataclass(frozen=True, slots=True)
class Provider:
    address: str | None = None
    """How its host and port end."""
    no_thinking: Mapping[str, Any] = field(default_factory=dict)
    """Someone waits to be answered aloud. A front end that turns thinking off by host sees only ours."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    knows_developer: bool = True


_BY_TYPE = {"thinking": {"type": "disabled"}}
_BY_TEMPLATE = {"chat_template_kwargs": {"enable_thinking": False}}
PROVIDERS: dict[ProviderName, Provider] = {
    # Its reasoning models refuse max_tokens, and no reasoning_effort suits all of its models.
    "openai": Provider(".openai.com", renamed={"max_tokens": "max_completion_tokens"}),
    "deepseek": Provider(".deepseek.com", _BY_TYPE, knows_developer=False),
    "qwen": Provider(".aliyuncs.com", {"enable_thinking": False}, knows_developer=False),
    "zhipu": Provider(".bigmodel.cn", _BY_TYPE, knows_developer=False),
    # It ignores max_completion_tokens.
    "ollama": Provider(
        ":11434", {"reasoning_effort": "none"}, {"max_completion_tokens": "max_tokens"}, False
    ),
    "vllm": Provider(no_thinking=_BY_TEMPLATE),
    "llama.cpp": Provider(no_thinking=_BY_TEMPLATE),
    "other": Provider(),
}


def known_by(url: str) -> ProviderName:
    host = urlsplit(url).netloc
    return next(
        (name for name, each in PROVIDERS.items() if each.address and host.endswith(each.address)), "other"
    )


class Dialect:
    """Puts requests into one provider's terms."""

    def __init__(self, name: ProviderName, *, thinks: bool = False) -> None:
        self._provider = PROVIDERS[name]
        self._no_thinking = {} if thinks else self._provider.no_thinking
        self._must_think: set[str] = set()

    def __call__(self, request: Body) -> Body:
        provider = self._provider
        sent = {provider.renamed.get(name, name): value for name, value in request.items()}
        if not provider.knows_developer:  # and their chat templates refuse a second system message
            sent["messages"] = [
                line | {"role": "user" if place else "system"} if line["role"] == "developer" else line
                for place, line in enumerate(request["messages"])
            ]
        return sent | dict(self._added(request))

    def _added(self, request: Body) -> Mapping[str, Any]:
        is_settled = THINKING_FIELDS & request.keys() or str(request.get("model")) in self._must_think
        return {} if is_settled else self._no_thinking

    def relents(self, request: Body, refusal: str) -> bool:
        """True if a model that cannot stop thinking refused what we added. It is not added for it again."""
        if self._added(request) and any(word in refusal for word in ("think", "reasoning", "思考")):
            self._must_think.add(str(request.get("model")))
            return True
        return False
