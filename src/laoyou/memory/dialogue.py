"""The prompts with which the digital human answers and greets."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from laoyou.domain.memories import Memory
from laoyou.domain.messages import Language, Message
from laoyou.language.script import one_line
from laoyou.language.spans import span
from laoyou.llm.protocol import Line
from laoyou.memory import block
from laoyou.memory.prompts import phrase, prompt

TOPICS = 2
"""What one greeting asks about. Any more wait for the next."""


@dataclass(frozen=True, slots=True)
class Scene:
    """What the digital human knows as it is about to speak."""

    name: str | None
    language: Language
    now: datetime
    block: str
    recent: Sequence[Message]


def briefing(scene: Scene) -> str:
    """What follows the persona, with what changes least at its start."""
    name = scene.name and phrase("name", scene.language, name=json.dumps(scene.name, ensure_ascii=False))
    today = phrase("today", scene.language, date=f"{scene.now:%Y-%m-%d %A}")
    return "\n".join(filter(None, [name, today, scene.block]))


def last_words(scene: Scene, heading: str) -> str:
    lines = [f"> {phrase(said.role, scene.language)}: {one_line(said.text)}" for said in scene.recent]
    return "\n".join([phrase(heading, scene.language), *lines]) if lines else ""


def _system(scene: Scene, persona: str | None) -> Line:
    return Line("system", f"{persona or prompt('chat', scene.language)}\n{briefing(scene)}")


def for_reply(scene: Scene, message: str, persona: str | None) -> list[Line]:
    """Roles alternate from a user's line, since some chat templates refuse anything else."""
    lines = [_system(scene, persona)]
    for line in [*(Line(said.role, said.text) for said in scene.recent), Line("user", message)]:
        if line.role == lines[-1].role:
            lines[-1] = Line(line.role, f"{lines[-1].text}\n{line.text}")
            continue
        if line.role == "assistant" and len(lines) == 1:
            lines.append(Line("user", phrase("sat_down", scene.language)))
        lines.append(line)
    return lines


def for_greeting(
    scene: Scene, away: timedelta | None, ask: Sequence[Memory], persona: str | None
) -> list[Line]:
    language = scene.language
    parts = [prompt("greet", language)]
    parts.append(
        phrase("first_visit", language)
        if away is None
        else phrase("since", language, span=span(away, language))
    )
    if ask:
        parts += [phrase("left_open", language), *block.numbered(block.dated(fact, language) for fact in ask)]
    if scene.recent:
        parts.append(last_words(scene, "last_words"))
    return [_system(scene, persona), Line("user", "\n".join(parts))]
