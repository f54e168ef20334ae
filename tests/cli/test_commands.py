import socket

import pytest
from typer.testing import CliRunner

from laoyou.cli.main import app
from tests.fakes.portraits import ZHANG, frame
from tests.helpers import chatter, client, eventually, say, serving


def test_the_log_the_counter_and_the_queue_survive_a_kill(data, llm):
    llm.facts = {"钓鱼": "用户喜欢钓鱼"}
    llm.may_extract.clear()
    lines = ["我喜欢钓鱼", *chatter(12)]
    with serving(data, **llm.settings) as (_, origin, key), client(origin, key) as http:
        for line in lines:
            http.post("/api/chat", json={"user_id": "a", "message": line}).raise_for_status()
        eventually(lambda: llm.extractions)
    llm.may_extract.set()
    with serving(data, **llm.settings) as (_, origin, same), client(origin, key) as http:
        assert same == key
        assert len(http.get("/api/devices").json()["devices"]) == 1
        eventually(lambda: "钓鱼" in http.get("/api/memory/context?user_id=a").json()["prompt"])
        assert http.get("/api/memory/status?user_id=a").json()["turns_since_refresh"] == 3
        history = http.get("/api/history/fetch?user_id=a").json()["messages"]
        assert [message["content"] for message in history if message["role"] == "user"] == lines[::-1]


def test_a_key_that_the_operator_chose_is_not_printed(data):
    with serving(data, api_key="chosen-by-the-operator") as (_, origin, key):
        assert key == ""
        with client(origin, "chosen-by-the-operator") as http:
            assert http.get("/api/models").status_code == 200


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("LAOYOU_REFRESH_TURNS", "ten", "LAOYOU_REFRESH_TURNS"),
        ("LAOYOU_LLM_URL", "localhost:11434", "LAOYOU_LLM_URL"),
        ("LAOYOU_LLM_MODEL", "qwen", "go together"),
        ("LAOYOU_MODELS", "no-such-folder", "LAOYOU_MODELS"),
    ],
)
def test_a_bad_setting_stops_the_start_and_is_named(data, name, value, cause):
    result = CliRunner().invoke(app, ["serve", "--data", str(data), "--port", "0"], env={name: value})
    assert (result.exit_code, cause in result.output) == (1, True)


def test_a_port_in_use_is_named(data):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(
            app, ["serve", "--data", str(data), "--port", str(taken.getsockname()[1])]
        )
    assert (result.exit_code, "--port" in result.output) == (1, True)


@pytest.mark.parametrize(("answer", "left"), [("n", 201), ("y", 0)])
def test_the_backlog_goes_only_when_accepted(open_store, data, answer, left):
    store = open_store(background=False)
    say(store, "a", *chatter(201))
    result = CliRunner().invoke(app, ["backlog", "--data", str(data)], input=answer)
    assert "201 turns" in result.output
    assert store.memory.backlog().turns == left


@pytest.mark.parametrize(("answer", "left"), [("n", 1), ("y", 0)])
def test_people_are_expired_only_when_that_is_confirmed(open_store, data, clock, answer, left):
    clock.now = clock.now.replace(year=2020)
    store = open_store(background=False)
    say(store, "a", "你好")
    result = CliRunner().invoke(app, ["expire", "30", "--data", str(data)], input=answer)
    assert "30 days: 1" in result.output
    assert len(store.people.list().items) == left


def test_calibrating_on_too_few_photos_says_how_many_it_takes(data, tmp_path):
    (tmp_path / "老张").mkdir()
    (tmp_path / "老张/1.JPG").write_bytes(frame(ZHANG))
    (tmp_path / "老张/._1.JPG").write_bytes(b"a Mac leaves these")
    result = CliRunner().invoke(app, ["faces", "calibrate", str(tmp_path), "--data", str(data)])
    assert (result.exit_code, "Usable faces: 1, of 1" in result.output) == (1, True)
