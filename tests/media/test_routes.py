import base64
import json

import pytest

from tests.fakes.files import page, recording, saved, spoken
from tests.helpers import client, settle

NOTE = b"<script>alert(1)</script> The gate code is 48213."


@pytest.fixture
def api(serve, talking):
    return serve(talking)


def upload(api, content=NOTE, name="note.html", **form):
    return api.post("/api/media", data=form, files={"file": (name, content, "text/html")})


def as_person(api, name):
    login = api.post("/api/auth/register_pin", json={"user_name": name, "pin": "280417"}).json()
    return client(api.base_url, login["token"])


def test_a_file_comes_back_as_sent_in_ranges_and_never_as_a_page(api):
    sent = upload(api, name="C:\\照片\\我的 笔记.html", user_id="a")
    assert sent.status_code == 202
    path = f"/api/media/{sent.json()['media_id']}"
    whole, part = api.get(f"{path}/file"), api.get(f"{path}/file", headers={"Range": "bytes=1-6"})
    assert (whole.content, part.status_code, part.content) == (NOTE, 206, b"script")
    assert whole.headers["content-type"].startswith("text/plain")
    assert whole.headers["content-disposition"].startswith("attachment")
    assert whole.headers["x-content-type-options"] == "nosniff"
    assert [file["name"] for file in api.get("/api/media?user_id=a").json()["media"]] == ["我的 笔记.html"]
    assert api.get(f"{path}/frame").status_code == 422
    assert [api.delete(path).status_code, api.get(path).status_code] == [204, 404]


def test_another_s_file_is_not_found_on_any_route(api):
    with as_person(api, "Ann") as ann, as_person(api, "Bob") as bob:
        path = f"/api/media/{upload(ann).json()['media_id']}"
        tries = [("GET", ""), ("GET", "/file"), ("GET", "/frame"), ("PUT", "/speakers/1"), ("DELETE", "")]
        assert [bob.request(how, path + more, json={"name": "x"}).status_code for how, more in tries] == [
            404
        ] * 5
        assert ann.get(path).status_code == 200
    with client(api.base_url, api.post("/api/devices", json={"name": "x"}).json()["key"]) as device:
        assert [device.get(path).status_code, upload(device).status_code] == [403, 403]


@pytest.mark.parametrize(
    ("content", "form", "status"),
    [(b"", {}, 422), (b"\0\1\2", {}, 415), (NOTE, {"speakers": 0}, 422), (NOTE, {"encoding": "rot13"}, 422)],
)
def test_bad_uploads_name_their_cause(api, content, form, status):
    refused = upload(api, content, user_id="a", **form)
    assert refused.status_code == status
    assert refused.json()["error"]["message"]


def test_only_this_route_takes_a_large_form(api, monkeypatch):
    monkeypatch.setattr("laoyou.server.gate.FORM_BYTES", 1_000)
    assert upload(api, NOTE * 100, user_id="a").status_code == 202
    assert api.post("/api/auth/login_face", files={"frame": NOTE * 100}).status_code == 413
    monkeypatch.setattr("laoyou.store.blobs.MEDIA_BYTES", 1_000)
    assert upload(api, NOTE * 101, user_id="a").status_code == 413


def test_a_recording_has_the_documented_shape(api, talking, need):
    need("speech", "meaning", "voices")
    media_id = upload(api, recording(spoken("I am so happy, this is wonderful news.")), user_id="a").json()[
        "media_id"
    ]
    talking.media.wait(media_id, 60)
    assert api.put(f"/api/media/{media_id}/speakers/1", json={"name": "Jo"}).status_code == 204
    media = api.get(f"/api/media/{media_id}").json()
    first = media["segments"][0]
    assert (media["status"], media["kind"], media["scenes"], first["speaker_name"]) == (
        "done",
        "audio",
        [],
        "Jo",
    )
    assert 0 <= first["arousal"] <= 1
    assert first["words"][0].keys() == {"text", "start", "end"}
    assert media["key_moments"][0]["reason"] == "emotion"


def test_a_picture_comes_with_a_chat_message_and_is_cited_later(api, talking, llm, need, clock):
    need("pictures")
    encoded = base64.b64encode(saved(page({40: "Pickup code 7319"}))).decode()
    body = {"user_id": "a", "message": "Keep this.", "files": [{"data": f"data:image/png;base64,{encoded}"}]}
    assert api.post("/api/chat", json=body).json() == {"reply": llm.reply}
    assert "7319" in llm.last_chat()
    (media_id,) = api.get("/api/history/fetch?user_id=a").json()["messages"][-1]["media_ids"]
    clock.skip(days=30)
    settle(talking, "a")
    asked = {"user_id": "a", "message": "What was the code on that screenshot?", "stream": True}
    last = json.loads(api.post("/api/chat", json=asked).text.split("data: ")[-1])
    assert [(cited["media_id"], cited["kind"]) for cited in last["media"]] == [(media_id, "image")]
    assert "7319" in llm.last_chat()
    found = api.post("/api/memory/search", json={"user_id": "a", "image": encoded}).json()["results"]
    assert [result["media_id"] for result in found] == [media_id]
    assert api.get(f"/api/media/{media_id}/frame?side=64").headers["content-type"] == "image/jpeg"
    for image in ("not base64!", "aGVsbG8="):
        assert api.post("/api/memory/search", json={"user_id": "a", "image": image}).status_code == 422
