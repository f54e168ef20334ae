"""Whether a sentence is worth remembering, judged with no language model.

A kernel ridge classifier compares a sentence with the model-labelled ones in `examples.tsv`: by meaning, by
shared words and by its form. Without the text model it goes by the last two alone.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from importlib.resources import files

import numpy as np

from laoyou.language.script import HAN, fold
from laoyou.language.terms import tokens_in
from laoyou.language.voice import is_first_person, yous_in
from laoyou.memory import claims
from laoyou.models.lazy import Lazy
from laoyou.models.network import Vector, unit
from laoyou.models.text import TextModel

RIDGE = 0.6
FORM_WEIGHT = 0.35
LEANING = 0.42
"""The least belief that a sentence matters. Under a half: a lost memory is worse than kept chatter."""

_WORD = re.compile(rf"(?=([{HAN}]{{2}}))|([{HAN}]|[a-z']+)")
_DANGER = re.compile(
    r"过敏|哮喘|糖尿病|癫痫|心脏病|冠心病|高血压|怀孕|癌|透析|起搏器|胰岛素|华法林|抑郁症|痴呆|阿尔茨海默"
    r"|\b(?:allerg|anaphyla|asthma|diabet|epilep|pregnan|cancer|dialysis|pacemaker|insulin|warfarin|co?eliac"
    r"|dementia|alzheimer|heart (?:condition|disease|attack))"
)


def is_vital(text: str) -> bool:
    """A floor under every judgement, the language model's too: these cost too much to miss."""
    folded = fold(text)
    return bool(_DANGER.search(folded)) and is_first_person(folded) and not claims.only_asks(text)


class Worth(Enum):
    """What kind of thing a sentence tells."""

    VITAL = 1.0
    LASTING = 0.65
    OPEN = 0.6
    EVENT = 0.45
    CHATTER = 0.2

    @property
    def importance(self) -> float:
        return self.value


class Salience:
    def __init__(self, text_model: Lazy[TextModel]) -> None:
        self._text_model = text_model

    def judge(self, texts: Sequence[str], *, wait: bool = True) -> list[Worth]:
        """With `wait` off, a text model that is still downloading is done without."""
        if not texts:
            return []
        model = self._text_model.if_available() if wait else self._text_model.if_soon()
        judged = zip(texts, _classifier(model).judge(texts), strict=True)
        return [Worth.VITAL if is_vital(text) else worth for text, worth in judged]

    def likeness(self, one: str, other: str) -> float:
        """The cosine of their meanings, or 0 without the text model."""
        model = self._text_model.if_available()
        return float(np.vecdot(*model.embed([one, other]))) if model else 0


def _form(text: str) -> list[float]:
    folded = fold(text)
    marks = (is_first_person(folded), yous_in(folded) > 0, claims.is_question(text))
    return [*(float(mark) for mark in marks), min(tokens_in(text), 10) / 5, 1]


def _words(text: str) -> set[str]:
    return {"".join(found) for found in _WORD.findall(fold(text))}


class _Classifier:
    def __init__(self, model: TextModel | None) -> None:
        self.model = model
        lines = files("laoyou.memory").joinpath("examples.tsv").read_text("utf-8").splitlines()
        labels, texts = zip(*(line.split("\t") for line in lines if not line.startswith("#")), strict=True)
        self._forms = np.array([_form(text) for text in texts], np.float32)
        self._sizes = np.array([len(_words(text)) for text in texts], np.float32)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for row, text in enumerate(texts):
            for word in _words(text):
                self._holders[word].append(row)
        meanings = self._embed(texts)
        self._centre = meanings.mean(axis=0)
        self._meanings = self._centred(meanings)
        answers = np.array([[label == worth.name.lower() for worth in Worth] for label in labels], np.float32)
        self._weights = np.linalg.solve(
            self._likeness(texts, self._meanings) + RIDGE * np.eye(len(texts)), answers
        )

    def _embed(self, texts: Sequence[str]) -> Vector:
        return (
            self.model.embed([fold(t) for t in texts])
            if self.model
            else np.empty((len(texts), 0), np.float32)
        )

    def _centred(self, meanings: Vector) -> Vector:
        return unit(meanings - self._centre)

    def _likeness(self, texts: Sequence[str], meanings: Vector) -> Vector:
        forms = np.array([_form(text) for text in texts], np.float32)
        likeness = meanings @ self._meanings.T + FORM_WEIGHT * forms @ self._forms.T
        for row, text in zip(likeness, texts, strict=True):
            words = _words(text)
            for word in words & self._holders.keys():
                holders = self._holders[word]
                row[holders] += 1 / np.sqrt(len(words) * self._sizes[holders])
        return np.asarray(likeness, np.float32)

    def judge(self, texts: Sequence[str]) -> list[Worth]:
        beliefs = self._likeness(texts, self._centred(self._embed(texts))) @ self._weights
        kinds = list(Worth)
        return [kinds[row[:-1].argmax()] if 1 - row[-1] >= LEANING else Worth.CHATTER for row in beliefs]


_classifier = lru_cache(2)(_Classifier)  # fitting takes a second
