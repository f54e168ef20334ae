"""What a query brings to mind, as lines for a prompt. When nothing is relevant there are none."""

from collections.abc import Iterator
from dataclasses import dataclass

from laoyou.domain.memories import Result
from laoyou.domain.messages import Language
from laoyou.language.dates import mentioned
from laoyou.language.script import essence, language_of, one_line
from laoyou.language.sentences import sentences
from laoyou.language.terms import clip, terms, tokens_in
from laoyou.memory import claims, shown, timing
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


def worth_telling(found: Found, said: str = "") -> Iterator[tuple[Result, str]]:
    """The results that tell something not yet `said`, each with the part of its text that does."""
    question, relevant = found.question, [result for result in found.results if result.relevant]
    said, wanted = (essence(said), set(terms(question.topic))) if relevant else ("", set())
    for result in relevant:
        if result.outdated and not question.about_the_past:
            continue
        if result.role == "assistant" and not question.about_the_avatar:
            continue  # what it once guessed about the person must not come back as a memory
        text = _excerpt(result.text, wanted, said) if result.role or result.is_moment else result.text
        gist = essence(unquoted(timing.bare(text)))
        if gist not in said:
            said = f"{said} {gist}"
            yield result, text


def _excerpt(text: str, wanted: set[str], said: str) -> str:
    parts = sentences(text)
    shared = {sentence: len(wanted.intersection(terms(sentence))) for sentence in parts}
    by_match = sorted(parts, key=lambda sentence: -shared[sentence])
    if by_match and shared[by_match[0]] and essence(by_match[0]) in said:
        return ""
    room, chosen = LINE_TOKENS, set[str]()
    for sentence in by_match[:MOST_LINES]:
        if (not chosen or tokens_in(sentence) <= room) and not (
            claims.is_order(sentence) or claims.only_asks(sentence)
        ):
            chosen.add(sentence)
            room -= tokens_in(sentence)
    return " ".join(dict.fromkeys(sentence for sentence in parts if sentence in chosen))


def render(found: Found, block: Block, budget: int) -> Recalled:
    """With `block`, it keeps to the budget, and it repeats nothing that the block says."""
    language = language_of(
        [block.text] if block.text else [r.text[:200] for r in found.results if r.relevant]
    )
    frame = [phrase("related" if block.text else "heading", language), phrase("related_footing", language)]
    room = budget - tokens_in("\n".join([block.text, *frame])) - 1
    lines: dict[str, Result] = {}
    for result, text in worth_telling(found, block.text):
        line = _line(result, text, language)
        if tokens_in(line) < room:
            lines[line] = result
            room -= tokens_in(line) + 1
        if len(lines) == MOST_LINES or room < LINE_TOKENS / 2:
            break
    if not lines:
        return Recalled()
    in_order = sorted(lines, key=lambda line: lines[line].at)
    return Recalled("\n".join([frame[0], *in_order, frame[1]]), tuple(lines.values()))


def _line(result: Result, text: str, language: Language) -> str:
    text = clip(one_line(text), 2 * LINE_TOKENS)
    if result.role:
        text = timing.glossed(text, mentioned(text, result.at.date()))
        text = phrase(f"{result.role}_said", language, quote=text)
    if result.is_moment:
        text = shown.cited(result, text, language)
    return phrase(
        "recalled_past" if result.outdated else "recalled_line", language, date=result.at.date(), text=text
    )
