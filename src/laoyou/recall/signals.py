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
STAND_IN = 3
"""Standard deviations by which the best match in meaning usually stands out."""
TRANSLATION = (0.65, 0.85)
"""Cosines across the two languages. Unrelated texts seldom pass the first, and an answer is near 0.75."""
AROUND = np.array([1, 0.9, 0.7, 0.8], np.float32)
"""What a word counts in the entry, the turn before, the reply, and the speaker's own turn before."""
CHANCE_LIKENESS = 2
"""Entries that share one stray word come to less than this."""
OPENING = 6
"""People bring their news in a conversation's first messages."""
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
    rare: Vector
    """These three mean the same in every search, where the signals are relative to the other entries."""


def shortlist(
    index: Index, question: Question, keywords: Keywords, model: TextModel | None, allowed: Mask, least: int
) -> Shortlist:
    meaning = Meaning(index, question, model)
    matched, other = keywords.scores / max(keywords.scores[allowed].max(), 1e-9), _by_another(index, question)
    # An entry that has no vector yet goes by its keywords twice, and so is not left behind those that have.
    near = np.where(meaning.is_known, meaning.scores, STAND_IN * matched)
    # And one in the other language can share no keyword, so it goes by its meaning twice.
    translated = meaning.is_foreign * np.clip((near - STAND_IN / 2) / 2, 0, 1)
    matched = np.maximum(matched * np.float32(keywords.known_share**0.5), translated)
    matched = np.maximum(matched, keywords.by_sound)
    conversation = index["conversation"]
    warmth = np.bincount(conversation, np.maximum(near, 0) ** 2) / (np.bincount(conversation) + 2)
    wide = {
        "keywords.entry": matched * (1 - other),
        "meaning.entry": near,
        "conversation.keywords": (keywords.conversations / max(keywords.conversations.max(), 1e-9))[
            conversation
        ],
        "conversation.meaning": np.sqrt(warmth, dtype=np.float32)[conversation],
        "speaker.other": other,
        **dates(index, question),
    }
    own = 5 * matched + near
    padded = np.append(own, 0)
    beside = np.maximum(padded[index.before[:-1]], padded[index.after[:-1]])
    rough = own + 0.4 * np.maximum(beside, own) + 2 * wide["conversation.keywords"] - 4 * other
    rough = np.where(allowed, rough + 4 * wide["date.near"], -np.inf)
    wide |= _feedback(index, rough)
    rough += 0.4 * wide["event.words"] + 3 * wide["event.days"]
    rows = _best(rough, max(SHORTLIST, 2 * least))
    signals = {name: values[rows] for name, values in wide.items()} | _form(index, rows, question)
    signals["neighbours.thread"] = _thread(index, rows, matched)
    return _read_closely(index, rows, signals, keywords, meaning)


def _best(scores: Vector, count: int) -> Rows:
    rows = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    return rows[np.isfinite(scores[rows])]


def _by_another(index: Index, question: Question) -> Vector:
    others = np.array([question.speakers[speaker] for speaker in range(len(index.speakers))], np.float32)
    theirs: Vector = others[index["speaker"]] * (index["kind"] == KINDS.index("message"))
    return theirs


def dates(index: Index, question: Question) -> dict[str, Vector]:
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
    return {"date.within": np.maximum(within, about), "date.near": np.maximum(near, about)}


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
    return {"event.days": days, "event.words": 8 * words / max(words.max(), CHANCE_LIKENESS)}


