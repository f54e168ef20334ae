"""Who a folded sentence speaks of."""

import re

_FIRST_PERSON = re.compile(r"我|俺|咱|用户|\b(?:i|my|we|our|user)\b")
_SECOND_PERSON = re.compile(r"[你您]|\byour?\b")


def is_first_person(folded: str) -> bool:
    """A fact's “the user” counts too."""
    return bool(_FIRST_PERSON.search(folded))


def yous_in(folded: str) -> int:
    return len(_SECOND_PERSON.findall(folded))
