import json
from contextlib import contextmanager

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.fakes.portraits import LI, ZHANG, frame
from tests.helpers import eventually, say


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
