import hashlib
import random

import pytest

from laoyou.domain.errors import Unavailable
from laoyou.models.catalog import ModelFile
from laoyou.models.shelf import Shelf

CONTENT = random.Random(0).randbytes(300_000)
FILE = ModelFile("net.onnx", "maker/net", "net_v1.onnx", hashlib.sha256(CONTENT).hexdigest())
PATH = "/maker/net/resolve/main/net_v1.onnx"


@pytest.fixture
def shelf(tmp_path, hub):
    hub.files[PATH] = CONTENT
    return Shelf(tmp_path / "cache")


def test_a_file_comes_once_from_the_mirror_with_progress(shelf, hub, capsys):
    assert shelf.fetch(FILE).read_bytes() == CONTENT
    assert "100%" in capsys.readouterr().err
    shelf.fetch(FILE)
    assert hub.starts == [0]


def test_a_line_that_keeps_dropping_still_finishes(shelf, hub):
    hub.cuts = [100_000, 100_000]
    assert shelf.fetch(FILE).read_bytes() == CONTENT
    assert hub.starts == [0, 100_000, 200_000]


@pytest.mark.parametrize("honours_range", [True, False])
def test_the_next_start_carries_on_from_an_interruption(shelf, hub, honours_range):
    hub.cuts = [120_000, 0]
    with pytest.raises(Unavailable, match="HF_ENDPOINT"):
        shelf.fetch(FILE)
    hub.honours_range = honours_range
    assert shelf.fetch(FILE).read_bytes() == CONTENT
    assert hub.starts[-1] == (120_000 if honours_range else 0)


def test_a_mirror_that_sends_another_file_is_not_believed(shelf, hub):
    hub.files[PATH] = b"<html>Please log in</html>"
    with pytest.raises(Unavailable, match="not the published file"):
        shelf.fetch(FILE)
    hub.files[PATH] = CONTENT
    assert shelf.fetch(FILE).read_bytes() == CONTENT


def test_the_operators_folder_comes_before_the_hub(tmp_path, hub):
    (tmp_path / "net.onnx").write_bytes(b"mine")
    assert Shelf(tmp_path / "cache", tmp_path).fetch(FILE).read_bytes() == b"mine"
    assert not hub.starts
