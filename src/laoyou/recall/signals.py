"""The evidence that an entry answers a question. Cheap signals pick a shortlist for the others."""

from dataclasses import dataclass, replace

import numpy as np
from dateutil.relativedelta import relativedelta
from numpy.typing import NDArray

from laoyou.language.dates.days import Days
from laoyou.models.network import Vector
from laoyou.models.text import TextModel
from laoyou.recall.index import KINDS, Index
from laoyou.recall.keywords import Keywords, likeness
from laoyou.recall.meaning import Meaning
from laoyou.recall.postings import Rows
from laoyou.recall.question import Question

SHORTLIST = 80
SEEDS = 8
YEARS_BACK = 8
TOLD_WITHIN_DAYS = 7
"""People tell of a day in the week after it, and less often in the days before."""

Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Shortlist:
    rows: Rows
    signals: dict[str, Vector]
    """Named as “group.detail”, with a value for each row."""
    cosine: Vector
    covered: Vector
    """These two mean the same in every search, where the signals are relative to the other entries."""


def shortlist(
    index: Index, question: Question, model: TextModel | None, allowed: Mask, least: int
) -> Shortlist:
    keywords, meaning = Keywords(index, question.topic), Meaning(index, question, model)
    matched = keywords.scores / max(keywords.scores[allowed].max(), 1e-9)
    conversations = keywords.conversations / max(keywords.conversations.max(), 1e-9)
    wide = {
        "keywords.entry": matched,
        "keywords.speaker": matched,
        "meaning.entry": meaning.scores,
        "conversation.keywords": conversations[index["conversation"]],
        "speaker.other": _by_another(index, question),
        **_dates(index, question),
    }
    own = 5 * matched + meaning.scores
    padded = np.append(own, 0)
    beside = np.maximum(padded[index.before[:-1]], padded[index.after[:-1]])
    rough = (
        own + 0.4 * np.maximum(beside, own) + 2 * wide["conversation.keywords"] - 3 * wide["speaker.other"]
    )
    rough = np.where(allowed, rough + 4 * wide["date.near"] + 2 * wide["date.about"], -np.inf)
    wide |= _feedback(index, rough)
    rough += 0.4 * wide["event.words"] + 3 * wide["event.days"]
    rows = _best(rough, max(SHORTLIST, 2 * least))
    signals = {name: values[rows] for name, values in wide.items()}
    signals["keywords.speaker"] *= 1 - signals["speaker.other"]
    close, cosine = _read_closely(index, rows, keywords, meaning)
    covered = close["keywords.covered"] * keywords.known_share
    return Shortlist(rows, signals | close | _form(index, rows, question), cosine, covered)


def _best(scores: Vector, count: int) -> Rows:
    rows = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    return rows[np.isfinite(scores[rows])]


def _by_another(index: Index, question: Question) -> Vector:
    if not question.speakers:
        return np.zeros(len(index), np.float32)
    others = np.full(len(index.speakers), 1 if question.by_name else 0.5, np.float32)
    others[list(question.speakers)] = 0
    theirs: Vector = others[index["speaker"]] * (index["kind"] == KINDS.index("message"))
    return theirs


def _dates(index: Index, question: Question) -> dict[str, Vector]:
    within, near, about = np.zeros((3, len(index)), np.float32)
    spans = [
        (days.first.toordinal(), days.last.toordinal())
        for asked in question.days[:8]
        for days in _years(asked)
    ]
    if spans:
        first_day, last_day = index["traits"]["first_day"].copy(), index["traits"]["last_day"].copy()
        gap = np.full(len(index), 999)
        for first, last in spans:
            gap = np.minimum(gap, np.maximum(2 * (first - index.days), index.days - last))
            about[(first_day <= last) & (last_day >= first) & (last_day - first_day <= last - first + 31)] = 1
        within[:], near[:] = gap <= 0, np.exp(-np.maximum(gap, 0) / TOLD_WITHIN_DAYS)
    # What speaks of the day is as good as what was said on it.
    return {"date.within": within, "date.near": np.maximum(near, about), "date.about": about}


