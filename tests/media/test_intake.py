"""The real processes behind a file, and what happens when they or their models fail."""

import io
import subprocess
import sys
from datetime import timedelta

import pytest

from laoyou.domain.errors import Unavailable
from laoyou.store import blobs
from tests.conftest import REAL_SHELF
from tests.fakes.files import page, recording, saved, spoken
from tests.helpers import client, eventually, serving, settle, show

SABOTAGE = """
import os, time
from laoyou.media import documents
read = documents.read
def sabotaged(path, encoding, scan, report):
    content = path.read_bytes()
    if b"crash" in content:
        os.abort()
    if b"bug" in content:
        raise KeyError(path.read_text())
    while content.startswith(b"endless"):
        report(0.5)
        time.sleep(0.05)
    return read(path, encoding, scan, report)
documents.read = sabotaged
"""


@pytest.fixture
def sabotaged(tmp_path, monkeypatch, open_store):
    """In the processes that read files, some words make the reader misbehave."""
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    monkeypatch.syspath_prepend(tmp_path)
    return open_store()


def test_a_file_that_crashes_its_reader_stops_no_other(sabotaged, capfd):
    bad = [sabotaged.media.add("a", content) for content in (b"crash", b"a bug with a secret")]
    assert show(sabotaged, b"An ordinary note.").text == "An ordinary note."
    assert all("crashed" in sabotaged.media.get(media_id).media.error for media_id in bad)
    logged = capfd.readouterr().err
    assert "KeyError" in logged
    assert "secret" not in logged


def test_a_long_file_shows_progress_holds_up_no_short_one_and_stops_when_deleted(sabotaged):
    endless = sabotaged.media.add("a", b"endless " * 300_000)
    eventually(lambda: sabotaged.media.get(endless).media.progress == 0.5)
    assert sabotaged.media.wait(sabotaged.media.add("a", b"A short note."), 20).media.status == "done"
    assert sabotaged.media.get(endless).media.status == "pending"
    sabotaged.media.delete(endless)
    settle(sabotaged, "a")


def test_an_acknowledged_file_outlives_a_kill(data, open_store, clock):
    with serving(data) as (_, origin, key), client(origin, key) as http:
        media_id = http.post("/api/media", data={"user_id": "a"}, files={"file": b"Kept."}).json()["media_id"]
    clock.skip(days=100_000)
    assert open_store().media.wait(media_id, 30).text == "Kept."


def test_a_missing_model_skips_its_step_until_it_is_there(open_store, need):
    picture, note = saved(page({40: "Order 55802"})), recording(spoken("The meeting is on Friday afternoon."))
    first = open_store(speech_model="whisper-base")
    seen, heard = show(first, picture), show(first, note)
    assert (seen.media.status, seen.text, seen.tags) == ("done", "Order 55802", [])
    assert "LAOYOU_MODELS" in seen.media.skipped["pictures"]
    assert (heard.media.status, list(heard.media.skipped)) == ("done", ["speech"])
    assert first.memory.search("a", "55802", 1)[0].media_id == seen.media.id
    first.close()
    need("pictures", "speech", "meaning")
    later = open_store(cache=REAL_SHELF.cache, speech_model="whisper-base")
    eventually(lambda: not later.memory.status("a").pending_jobs, 120)
    seen, heard = (later.media.get(record.media.id) for record in (seen, heard))
    assert (seen.media.skipped, bool(seen.tags), seen.text) == ({}, True, "Order 55802")
    assert "Friday" in heard.text


class Breaking(io.BytesIO):
    def read(self, size):
        if self.tell():
            raise OSError(28, "No space left on device")
        return super().read(size)


def test_a_full_disk_is_named_and_leaves_no_part(open_store, data):
    with pytest.raises(Unavailable, match="No space"):
        open_store().media.add("a", Breaking(b"text"))
    assert not list((data / "media").iterdir())


def test_a_file_left_by_a_crash_is_swept_but_not_one_that_is_arriving(open_store, clock):
    rooms = open_store(background=False)._rooms
    with rooms.blobs.arriving(io.BytesIO(b"x"), clock()) as blob:
        rooms.blobs.sweep(clock() + timedelta(minutes=5))
        assert blob.path.exists()
        rooms.blobs.sweep(clock() + blobs.ARRIVAL)
        assert not blob.path.exists()
        with pytest.raises(Unavailable), rooms.db.write() as tx:
            blobs.hold(tx, blob.name)


def test_the_service_itself_loads_no_decoder(data):
    script = (
        "import sys, laoyou, laoyou.server.site\n"
        "with laoyou.Laoyou(sys.argv[1]) as store: store.media.wait(store.media.add('a', b'A note.'))\n"
        "print({'av', 'pypdfium2', 'ctranslate2', 'rapidocr', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, data], text=True).strip() == "set()"
