"""What a language model is asked about a file: a picture's caption, each scene's action, and a summary."""

import json
import math
from collections.abc import Sequence

from laoyou.domain.media import Moment, Record
from laoyou.domain.messages import Language
from laoyou.language.terms import clip
from laoyou.llm.protocol import Line
from laoyou.memory import shown
from laoyou.memory.prompts import prompt
from laoyou.memory.transcript import PORTION_TOKENS

MOST_SCENES, MOST_FRAMES = 60, 4
PICTURE_SIDE, FRAME_SIDE = 1_280, 512
SAID_TOKENS, ANSWER_TOKENS = 300, 400


def views(record: Record) -> list[Sequence[Moment]]:
    """The looks of each request to a vision model. The first of them takes its answer."""
    if record.media.kind == "image":
        wanted: list[Sequence[Moment]] = [record.on("look")]
    else:
        longest = sorted(record.scenes, key=lambda scene: scene.start - scene.end)[:MOST_SCENES]
        frames = (scene.keyframes for scene in sorted(longest, key=lambda scene: scene.start))
        wanted = [each[:: math.ceil(len(each) / MOST_FRAMES)] for each in frames]
        wanted = [looks for looks in wanted if not looks[0].is_described]
    return [looks for looks in wanted if looks and not any(look.struck for look in looks)]


def of_pictures(
    pictures: Sequence[bytes], said: Sequence[str], language: Language, *, is_scene: bool
) -> list[Line]:
    material = json.dumps({"said": [clip(text, SAID_TOKENS) for text in said[-3:]]}, ensure_ascii=False)
    return [
        Line("system", prompt("scene" if is_scene else "caption", language)),
        Line("user", material, tuple(pictures)),
    ]


def of_whole(record: Record, language: Language) -> list[Line] | None:
    """One request however long the file is, so its cost is bounded. A few sentences need no summary."""
    lines = shown.lines(record.moments, record.voices, language, PORTION_TOKENS)
    if record.media.kind == "image" or len(lines) < 2:
        return None
    material = json.dumps({"lines": lines}, ensure_ascii=False)
    return [Line("system", prompt("file_summary", language)), Line("user", material)]
