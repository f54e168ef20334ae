"""A picture's type and tags: the nearest of a fixed list of words, each in both languages.

`tags.tsv` has things in the world, and after a blank line, things that are written or drawn.
"""

from importlib.resources import files

import numpy as np

from laoyou.domain.media import PictureType, Tag
from laoyou.models.network import Vector
from laoyou.models.picture import PictureModel

MOST_TAGS = 4
LEAST, BEHIND = 0.065, 0.02
"""Cosines: what a tag must reach, and how far it may lie behind the best."""
USUALLY_A_PHOTO = 0.015
_TYPES: dict[str, PictureType] = {
    "a photo.": "photo",
    "a photo of people.": "photo",
    "a photo of a place.": "photo",
    "a photo of an animal.": "photo",
    "a photo of an object.": "photo",
    "a photo of food.": "photo",
    "a photo of a landscape.": "photo",
    "a still from a film.": "photo",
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
        things, writings = (
            [Tag(*line.split("\t")) for line in part.splitlines()] for part in listed.split("\n\n")
        )
        self._tags, self._things = things + writings, len(things)
        self._vectors = model.imagine_once(
            [*_TYPES, *(f"this is a photo of a {tag.en}." for tag in self._tags)]
        )

    def __call__(self, picture: Vector) -> tuple[PictureType, tuple[Tag, ...]]:
        types, tags = np.split(np.vecdot(self._vectors, picture), [len(_TYPES)])
        if tags.argmax() < self._things:
            types[: list(_TYPES.values()).count("photo")] += USUALLY_A_PHOTO
        best = [
            place for place in np.argsort(-tags)[:MOST_TAGS] if tags[place] >= max(LEAST, tags.max() - BEHIND)
        ]
        return list(_TYPES.values())[types.argmax()], tuple(self._tags[place] for place in best)
