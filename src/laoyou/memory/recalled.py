"""What a query brings to mind, as lines for a prompt. When nothing is relevant there are none."""

from dataclasses import dataclass

from laoyou.domain.memories import Result
from laoyou.domain.messages import Language
from laoyou.language.dates import mentioned
from laoyou.language.script import essence, language_of, one_line
from laoyou.language.sentences import sentences
from laoyou.language.terms import clip, terms, tokens_in
from laoyou.memory import claims, timing
from laoyou.memory.block import Block
from laoyou.memory.prompts import phrase, unquoted
from laoyou.recall.search import Found

CANDIDATES = 20
MOST_LINES = 8
LINE_TOKENS = 100


@dataclass(frozen=True, slots=True)
class Recalled:
    text: str = ""
    results: tuple[Result, ...] = ()


def telling(found: Found) -> list[tuple[Result, str]]:
    """The results that have something to tell, each with the part of its text that does."""
    question, told = found.question, []
    for result in found.results:
        if not result.relevant or (result.outdated and not question.about_the_past):
            continue
        if result.role == "assistant" and not question.about_the_avatar:
            continue  # what it once guessed about the person must not come back as a memory
        if text := _excerpt(result.text, question.topic) if result.kind == "message" else result.text:
            told.append((result, text))
    return told


def _excerpt(text: str, topic: str) -> str:
    said = [s for s in sentences(text) if not claims.is_order(s) and not claims.only_asks(s)]
    wanted, room = set(terms(topic)), LINE_TOKENS
    chosen: set[str] = set()
    for sentence in sorted(said, key=lambda sentence: -len(wanted.intersection(terms(sentence)))):
        if not chosen or tokens_in(sentence) <= room:
            chosen.add(sentence)
            room -= tokens_in(sentence)
    return " ".join(dict.fromkeys(sentence for sentence in said if sentence in chosen))


def render(found: Found, block: Block, budget: int) -> Recalled:
    """With `block`, it keeps to the budget, and it repeats nothing that the block says."""
    told = telling(found)
    language = language_of([block.text] if block.text else [text for _, text in told])
    frame = [phrase("related" if block.text else "heading", language), phrase("related_footing", language)]
    room, said = budget - tokens_in("\n".join([block.text, *frame])) - 1, essence(block.text)
    lines: dict[str, Result] = {}
    for result, text in told:
        line, gist = _line(result, text, language), essence(unquoted(timing.bare(text)))
        if gist not in said and tokens_in(line) < room and len(lines) < MOST_LINES:
            lines[line] = result
            room, said = room - tokens_in(line) - 1, f"{said} {gist}"
    if not lines:
        return Recalled()
    in_order = sorted(lines, key=lambda line: lines[line].at)
    return Recalled("\n".join([frame[0], *in_order, frame[1]]), tuple(lines.values()))


def _line(result: Result, text: str, language: Language) -> str:
    text = clip(one_line(text), 2 * LINE_TOKENS)
    if result.role:
        text = timing.glossed(text, mentioned(text, result.at.date()))
        text = phrase(f"{result.role}_said", language, quote=text)
    return phrase(
        "recalled_past" if result.outdated else "recalled_line", language, date=result.at.date(), text=text
    )
