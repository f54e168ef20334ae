"""The parts of a file that say most about it."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from laoyou.domain.media import AROUSED, Moment
from laoyou.language.terms import terms, tokens_in

STRONG_FEELING = 0.7
SPACING = 20
"""Seconds between two key moments of one sort."""
LEAST_SENTENCES, MOST = 4, 12


def densities(texts: Sequence[str]) -> list[float]:
    """How much each holds of the words that the whole keeps coming back to, but that are not everywhere."""
    held = [{term for term in terms(text) if len(term) > 1} for text in texts]
    counts = Counter(term for each in held for term in each)
    weights = {term: math.log(count) * math.log1p(len(texts) / count) for term, count in counts.items()}
    return [sum(weights[term] for term in each) / math.sqrt(len(each) + 5) for each in held]


def gist(texts: Sequence[str], tokens: int, musts: Collection[int] = ()) -> list[int]:
    """The places of the texts that fit: the first, and the densest of each part, so the whole is covered."""
    total, scores = sum(map(tokens_in, texts)), densities(texts)
    for place in musts:
        scores[place] = math.inf
    parts = max(1, min(len(texts), len(texts) * tokens // max(total, 1)))
    chosen = [0]
    for part in range(1, parts):
        within = range(part * len(texts) // parts, (part + 1) * len(texts) // parts)
        chosen.append(max(within, key=scores.__getitem__))
    while len(chosen) > 1 and sum(tokens_in(texts[place]) for place in chosen) > tokens:
        chosen.remove(min(chosen[1:], key=scores.__getitem__))
    return chosen[: len(texts)]


def marked(said: Sequence[Moment]) -> list[Moment]:
    """With `key` set at the emotional peaks, and where keywords are dense."""
    feelings = [max((m.arousal or 0) / AROUSED, abs(m.sentiment or 0) / STRONG_FEELING) for m in said]
    dense = densities([moment.text for moment in said])
    usual = sum(dense) / len(dense) if len(dense) >= LEAST_SENTENCES else 0
    most, result = min(MOST, 2 + len(said) // 20), list(said)
    for place in _peaks(said, [value / (1.2 * usual) if usual else 0 for value in dense], most):
        result[place] = replace(said[place], key="keywords")
    for place in _peaks(said, feelings, most):
        result[place] = replace(said[place], key="emotion")
    return result


def _peaks(said: Sequence[Moment], heights: Sequence[float], most: int) -> list[int]:
    peaks: list[int] = []
    for place in sorted(range(len(said)), key=lambda place: -heights[place]):
        if heights[place] < 1 or len(peaks) == most:
            break
        if all(abs((said[place].start or 0) - (said[other].start or 0)) >= SPACING for other in peaks):
            peaks.append(place)
    return peaks
