"""A long text in pieces that each make one search result."""

from collections.abc import Iterator

from laoyou.language.sentences import sentences
from laoyou.language.terms import tokens_in

PASSAGE_TOKENS = 100


def passages(text: str) -> Iterator[str]:
    """Each is a stretch of the text as it stands, of whole sentences. A heading begins a new one."""
    start = end = tokens = 0
    for sentence in sentences(text):
        place, cost = text.index(sentence, end), tokens_in(sentence)
        is_break = sentence.startswith("#") or text.count("\n", end, place) > 1
        if tokens and (tokens + cost > PASSAGE_TOKENS or (is_break and tokens > PASSAGE_TOKENS / 3)):
            yield text[start:end].strip()
            start, tokens = place, 0
        end, tokens = place + len(sentence), tokens + cost
    if tokens:
        yield text[start:end].strip()
