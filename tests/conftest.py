import os
import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import uvicorn
from hypothesis import settings

from laoyou import Laoyou
from laoyou.app.settings import Settings
from laoyou.domain.errors import Unavailable
from laoyou.models.catalog import SFACE, YUNET
from laoyou.models.shelf import Shelf
from laoyou.models.text import TextModel
from laoyou.server import site
from tests.fakes.clock import FakeClock
from tests.fakes.hub import FakeHub
from tests.fakes.llm import FakeModel
from tests.helpers import client, lacking

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

_OWN_MODELS = os.getenv("LAOYOU_TEST_MODELS") or os.getenv("LAOYOU_MODELS")
REAL_SHELF = Shelf(Settings().cache, Path(_OWN_MODELS) if _OWN_MODELS else None)
REAL_HUB = os.getenv("HF_ENDPOINT") or "https://huggingface.co"


@contextmanager
def real_hub():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ENDPOINT", REAL_HUB)
        try:
            yield
        except Unavailable as error:
            lacking(str(error))


@pytest.fixture(scope="session")
def text_model():
    with real_hub():
        return TextModel(REAL_SHELF)


@pytest.fixture(scope="session")
def sface_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sface")
    with real_hub():
        for file in (YUNET, SFACE):
            shutil.copy(REAL_SHELF.fetch(file), folder)
    return folder


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Each test starts with no settings, an empty cache, and a hub on loopback that has nothing."""
    for name in [name for name in os.environ if name.startswith("LAOYOU_") and "_TEST_" not in name]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("LAOYOU_CACHE", str(tmp_path / "cache"))
    with FakeHub() as fake:
        monkeypatch.setenv("HF_ENDPOINT", fake.origin)
        yield fake


@pytest.fixture
def meaning(text_model, monkeypatch):
    """Stores in this test share the session's real text model. Without this, they have none."""
    monkeypatch.setattr("laoyou.app.rooms.TextModel", lambda _: text_model)


@pytest.fixture
def llm():
    with FakeModel() as fake:
        yield fake
        fake.may_extract.set()


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def data(tmp_path):
    return tmp_path / "数据"


@pytest.fixture
def open_store(data, clock):
    with ExitStack() as stack:
        yield lambda **given: stack.enter_context(Laoyou(data, **{"clock": clock} | given))


@pytest.fixture
def laoyou(open_store, llm):
    return open_store(**llm.settings)


@pytest.fixture(params=["dlib", "sface"])
def seeing(request, open_store, llm):
    """A store with each face model in turn."""
    folder = request.getfixturevalue("sface_folder") if request.param == "sface" else None
    store = open_store(models=folder, **llm.settings)
    store.warm_up()
    assert store.models().face == request.param
    return store


@pytest.fixture
def serve(open_store):
    """Serves a store on loopback, and gives a client with the operator's key."""

    def start(store):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        server = uvicorn.Server(uvicorn.Config(site.create(store), log_level="warning"))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        stack.callback(thread.join, 10)
        stack.callback(setattr, server, "should_exit", True)
        return stack.enter_context(
            client(f"http://127.0.0.1:{listener.getsockname()[1]}", store.operator_key)
        )

    with ExitStack() as stack:
        yield start


@pytest.fixture
def http(serve, laoyou):
    return serve(laoyou)
