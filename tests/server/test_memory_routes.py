import pytest

from tests.helpers import say


@pytest.fixture
def ids(laoyou, llm):
    llm.facts = {"钓鱼": "用户喜欢钓鱼"}
    say(laoyou, "a", "我喜欢钓鱼", id="m/1")
    laoyou.memory.extract("a")
    return "m/1", laoyou.memory.list("a").items[0].id


def bearer(laoyou, user_id, limited=False):
    rooms, user = laoyou._rooms, laoyou.people.add("某人", user_id)
    with rooms.db.write() as tx:
        return {"Authorization": f"Bearer {rooms.log_in(tx, user, limited=limited).token}"}


def test_a_search_gives_the_callers_ids_and_explains_itself_when_asked(http, ids):
    asked = {"user_id": "a", "query": "钓鱼", "kinds": ["message"]}
    (plain,) = http.post("/api/memory/search", json=asked).json()["results"]
    (explained,) = http.post("/api/memory/search", json=asked | {"explain": True}).json()["results"]
    assert (plain["id"], plain["at"], plain["media_id"]) == (ids[0], "2026-03-04T10:00:00+08:00", None)
    assert plain["explanation"] is None
    assert sum(explained["explanation"].values()) == pytest.approx(explained["score"])


def test_context_with_a_query_is_headed_even_before_any_fact(http, laoyou):
    say(laoyou, "b", "我的保险柜在书房")
    prompt = http.get("/api/memory/context", params={"user_id": "b", "query": "保险柜在哪"}).json()["prompt"]
    assert prompt.startswith("【历史记忆】\n- 2026-03-04 用户说：我的保险柜在书房")


def test_a_person_corrects_pins_and_deletes_their_own(http, laoyou, ids):
    own, route = bearer(laoyou, "a"), f"/api/memory/{ids[1]}"
    changed = http.patch(route, json={"text": "用户喜欢海钓", "pinned": True}, headers=own).json()
    assert (changed["text"], changed["pinned"], changed["sources"]) == ("用户喜欢海钓", True, ["m/1"])
    assert [old["text"] for old in http.get(route, headers=own).json()["history"]] == ["用户喜欢钓鱼"]
    assert http.patch(route, json={}, headers=own).status_code == 422
    assert [http.delete(route, headers=own).status_code for _ in range(2)] == [204, 404]
    assert http.delete("/api/memory/m/1", headers=own).status_code == 204
    assert laoyou.history.fetch("a").items == []


def test_anothers_ids_are_not_found_and_a_name_deletes_no_history(http, laoyou, ids):
    other, by_name = bearer(laoyou, "b"), bearer(laoyou, "a", limited=True)
    for method, route in [
        ("GET", "memory"),
        ("PATCH", "memory"),
        ("DELETE", "memory"),
        ("DELETE", "history"),
    ]:
        for each in ids[route == "memory" :]:
            body = {"text": "x"} if method == "PATCH" else None
            assert http.request(method, f"/api/{route}/{each}", json=body, headers=other).status_code == 404
    assert (
        http.post("/api/memory/search", json={"user_id": "a", "query": "x"}, headers=other).status_code == 403
    )
    assert http.delete("/api/history/m/1", headers=by_name).status_code == 403
    assert http.delete("/api/memory/m/1", headers=by_name).status_code == 404
    assert len(laoyou.history.fetch("a").items) == len(laoyou.memory.list("a").items) == 1
