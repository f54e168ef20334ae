"""Pictures among the results. Their vectors lie in a space of their own, so it is the scores that are fused.

Each side says how far it is past the point from which it counts as relevant. That margin means the same for
both, and places a picture above or below the best text.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from laoyou.models.network import Vector
from laoyou.recall import ranker, signals
from laoyou.recall.index import KINDS, Index
from laoyou.recall.keywords import Keywords
from laoyou.recall.question import Question
from laoyou.recall.ranker import Ranked
from laoyou.recall.signals import Mask

BY_WORDS = (0.105, 0.025)
"""A cosine and its step. One unrelated photo in 100 passes the first, and a fitting one by two steps."""
BY_PICTURE = (0.75, 0.06)
TAGS, DAY = 1.5, 2.0
"""Steps for holding all the query's words, and for being from its day."""
ASKED_FOR = {1: 1.0, 0: 0.0, -1: -2.5}
"""Steps, by `Question.of_a_picture`. Any painting is near “what did she paint”, and is no answer."""
SURE = 1.0
"""Among hundreds of pictures, some pass by chance."""
STEP, USUAL_BEST = 6.0, 30.0
"""Points: for a step, and for a text that is just relevant."""
SECOND_SIDE = 0.5
"""What the weaker side adds, where a picture is found both by its look and by its words."""


def margins(index: Index, imagined: Vector | None, seen: Vector | None) -> Vector:
    """For each picture of the index, from a query's words, its picture, or both."""
    sides = [
        (np.vecdot(index.pictures, vector) - np.float32(least)) / np.float32(step)
        for vector, (least, step) in ((imagined, BY_WORDS), (seen, BY_PICTURE))
        if vector is not None
    ]
    fused: Vector = np.mean(sides, axis=0) if sides else np.zeros(len(index.pictures), np.float32)
    return fused


def rank(
    index: Index,
    question: Question,
    keywords: Keywords,
    by_look: Vector,
    allowed: Mask,
    texts: Sequence[Ranked],
    now: int,
    count: int,
) -> list[Ranked]:
    """`texts` are the other entries, best first."""
    rows = np.flatnonzero(allowed & (index["picture"] >= 0))
    steps = {
        "picture": by_look[index["picture"][rows]],
        "keywords": TAGS * keywords.covered[rows],
        "date": DAY * signals.dates(index, question)["date.near"][rows],
    }
    steps["picture"] += ASKED_FOR[question.of_a_picture]
    total = steps["picture"] + steps["keywords"] + steps["date"] * (question.of_a_picture > 0)
    level = USUAL_BEST
    if texts:  # the other texts lie well below the best, and if that is relevant so may they be
        best = max(each.margin for each in texts[:3])
        level = texts[0].score - STEP * (best + min(max(best, 0), 1))
    parts = {name: STEP * values for name, values in steps.items()}
    parts["picture"] += np.float32(level)
    parts["freshness"] = ranker.standing(index, rows, question, now)["freshness"]
    return [
        Ranked(
            int(rows[place]),
            {name: float(values[place]) for name, values in parts.items()},
            bool(total[place] >= SURE),
            float(total[place]),
        )
        for place in np.argsort(-np.sum(list(parts.values()), axis=0), kind="stable")[:count].tolist()
    ]


def merged(index: Index, found: Sequence[Ranked]) -> list[Ranked]:
    """One result for a picture or a keyframe, however it was found."""
    best: dict[tuple[int, int], Ranked] = {}
    for each in sorted(found, key=lambda each: -each.score):
        is_image = KINDS[index["kind"][each.row]] == "image"
        key = (int(index["media"][each.row]), -1 if is_image else each.row)
        first = best.setdefault(key, each)
        if ("picture" in first.parts) != ("picture" in each.parts) and "both" not in first.parts:
            both = SECOND_SIDE * STEP * max(each.margin, 0)
            # The words that were found say more than a caption does.
            shown = each if each.relevant and "picture" in first.parts else first
            best[key] = replace(
                shown, parts=first.parts | {"both": both}, relevant=first.relevant or each.relevant
            )
    return sorted(best.values(), key=lambda each: -each.score)