def _read_closely(
    index: Index, rows: Rows, signals: dict[str, Vector], keywords: Keywords, meaning: Meaning
) -> Shortlist:
    none, before = len(index), index.before[rows]
    around = np.stack([rows, before, index.after[rows], index.before[before]])
    involved, places = np.unique(np.append(around, none), return_inverse=True)
    involved, places = involved[:-1], places[:-1].reshape(around.shape)

    def spread(values: Vector) -> Vector:
        """From a value for each involved row, to one for each place around each shortlisted row."""
        padded = np.concatenate([values, np.zeros((*values.shape[:-1], 1), np.float32)], axis=-1)
        return padded[..., places]

    def covered(shares: Vector) -> Vector:
        """How much of the query an entry covers with the help of the turns around it."""
        total: Vector = (shares * AROUND[:, None]).max(axis=1).sum(axis=0)
        return total

    held, sentences = spread(keywords.held(involved)), meaning.sentences(involved)
    wholes, near, is_known = (
        spread(meaning.scores[involved]),
        signals["meaning.entry"],
        meaning.is_known[rows],
    )
    alone = (around[1:] == none).all(axis=0)  # a fact has no neighbours, and is not the worse for it
    close = {
        "keywords.only_asked": keywords.in_questions[rows],
        "keywords.rare": keywords.rare[rows] * np.float32(keywords.known_share),
        "meaning.sentence": np.where(is_known, spread(sentences.told)[0], near),
        "meaning.own_sentence": spread(sentences.own)[0],
        "meaning.words": np.where(
            is_known, covered(spread(meaning.words(involved))), STAND_IN * covered(held)
        ),
        "neighbours.question": spread(sentences.asked)[1],
        "neighbours.reply": np.where(alone, near / 2, wholes[2]),
        "neighbours.earlier": np.where(alone, near / 2, wholes[3]),
        "event.meaning": _like_the_best(meaning.centred(rows)),
    }
    close["meaning.words"] = np.maximum(close["meaning.words"], meaning.is_foreign[rows] * near / STAND_IN)
    # Among a few entries none stands out by much, but a translation is known by its plain cosine.
    cosines = meaning.cosines(rows)
    translated = meaning.is_foreign[rows] * np.interp(cosines, TRANSLATION, (0, 1)).astype(np.float32)
    translated *= 1 - signals["speaker.other"]
    close["keywords.entry"] = np.maximum(signals["keywords.entry"], translated)
    close["neighbours.thread"] = np.maximum(signals["neighbours.thread"], 3 * translated)
    share = np.maximum(keywords.covered, keywords.by_sound)[rows]
    return Shortlist(rows, signals | close, cosines, share, keywords.rare[rows])


def _thread(index: Index, rows: Rows, matched: Vector) -> Vector:
    """“I have had them for years” is about the turtles of a few turns back."""
    scores, earlier = np.append(matched, 0), rows
    best = scores[rows]
    for step in range(1, OPENING):
        earlier = index.before[earlier]
        best = np.maximum(best, scores[earlier] * (1 - step / 12))
    thread: Vector = 3 * best
    return thread


def _like_the_best(vectors: Vector) -> Vector:
    """Each row's likeness to the first few of the others."""
    shares = np.exp(np.arange(len(vectors), dtype=np.float32) / -5) / 5.5
    likeness: Vector = 10 * (
        np.vecdot(vectors, (shares[:, None] * vectors).sum(axis=0)) - shares * np.vecdot(vectors, vectors)
    )
    return likeness


def _form(index: Index, rows: Rows, question: Question) -> dict[str, Vector]:
    """Whatever the question, some messages tell more than others."""
    traits, length = index["traits"][rows], np.log1p(index["length"][rows], dtype=np.float32)
    is_dated = (traits["last_day"] > 0).astype(np.float32)
    earlier, place = rows, np.zeros(len(rows), np.float32)
    for _ in range(OPENING):
        earlier = index.before[earlier]
        place += earlier < len(index)
    return {
        "form.rambling": np.clip(length - 3, 0, 1.5),
        "form.ends_asking": traits["ends_asking"].astype(np.float32),
        "form.particulars": traits["particulars"].astype(np.float32),
        "form.about_the_listener": traits["yous"].astype(np.float32) * (not question.about_the_avatar),
        "form.dated": is_dated,
        "form.opening": np.where(index["media"][rows] > 0, np.float32(0.5), 1 - place / OPENING),
        "date.given": is_dated * question.asks_when,
    }
