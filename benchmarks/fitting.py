"""Fits `ranker.WEIGHTS` to a smooth stand-in for recall@10, and says how they do on questions left out."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

from laoyou.recall import ranker
from laoyou.store import entries, messages

NAMES = list(ranker.WEIGHTS)
FOLDS = 5
RIDGE = 6e-5
PRIOR = np.array([np.sign(ranker.WEIGHTS[name]) or 1 for name in NAMES])
"""No weight may change its sign: a signal means the same for every user."""


@dataclass
class Asked:
    group: str
    fold: int
    signals: np.ndarray
    is_evidence: np.ndarray
    evidence: int


def collect(laoyou, people):
    """A set of several people is split by person, and a set of one by question."""
    sizes, asked = Counter(group for group, _, _ in people), []
    for place, (group, person, case) in enumerate(people):
        user = laoyou._rooms.find(person).pk
        for number, question in enumerate(case["questions"]):
            with patch.object(ranker, "rank", wraps=ranker.rank) as rank:
                laoyou.memory.search(person, question["query"], kinds=["message"])
            index, _, found, *_ = rank.call_args.args
            with laoyou._rooms.db.read() as tx:
                pks = {messages.by_id(tx, user, each).pk for each in question["evidence"]}
            is_evidence = np.array([entries.source_of(pk) in pks for pk in index["pk"][found.rows].tolist()])
            signals = np.column_stack([found.signals[name] for name in NAMES]).astype(np.float32)
            fold = (place if sizes[group] > 1 else number) % FOLDS
            asked.append(Asked(group, fold, signals, is_evidence, len(pks)))
    return asked


def weights_for(asked):
    """Each set counts by the square root of its size."""
    sizes = Counter(each.group for each in asked)
    pairs = [(each, row) for each in asked for row in np.flatnonzero(each.is_evidence)]
    leads = np.stack([(each.signals - each.signals[row]) for each, row in pairs])
    rivals = np.stack([~each.is_evidence for each, _ in pairs])
    worth = np.array([1 / each.evidence / np.sqrt(sizes[each.group] * len(asked)) for each, _ in pairs])
    room = np.array([10 - 0.6 * min(each.evidence - 1, 8) for each, _ in pairs])

    def loss(weights):
        ahead = rivals / (1 + np.exp(-np.clip(leads @ weights.astype(np.float32), -30, 30)))
        place = ahead.sum(axis=1) + 1e-9
        crowding = (place / room) ** 1.5
        slope = worth * 1.5 * crowding / place / (1 + crowding) ** 2
        gradient = (slope[:, None] * ahead * (1 - ahead)).astype(np.float32).ravel() @ leads.reshape(-1, len(NAMES))
        return worth @ (crowding / (1 + crowding)) + RIDGE * weights @ weights, gradient + 2 * RIDGE * weights

    bounds = [(0, None) if sign > 0 else (None, 0) for sign in PRIOR]
    return minimize(loss, PRIOR / 2, jac=True, bounds=bounds).x


def recall(asked, weights_of):
    recalls = defaultdict(list)
    for each in asked:
        best = np.argsort(-each.signals @ weights_of(each))[:10]
        recalls[each.group].append(each.is_evidence[best].sum() / each.evidence)
    return "  ".join(f"{group} {100 * np.mean(values):.1f}" for group, values in recalls.items())


def fit(laoyou, people):
    asked = collect(laoyou, people)
    weights = weights_for(asked).round(1)
    held_out = [weights_for([each for each in asked if each.fold != fold]) for fold in range(FOLDS)]
    print("fitted  ", recall(asked, lambda _: weights))
    print("held out", recall(asked, lambda each: held_out[each.fold]))
    print(dict(zip(NAMES, weights.tolist(), strict=True)))
