import json
from contextlib import contextmanager

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.fakes.portraits import LI, ZHANG, frame
from tests.helpers import client, eventually, files_holding, say


@contextmanager
def opened(http, hello):
    with connect(f"ws://127.0.0.1:{http.base_url.port}/ws/face", proxy=None) as socket:
        socket.send(hello)
        yield socket


@pytest.fixture
def socket(http, laoyou):
    with opened(http, json.dumps({"key": laoyou.operator_key})) as connection:
        assert json.loads(connection.recv(10)) == {"ready": True}
        yield connection


def show(socket, picture):
    socket.send(picture)
    return json.loads(socket.recv(30))


@pytest.mark.parametrize("hello", ['{"key": "wrong"}', "hello", "[]", b"\xff\xd8", "a token"])
def test_a_bad_key_closes_the_socket(http, laoyou, hello):
    if hello == "a token":
        hello = json.dumps({"key": laoyou.faces.register("老张", [frame(ZHANG)], consent=True).token})
    with opened(http, hello) as socket, pytest.raises(ConnectionClosed) as closed:
        socket.recv(10)
    assert closed.value.rcvd.code == 1008


def test_each_face_gets_a_box_and_a_stranger_registers_by_ticket(http, socket):
    crowd = show(socket, frame(ZHANG, LI))
    assert (crowd["status"], crowd["prompt"], len({face["track"] for face in crowd["faces"]})) == (
        "ambiguous",
        None,
        2,
    )
    seen = show(socket, frame(ZHANG))
    left, top, width, height = seen["faces"][0]["box"]
    assert left < 320 < left + width
    assert top < 250 < top + height
    form = {"user_name": "老张", "consent": "true", "ticket": seen["ticket"]}
    token = http.post("/api/auth/register_face", data=form).json()["token"]
    known = show(socket, frame(ZHANG))
    assert (known["status"], known["user_name"], known["token"]) == ("known", "老张", token)


def test_a_bad_frame_is_named_and_the_stream_goes_on(socket):
    assert [show(socket, bad)["error"]["code"] for bad in (b"junk", "text", b"")] == ["bad_frame"] * 3
    assert show(socket, frame(LI))["status"] == "stranger"


def test_frames_that_pile_up_are_dropped_oldest_first(socket):
    show(socket, frame())
    for picture in [frame(LI)] * 30 + [frame()]:
        socket.send(picture)
    replies = [json.loads(socket.recv(30))]
    while replies[-1]["faces"]:
        replies.append(json.loads(socket.recv(30)))
    assert len(replies) < 31


def test_closing_the_socket_reads_the_last_turns(laoyou, llm, socket):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang")
    assert show(socket, frame(ZHANG))["status"] == "known"
    say(laoyou, "zhang", "我想学篆刻")
    socket.close()
    assert "篆刻" in str(eventually(lambda: llm.extractions))


@contextmanager
def kiosk(http, **options):
    device = http.post("/api/devices", json={"name": "门口", "liveness": "off"} | options).json()
    with (
        opened(http, json.dumps({"key": device["key"]})) as socket,
        client(http.base_url, device["key"]) as api,
    ):
        socket.recv(10)
        yield device, socket, api


def test_a_device_chats_as_whoever_is_there_and_hears_them_come_and_go(http, laoyou, llm, clock):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang")
    with kiosk(http, avatar_id="xiaomei") as (_, socket, api), kiosk(http) as (_, _, other):
        assert api.post("/api/chat/greet", json={}).json()["error"]["code"] == "nobody_there"
        with api.stream("GET", "/api/devices/events") as stream:
            events = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data"))
            token = show(socket, frame(ZHANG))["token"]
            assert next(events)["type"] == "arrived"
            assert api.post("/api/chat", json={"message": "我的保险柜在书房"}).status_code == 200
            assert api.post("/api/chat", json={"message": "x", "avatar_id": "default"}).status_code == 403
            assert other.post("/api/chat", json={"message": "x"}).status_code == 403
            assert api.get("/api/devices/me").json()["person"]["user_name"] == "老张"
            assert show(socket, frame(LI))["status"] == "stranger"
            left = next(events)
        assert (left["type"], left["user_id"], laoyou.people.holder(token)) == ("left", "zhang", None)
        assert api.get("/api/memory/context").status_code == 403
    assert [message.avatar_id for message in laoyou.history.fetch("zhang").items] == ["xiaomei"] * 2


def test_a_reply_is_not_finished_to_the_next_person(http, laoyou, llm):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True)
    with kiosk(http) as (_, socket, api):
        show(socket, frame(ZHANG))
        llm.distort = lambda answer, _: show(socket, frame(LI)) and answer
        assert api.post("/api/chat/greet", json={}).json()["error"]["code"] == "nobody_there"


def test_two_cameras_on_one_key_chat_as_nobody(http, laoyou):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True)
    with kiosk(http) as (device, socket, api), opened(http, json.dumps({"key": device["key"]})) as second:
        second.recv(10)
        show(second, frame())
        show(socket, frame(ZHANG))
        assert api.post("/api/chat/greet", json={}).json()["error"]["code"] == "shared_key"


def test_a_key_is_stored_hashed_and_revoking_it_ends_the_visit(http, laoyou, data):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True)
    with kiosk(http) as (device, socket, api):
        token = show(socket, frame(ZHANG))["token"]
        assert device["key"] not in http.get("/api/devices").text
        assert not files_holding(data, device["key"])
        assert http.delete(f"/api/devices/{device['device_id']}").status_code == 204
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(10)
        assert (closed.value.rcvd.code, laoyou.people.holder(token)) == (1008, None)
        assert api.get("/api/devices/me").status_code == 401


def test_a_ticket_serves_only_the_device_that_saw_the_face(http):
    with kiosk(http) as (_, socket, api), kiosk(http, liveness="challenge") as (_, _, other):
        form = {"user_name": "小李", "consent": "true", "ticket": show(socket, frame(LI))["ticket"]}
        assert other.post("/api/auth/register_face", data=form).status_code == 401
        assert api.post("/api/auth/register_face", data=form).status_code == 200
        assert other.post("/api/auth/login_face", files={"frame": frame(LI)}).json() == {"status": "checking"}
