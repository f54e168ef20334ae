import re
from itertools import pairwise

LONGEST = 300
_CLOSERS = "\"'”’」』）)"
_ABBREVIATION = r"(?<!\b[A-Z])(?<!\b[ap]\.m)(?<!\b(?:Mr|Ms|Dr|St|Jr|Mt|vs))(?<!\bMrs)(?<!\be\.g)(?<!\bi\.e)"
_END = re.compile(rf"[。！？!?；;]+[{_CLOSERS}]*|{_ABBREVIATION}\.[{_CLOSERS}]*(?=\s)|\n")
_PAUSE = re.compile(r"[，；;]|,(?! ?\d)|\bbut\b|\band (?=[Ii]\b)|但是?|可是")
_PIECE = re.compile(rf".{{1,{LONGEST}}}$|.{{{LONGEST // 3},{LONGEST - 1}}}[，,、\s]|.{{{LONGEST}}}")


def sentences(text: str) -> list[str]:
    """Each is a stretch of the text as it stands. Speech with no full stops is cut at a pause."""
    ends = [0, *(end.end() for end in _END.finditer(text)), len(text)]
    whole = (text[start:end].strip() for start, end in pairwise(ends))
    return [piece for sentence in whole for cut in _PIECE.findall(sentence) if (piece := cut.strip())]


def clauses(text: str) -> list[str]:
    """For comparing only: the punctuation between them is lost."""
    parts = (part.strip() for sentence in sentences(text) for part in _PAUSE.split(sentence))
    return [part for part in parts if part]