def _years(days: Days) -> list[Days]:
    """“In March” may be any March."""
    steps = [relativedelta(years=n) for n in range(-YEARS_BACK, 2)] if days.floating else [relativedelta()]
    return [replace(days, first=days.first + step, last=days.last + step) for step in steps]


def _feedback(index: Index, rough: Vector) -> dict[str, Vector]:
    """An event leaves several records, close in time and alike in words, and the query may match only one."""
    seeds = _best(rough, SEEDS)
    shares = np.exp((rough[seeds] - rough[seeds[0]]) / 3).astype(np.float32)
    days = np.zeros(len(index), np.float32)
    for day, share in zip(index.days[seeds], shares / shares.sum(), strict=True):
        days += share * np.exp(np.abs(index.days - day).astype(np.float32) / -2)
    words = likeness(index, seeds[:3], shares[:3] / shares[:3].sum())
    return {"event.days": days, "event.words": 8 * words / max(words.max(), 1e-9)}


def _read_closely(
    index: Index, rows: Rows, keywords: Keywords, meaning: Meaning
) -> tuple[dict[str, Vector], Vector]:
    none, before, after = len(index), index.before[rows], index.after[rows]
    around = np.stack([rows, before, after, index.before[before], index.after[after]])
    involved, places = np.unique(np.append(around, none), return_inverse=True)
    involved, places = involved[:-1], places[:-1].reshape(around.shape)

    def spread(values: Vector) -> Vector:
        """From a value for each involved row, to one for each place around each shortlisted row."""
        padded = np.concatenate([values, np.zeros((*values.shape[:-1], 1), np.float32)], axis=-1)
        return padded[..., places]

    def covered(shares: Vector) -> Vector:
        """How much of the query an entry covers with the help of the turns around it."""
        worth = np.array([1, 0.8, 0.7, 0.7, 0.6], np.float32)[:, None]
        total: Vector = (shares * worth).max(axis=1).sum(axis=0)
        return total

    held, alike = spread(keywords.held(involved)), spread(meaning.words(involved))
    sentences = meaning.sentences(involved)
    wholes, asked = spread(meaning.scores[involved]), spread(sentences.asked)
    alone = (places[1:] == len(involved)).all(axis=0)  # a fact has no neighbours, and is not the worse for it
    signals = {
        "keywords.covered": held[:, 0].sum(axis=0),
        "keywords.only_asked": keywords.in_questions[rows],
        "meaning.sentence": spread(sentences.told)[0],
        "meaning.own_sentence": spread(sentences.own)[0],
        "meaning.words": alike[:, 0].sum(axis=0),
        "neighbours.keywords": covered(held),
        "neighbours.words": covered(alike),
        "neighbours.question": asked[1],
        "neighbours.reply": np.where(alone, wholes[0] / 2, wholes[2]),
        "neighbours.earlier": np.where(alone, wholes[0] / 2, wholes[3]),
    }
    return signals, spread(sentences.cosine)[0]


def _form(index: Index, rows: Rows, question: Question) -> dict[str, Vector]:
    """Whatever the question, some messages tell more than others."""
    traits, length = index["traits"][rows], np.log1p(index["length"][rows], dtype=np.float32)
    is_dated = (traits["last_day"] > 0).astype(np.float32)
    is_message = index["kind"][rows] == KINDS.index("message")
    return {
        "form.substance": np.where(is_message, np.minimum(length, 3), 3),
        "form.rambling": np.maximum(length - 3, 0),
        "form.ends_asking": traits["ends_asking"].astype(np.float32),
        "form.particulars": traits["particulars"].astype(np.float32),
        "form.dated": is_dated,
        "date.given": is_dated * question.asks_when,
    }
