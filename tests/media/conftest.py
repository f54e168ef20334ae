from functools import cache

import pytest

from laoyou.media.studio import Studio
from laoyou.models.picture import PictureModel
from tests.conftest import REAL_SHELF, real_hub
from tests.helpers import lacking


class Nearby:
    """Stands in for an annex, so that the tests share one studio and its loaded models."""

    def __init__(self, studio):
        self._studio = studio

    def call(self, method, *given, report=None):
        return getattr(self._studio, method)(*given)

    def rest(self, after=None):
        pass

    close = rest


@pytest.fixture(scope="session")
def studio():
    made = Studio(REAL_SHELF, "whisper-base", 2)
    with real_hub():
        made.missing(["pictures", "speech", "voices", "meaning"])
    return made


@pytest.fixture
def need(studio):
    def check(*steps):
        if missing := studio.missing(steps):
            lacking(" ".join(missing.values()))

    return check


picture_model = cache(lambda: PictureModel(REAL_SHELF))


@pytest.fixture
def nearby(studio, meaning, monkeypatch):
    monkeypatch.setattr("laoyou.app.rooms.Annex", lambda *_, **__: Nearby(studio))
    monkeypatch.setattr("laoyou.app.rooms.PictureModel", lambda _: picture_model())


@pytest.fixture
def store(nearby, open_store):
    """With no language model."""
    return open_store(language="en")


@pytest.fixture
def talking(nearby, open_store, llm):
    return open_store(language="en", **llm.settings)
