"""What front ends send that is not a person talking, and how they wrap what is."""

import json
import re
from contextlib import suppress
from typing import Any

_CHORES = (
    r"ping$",  # Dify checks a key
    r"### Task:",  # Open WebUI wants a title, tags or follow-ups
    r"You need to decompose the user's input into|You are asked to generate a concise chat title",  # Dify
    r"你负责规划下一步行动",  # Fay plans
)
_CHORE = re.compile("|".join(_CHORES))
_CUE = re.compile(
    r"Please say something that would be engaging"
)  # Open-LLM-VTuber has the avatar speak first
TASK_HEADER, USER_HEADER = "x-openwebui-task", "x-openwebui-user-id"


def is_chore(first: str) -> bool:
    """By the request's first message."""
    return bool(_CHORE.match(first.strip()))


def is_cue(said: str) -> bool:
    return bool(_CUE.match(said))


def _object(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        bare = text.strip().removeprefix("```json").strip("`\n ")
        return dict(json.loads(bare)) if bare.startswith("{") else {}
    return {}


def unwrapped(said: str) -> tuple[str | None, str]:
    """The speaker, whom xiaozhi names with their first turn, and their words."""
    wrapper = _object(said)
    if "speaker" in wrapper and isinstance(wrapper.get("content"), str):
        return str(wrapper["speaker"]), wrapper["content"]
    return None, said


def spoken(reply: str) -> str:
    """Fay's planner either answers small talk itself, or says only what to do next."""
    plan = _object(reply)
    is_plan = plan.get("action") in ("finish", "finish_text", "tool")
    return str(plan.get("message") or "") if is_plan else reply
