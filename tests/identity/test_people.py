"""PINs, consent, merging and expiry."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from laoyou.domain.errors import Conflict, Invalid, LaoyouError, TooOften, Unauthorized
from laoyou.store import faces
from tests.fakes.portraits import LI, LOOK_ALIKES, ZHANG, frame
from tests.helpers import eventually, exported, fact_texts, files_holding, say, settle

PIN = "280417"


def test_a_name_and_pin_log_in_however_they_are_typed(laoyou, data):
    zhang = laoyou.people.register("老张", PIN)
    login = laoyou.people.log_in(" 老張 ", "２８０ ４１７")
    assert (login.user, laoyou.people.holder(login.token).limited) == (zhang.user, False)
    assert not files_holding(data, PIN)
    laoyou.people.add("张大爷", zhang.user.user_id)
    assert laoyou.people.log_in("张大爷", PIN).user.pk == zhang.user.pk


@pytest.mark.parametrize("pin", ["2804", "111111", "123456", "876543", " "])
def test_a_weak_pin_is_refused_and_nobody_is_made(laoyou, pin):
    with pytest.raises(Invalid):
        laoyou.people.register("老张", pin)
    assert laoyou.people.list().items == []


def test_a_namesake_cannot_share_a_login(laoyou):
    laoyou.people.register("老张", PIN)
    with pytest.raises(Conflict):
        laoyou.people.register("老張", PIN)
    assert len(laoyou.people.list().items) == 1


@pytest.mark.parametrize("name", ["老张", "没有这个人"])
def test_guesses_run_out_even_at_once_and_alike_for_a_name_that_nobody_has(laoyou, clock, name):
    laoyou.people.register("老张", PIN)
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(laoyou.people.log_in, name, f"90000{number}") for number in range(9)]
    assert (
        sorted(type(each.exception()).__name__ for each in tries) == ["TooOften"] * 4 + ["Unauthorized"] * 5
    )
    clock.skip(seconds=5)
    assert laoyou.people.log_in("老张", PIN)


def test_one_device_cannot_try_a_pin_on_everyone(laoyou):
    device = laoyou.devices.add("kiosk")[0]
    for number in range(21):
        with pytest.raises(LaoyouError) as caught:
            laoyou.people.log_in(f"某人{number}", PIN, device)
    assert caught.type is TooOften


def test_once_a_pin_is_set_a_familiar_face_must_give_it(laoyou):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang")
    laoyou.people.set_pin("zhang", PIN)
    ticket = laoyou.faces.login(frame(LOOK_ALIKES["dlib"])).ticket
    with pytest.raises(Unauthorized):
        laoyou.faces.confirm(ticket, "老张")
    assert not laoyou.people.holder(laoyou.faces.confirm(ticket, PIN).token).limited


def test_withdrawing_consent_deletes_the_templates_and_keeps_the_memories(laoyou, data, clock):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang", wording="我同意")
    say(laoyou, "zhang", "我喜欢钓鱼")
    ticket = laoyou.faces.login(frame(LOOK_ALIKES["dlib"])).ticket
    with laoyou._rooms.db.read() as tx:
        ((_, sealed),) = faces.of(tx, 1)
    clock.skip(minutes=1)
    laoyou.faces.withdraw("zhang")
    assert laoyou.faces.login(frame(ZHANG)).status == "stranger"
    assert not files_holding(data, sealed)
    with pytest.raises(Unauthorized):
        laoyou.faces.confirm(ticket, "老张")
    assert laoyou.history.fetch("zhang").items
    (consent,) = json.loads(exported(laoyou, "zhang").read("profile.json"))["consents"]
    assert consent["wording"] == "我同意"
    assert consent["given_at"] < consent["withdrawn_at"]


def test_another_process_sees_a_face_come_and_go(open_store):
    one, other = open_store(), open_store()
    one.faces.register("小李", [frame(LI)], consent=True)
    assert other.faces.login(frame(ZHANG)).status == "stranger"
    for _ in range(2):  # the second time, older templates make room
        one.faces.register("老张", [frame(ZHANG)] * 6, consent=True, user_id="zhang")
        assert other.faces.login(frame(ZHANG)).status == "known"
    assert len(other._rooms.gallery._templates("dlib").matrix) == 11
    one.people.erase("zhang")
    assert [other.faces.login(frame(head)).status for head in (ZHANG, LI)] == ["stranger", "known"]


def test_merging_loses_nothing_of_either_record(laoyou, llm):
    llm.facts = {"钓鱼": "用户喜欢钓鱼", "篆刻": "用户喜欢篆刻", "京剧": "用户喜欢京剧"}
    other = laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="other")
    laoyou.people.set_pin("other", PIN)
    for person, text in (("kept", "我喜欢钓鱼"), ("other", "我喜欢篆刻")):
        say(laoyou, person, text, id="m1")
        laoyou.memory.extract(person)
        laoyou.memory.search(person, text)
    say(laoyou, "other", "我喜欢京剧")
    laoyou.people.merge("kept", "other")
    settle(laoyou, "kept")
    assert sorted(fact_texts(laoyou, "kept")) == sorted(llm.facts.values())
    assert len({message.id for message in laoyou.history.fetch("kept").items}) == 3
    assert "篆刻" in laoyou.memory.search("kept", "篆刻")[0].text
    assert laoyou.faces.login(frame(ZHANG)).login.user == laoyou.people.log_in("老张", PIN).user
    assert [profile.user.user_id for profile in laoyou.people.list().items] == ["kept"]
    assert laoyou.people.holder(other.token) is None


@pytest.mark.parametrize(("days", "left"), [(30, ["came", "spoke"]), (None, ["came", "gone", "spoke"])])
def test_only_those_not_seen_for_the_set_time_expire(open_store, clock, days, left):
    with open_store() as store:
        store.faces.register("老张", [frame(ZHANG)], consent=True, user_id="came")
        for person in ("gone", "spoke"):
            say(store, person, "你好")
        clock.skip(days=20)
        store.faces.login(frame(ZHANG))
        say(store, "spoke", "又来了")
    clock.skip(days=20)
    store = open_store(expire_days=days)
    eventually(lambda: store._worker._house_at > clock())
    eventually(lambda: sorted(profile.user.user_id for profile in store.people.list().items) == left)
