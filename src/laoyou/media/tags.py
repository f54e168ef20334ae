"""A picture's type and tags: the nearest of a fixed list of words, each in both languages."""

from importlib.resources import files

import numpy as np

from laoyou.domain.media import PictureType, Tag
from laoyou.models.network import Vector
from laoyou.models.picture import PictureModel

MOST_TAGS = 5
LEAST, BEHIND = 0.065, 0.03
"""Cosines: what a tag must reach, and how far it may lie behind the best."""
_TYPES: dict[str, PictureType] = {
    "a photo.": "photo",
    "a photo of people.": "photo",
    "a photo of a place.": "photo",
    "a photo of an animal.": "photo",
    "a photo of an object.": "photo",
    "a photo of food.": "photo",
    "a screenshot of a phone app.": "screenshot",
    "a screenshot of a website or a program.": "screenshot",
    "a screenshot of chat messages.": "screenshot",
    "a chart or graph of data.": "chart",
    "a diagram.": "chart",
    "a page of a text document.": "document",
    "a receipt, a form or a letter.": "document",
}


class Tagger:
    def __init__(self, model: PictureModel) -> None:
        listed = files(__package__).joinpath("tags.tsv").read_text("utf-8")
        self._tags = [Tag(*line.split("\t")) for line in listed.splitlines()]
        self._vectors = model.imagine_once([*_TYPES, *(f"a photo of {tag.en}." for tag in self._tags)])

    def __call__(self, picture: Vector) -> tuple[PictureType, tuple[Tag, ...]]:
        types, tags = np.split(np.vecdot(self._vectors, picture), [len(_TYPES)])
        best = [
            place for place in np.argsort(-tags)[:MOST_TAGS] if tags[place] >= max(LEAST, tags.max() - BEHIND)
        ]
        return list(_TYPES.values())[types.argmax()], tuple(self._tags[place] for place in best)
