import json
import time

import pytest

from tests.fakes.llm import send_stream
from tests.fakes.portraits import ZHANG, frame
from tests.helpers import eventually

JSON = {"Content-Type": "application/json"}


def events(response):
    return [json.loads(line.removeprefix("data: ")) for line in response.text.splitlines() if line]


def said(http):
    return [message["content"] for message in http.get("/api/history/fetch?user_id=a").json()["messages"]][
        ::-1
    ]


@pytest.mark.parametrize(
    ("method", "path", "request_", "status", "cause"),
    [
        ("POST", "chat", {"json": {"user_id": "a"}}, 422, "message: Field required"),
        ("POST", "chat", {"json": {"message": "x"}}, 422, "user_id is missing"),
        ("POST", "chat", {"json": {"user_id": "a", "message": "  "}}, 422, "message is empty"),
        ("POST", "chat", {"json": {"user_id": "a", "message": "x", "avatar": "b"}}, 422, "avatar: Extra"),
        ("POST", "chat", {"json": {"user_id": "a", "message": "x", "timezone": "Mars"}}, 422, "timezone"),
        ("POST", "chat", {"json": {"user_id": "a", "message": "x", "timezone": "Asia"}}, 422, "timezone"),
        ("POST", "chat", {"json": {"user_id": "a", "message": "x" * 100_001}}, 413, "100,000"),
        (
            "POST",
            "chat",
            {"content": b'{"user_id": "a", "message": "\\ud83d"}', "headers": JSON},
            422,
            "message",
        ),
        ("POST", "chat", {"content": b'{"user_id": ', "headers": JSON}, 422, "not valid JSON"),
        ("POST", "chat", {"content": b"[" * 100_000, "headers": JSON}, 400, "body"),
        ("POST", "chat", {"content": '{"message": "你好"}'.encode("gbk"), "headers": JSON}, 400, "UTF-8"),
        ("POST", "chat", {"data": {"user_id": "a", "message": "x"}}, 422, "Content-Type"),
        ("POST", "chat", {"content": b" " * (17 << 20), "headers": JSON}, 413, "16 MB"),
        ("POST", "chat", {"content": iter([b" " * (1 << 20)] * 17), "headers": JSON}, 413, "16 MB"),
        (
            "POST",
            "history/append",
            {"json": {"user_id": "a", "messages": [{"role": "user", "content": "x", "at": "昨天"}]}},
            422,
            "messages.0.at",
        ),
        ("GET", "history/fetch?user_id=a&limit=0", {}, 422, "limit"),
        ("GET", "memory/list?user_id=a&kind=dream", {}, 422, "kind"),
        ("GET", "memory/context?user_id=", {}, 422, "user_id is empty"),
        ("POST", "auth/login_face", {"files": {"frame": b"hello"}}, 422, "not a picture"),
        ("POST", "auth/login_face", {"data": {"frame": "hello"}}, 422, "frame"),
        ("POST", "auth/login_face", {"files": {"frame": b"x" * (33 << 20)}}, 413, "32 MB"),
        (
            "POST",
            "auth/register_face",
            {"data": {"user_name": "a"}, "files": {"frame": frame(ZHANG)}},
            422,
            "consent",
        ),
        ("GET", "nothing", {}, 404, "no such route"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause_and_stores_nothing(http, method, path, request_, status, cause):
    response = http.request(method, f"/api/{path}", **request_)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]
    assert said(http) == []


def test_a_person_whom_nobody_knows_has_no_past(http):
    assert http.get("/api/memory/context?user_id=a").json() == {"prompt": ""}
    assert http.get("/api/memory/list?user_id=a").json() == {"memories": [], "next_cursor": None}
    assert http.get("/api/memory/status?user_id=a").json()["fragment_count"] == 0
    assert http.post("/api/memory/extract", json={"user_id": "a"}).json()["fragments"] == []
    assert http.post("/api/memory/clear", json={"user_id": "a"}).status_code == 204


def test_a_numeric_user_id_and_the_speakers_offset_are_kept(http):
    message = {"role": "user", "content": "早", "at": "2023-12-06T08:00:00+08:00", "id": 7}
    assert http.post("/api/history/append", json={"user_id": 1001, "messages": [message]}).json() == {
        "ids": ["7"]
    }
    assert http.get("/api/history/fetch?user_id=1001").json()["messages"][0]["at"] == message["at"]
    assert "cursor" in http.get("/api/history/fetch?user_id=1001&cursor=x").json()["error"]["message"]


def test_a_streamed_reply_comes_in_pieces_and_is_stored_in_the_speakers_zone(http, llm):
    body = {"user_id": "a", "message": "你好", "stream": True, "timezone": "America/New_York"}
    *deltas, last = events(http.post("/api/chat", json=body))
    assert len(deltas) > 1
    assert "".join(event["delta"] for event in deltas) == last["reply"] == llm.reply
    assert said(http) == ["你好", llm.reply]
    assert http.get("/api/history/fetch?user_id=a").json()["messages"][0]["at"].endswith("-05:00")


@pytest.mark.parametrize("stream", [True, False])
def test_a_model_that_is_down_is_502_and_the_turn_is_kept(http, llm, stream):
    llm.distort = lambda *_: 500
    assert (
        http.post("/api/chat", json={"user_id": "a", "message": "你好", "stream": stream}).status_code == 502
    )
    assert said(http) == ["你好"]


def test_a_stream_that_breaks_ends_in_an_error_and_not_a_reply(http, llm):
    llm.distort = lambda *_: lambda upstream: send_stream(upstream, ["半句"], None)
    delta, last = events(http.post("/api/chat", json={"user_id": "a", "message": "你好", "stream": True}))
    assert (delta, set(last)) == ({"delta": "半句"}, {"error"})
    assert said(http) == ["你好", "半句"]


def test_hanging_up_stops_the_model_and_keeps_what_was_heard(http, llm):
    sent = []

    def pieces():
        try:
            for _ in range(400):
                yield "啊"
                time.sleep(0.02)
            sent.append("all")
        finally:
            sent.append("over")

    llm.distort = lambda *_: lambda upstream: send_stream(upstream, pieces(), "stop")
    with http.stream(
        "POST", "/api/chat", json={"user_id": "a", "message": "你好", "stream": True}
    ) as response:
        next(response.iter_lines())
    assert eventually(lambda: sent) == ["over"]
    assert eventually(lambda: said(http)[1:])[0].startswith("啊")
