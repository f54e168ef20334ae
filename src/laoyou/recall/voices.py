"""What a question asks of a recording besides its words: who spoke, and with what feeling."""

import re

import numpy as np

from laoyou.domain.media import AROUSED
from laoyou.language.script import fold
from laoyou.models.network import Vector
from laoyou.recall.index import Index
from laoyou.recall.postings import Rows
from laoyou.recall.question import Question

POINTS = 14.0
_OF_FEELING = re.compile(
    r"生气|发火|激动|不高兴|着急|急了|吵|兴奋|情绪"
    r"|\b(?:upset|angry|mad|annoyed|agitated|emotional|heated|excited|temper"
    r"|shout\w*|argu\w*|raised? \w+ voice)\b"
)
_OF_SPEECH = re.compile(
    r"说|讲|提|问|发言|谁|\b(?:sa(?:y|id)|t(?:ell|old)|ask|mention|talk|speak|spoke|think|who)"
)


def asked_for(index: Index, question: Question, rows: Rows) -> dict[str, Vector]:
    """From 0 to 1, for each thing that is asked."""
    wanted: dict[str, Vector] = {}
    if _OF_FEELING.search(question.topic):
        wanted["feeling"] = index["arousal"][rows] * (index["arousal"][rows] >= AROUSED)
    named = [
        number
        for name, number in index.voices.items()
        if name and re.search(rf"(?<![a-z]){re.escape(fold(name))}(?![a-z])", question.topic)
    ]
    if named and (wanted or _OF_SPEECH.search(question.topic)):
        wanted["voice"] = np.isin(index["voice"][rows], named).astype(np.float32)
    return wanted
