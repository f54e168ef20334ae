import io
import json
import re
import zipfile

import pytest

from tests.fakes.portraits import LOOK_ALIKES, ZHANG, frame
from tests.helpers import client, say

SECRET = "小李的秘密"
FIELDS = {
    "message": "hi",
    "messages": [],
    "user_name": "x",
    "ticket": "t",
    "answer": "a",
    "through": 1,
    "query": "秘密",
    "text": "x",
    "pin": "280417",
    "other_id": "zhang",
}


def routes(http):
    """Every route that the service describes, aimed at Li, so that a new one is tested by itself."""
    description = http.get("/openapi.json").json()
    for path, methods in description["paths"].items():
        for method, route in methods.items():
            request = {"params": {"user_id": "li"}}
            for kind, body in route.get("requestBody", {}).get("content", {}).items():
                if "$ref" not in body["schema"]:
                    continue
                names = description["components"]["schemas"][body["schema"]["$ref"].split("/")[-1]][
                    "properties"
                ]
                values = {
                    name: value for name, value in (FIELDS | {"user_id": "li"}).items() if name in names
                }
                request |= (
                    {"json": values}
                    if "json" in kind
                    else {"data": values, "files": dict.fromkeys(["frame", "file", "voice"], b"x")}
                )
            if path not in ("/healthz", "/api/auth/logout") and not path.startswith("/v1/"):
                yield method, re.sub(r"\{\w+}", "li", path), request


@pytest.fixture
def zhang(laoyou):
    say(laoyou, "li", SECRET)
    return laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang")


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Basic abc", "Bearer"])
def test_no_route_opens_without_a_key(http, header):
    every = list(routes(http))
    del http.headers["Authorization"]
    for method, path, request in every:
        response = http.request(method, path, headers={"Authorization": header} if header else {}, **request)
        assert (response.status_code, response.json()["error"]["code"]) == (401, "unauthorized"), path


def test_no_route_opens_another_persons_data(http, laoyou, zhang):
    with client(http.base_url, zhang.token) as his:
        for method, path, request in routes(http):
            assert his.request(method, path, **request).status_code == 403, path
    assert [message.content for message in laoyou.history.fetch("li").items] == [SECRET]


def test_no_route_lets_a_device_name_a_person(http, laoyou, zhang):
    its_own = ("/api/auth/", "/api/devices/me", "/api/devices/events", "/api/models")
    with client(http.base_url, laoyou.devices.add("kiosk", liveness="off")[1]) as device:
        for method, path, request in routes(http):
            if not path.startswith(its_own) or path.endswith("register_face"):
                assert device.request(method, path, **request).status_code == 403, path
    assert [message.content for message in laoyou.history.fetch("li").items] == [SECRET]


def test_a_token_needs_no_user_id_and_ends_at_logout(http, zhang):
    with client(http.base_url, zhang.token) as his:
        assert his.post("/api/chat", json={"message": "你好"}).status_code == 200
        assert len(his.get("/api/history/fetch").json()["messages"]) == 2
        assert his.post("/api/auth/logout").status_code == 204
        assert his.get("/api/memory/context").status_code == 401


def test_a_login_by_name_can_talk_but_not_export_or_erase(http, zhang):
    seen = http.post("/api/auth/login_face", files={"frame": frame(LOOK_ALIKES["dlib"])}).json()
    assert set(seen) == {"status", "ticket"}
    assert (
        http.post("/api/auth/confirm", json={"ticket": seen["ticket"], "answer": "小李"}).status_code == 401
    )
    known = http.post("/api/auth/confirm", json={"ticket": seen["ticket"], "answer": "老张"}).json()
    with client(http.base_url, known["token"]) as his:
        assert his.post("/api/chat/greet", json={}).status_code == 200
        assert his.get("/api/users/zhang/export").status_code == 403
        assert his.delete("/api/users/zhang").status_code == 403
        assert his.put("/api/users/zhang/pin", json={"pin": "280417"}).status_code == 403
        assert his.post("/api/users/zhang/withdraw_consent").status_code == 403
        assert his.post("/api/memory/clear", json={"history": True}).status_code == 403


def test_a_person_exports_and_erases_their_own_data_and_no_other(http, laoyou, llm, zhang):
    llm.facts = {"钓鱼": "用户喜欢钓鱼"}
    (said,) = say(laoyou, "zhang", "我喜欢钓鱼")
    laoyou.memory.extract("zhang")
    with client(http.base_url, zhang.token) as his:
        archive = zipfile.ZipFile(io.BytesIO(his.get("/api/users/zhang/export").content))
        assert his.delete("/api/users/zhang").status_code == 204
        assert his.get("/api/history/fetch").status_code == 401
    profile, message, fact = (json.loads(archive.read(name)) for name in archive.namelist()[:3])
    assert (profile["user_name"], len(profile["consents"]), len(profile["faces"])) == ("老张", 1, 1)
    assert (message["content"], fact["text"], fact["sources"][0]["message_id"]) == (
        "我喜欢钓鱼",
        "用户喜欢钓鱼",
        said,
    )
    assert laoyou.history.fetch("li").items
