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
RIDGE = 4e-5
FIRST_PLACES = 0.2
"""How much it counts to be in the first two, since a prompt has room for few."""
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
    leads = np.zeros((len(pairs), max(len(each.signals) for each in asked), len(NAMES)), np.float32)
    rivals = np.zeros(leads.shape[:2], bool)
    for number, (each, row) in enumerate(pairs):
        leads[number, : len(each.signals)] = each.signals - each.signals[row]
        rivals[number, : len(each.signals)] = ~each.is_evidence
    worth = np.array([1 / each.evidence / np.sqrt(sizes[each.group] * len(asked)) for each, _ in pairs])
    room = np.array([10 - 0.6 * min(each.evidence - 1, 8) for each, _ in pairs])

    def loss(weights):
        ahead = rivals / (1 + np.exp(-np.clip(leads @ weights.astype(np.float32), -30, 30)))
        place = ahead.sum(axis=1) + 1e-9
        missed, slope = RIDGE * weights @ weights, 0
        for places, share in ((room, worth), (room / 5, FIRST_PLACES * worth)):
            crowding = (place / places) ** 1.5
            missed += share @ (crowding / (1 + crowding))
            slope += share * 1.5 * crowding / place / (1 + crowding) ** 2
        pull = (slope[:, None] * ahead * (1 - ahead)).astype(np.float32)
        return missed, pull.ravel() @ leads.reshape(-1, len(NAMES)) + 2 * RIDGE * weights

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
