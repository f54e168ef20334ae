"""Whose memory a request gets, and whose history it may carry."""

import json

import openai
import pytest

from laoyou.domain.errors import Forbidden
from tests.fakes.llm import send_json
from tests.fakes.portraits import LI, ZHANG, frame
from tests.proxy.conftest import PERSONA, FrontEnd, assistant, user


def test_a_guest_gets_no_memory_and_leaves_none(http, laoyou, llm, allergic):
    FrontEnd(http).say("保险柜的密码是多少")
    assert llm.chats[-1]["messages"] == [PERSONA, user("保险柜的密码是多少")]
    assert [profile.user.user_id for profile in laoyou.people.list().items] == ["wang"]


def test_no_key_is_refused(http):
    with pytest.raises(openai.AuthenticationError):
        FrontEnd(http, "wrong").say("你好")


def test_a_token_or_a_device_cannot_claim_to_be_another(http, laoyou, llm, allergic, said):
    login = laoyou.people.register("小李", "280417")
    for key in (login.token, laoyou.devices.add("lobby")[1]):
        FrontEnd(http, key, user="wang", extra_headers={"X-OpenWebUI-User-Id": "wang"}).say("推荐一个甜品")
        assert "芒果" not in llm.last_chat()
        with pytest.raises(openai.PermissionDeniedError):
            FrontEnd(http, key, extra_headers={"X-Laoyou-User": "wang"}).say("你好")
    assert (said(login.user.user_id), said()[1:]) == (["推荐一个甜品"], [])


def test_another_avatar_is_told_nothing(http, llm, allergic):
    FrontEnd(http, user="wang", extra_headers={"X-Laoyou-Avatar": "nurse"}).say("保险柜的密码是多少")
    assert "7319" not in llm.last_chat()
    assert "芒果" not in llm.last_chat()


@pytest.fixture
def box(http, laoyou, allergic):
    return FrontEnd(http, laoyou.devices.add("speaker box", owner_id="wang")[1])


def test_a_device_with_no_camera_speaks_for_its_owner(box, laoyou, llm, said):
    box.history += [user("示例问题"), assistant("示例回答")]
    box.say("你好", "推荐一个甜品")
    assert "芒果" in llm.last_chat()
    assert "示例回答" in llm.last_chat()
    assert said()[1:] == ["你好", "推荐一个甜品"]
    with pytest.raises(Forbidden, match="no camera"):
        laoyou.faces.camera(laoyou.devices.list()[0])


def test_another_voice_at_the_owner_s_device_is_a_guest(box, llm, said):
    box.say(
        json.dumps({"speaker": "老王", "content": "我借了三万块"}),
        json.dumps({"speaker": "小明", "content": "你好"}),
        "爸爸说了什么",
    )
    assert not any(word in llm.last_chat() for word in ("芒果", "三万", json.dumps("三万")[1:-1]))
    assert said()[1:] == ["我借了三万块"]


def test_an_erased_owner_is_not_brought_back(box, laoyou):
    box.say("你好")
    laoyou.people.erase("wang")
    box.say("还在吗")
    assert not laoyou.people.list().items


class Kiosk(FrontEnd):
    def __init__(self, http, laoyou):
        self.device, self.key = laoyou.devices.add("kiosk", liveness="off")
        super().__init__(http, self.key)
        self._camera = laoyou.faces.camera(self.device)

    def seat(self, login):
        """As the camera does once it knows them. None is a stranger."""
        seat = self._camera._seat
        seat.visit += 1
        self._camera._rooms.presence.seat(seat, login)


@pytest.fixture
def kiosk(http, laoyou):
    return Kiosk(http, laoyou)


@pytest.fixture
def people(laoyou):
    return [laoyou.people.register(name, "280417") for name in ("甲", "乙")]


def test_the_camera_decides_who_is_talking(http, laoyou, llm, said):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang")
    laoyou.memory.add("zhang", "用户喜欢钓鱼")
    device, key = laoyou.devices.add("kiosk", liveness="off")
    camera, front_end = laoyou.faces.camera(device), FrontEnd(http, key)
    camera.see(frame(ZHANG))
    front_end.say("我借了三万块")
    assert "钓鱼" in llm.last_chat()
    for _ in range(3):
        camera.see(frame(LI))
    front_end.say("你好")
    assert (llm.chats[-1]["messages"], said("zhang")) == ([PERSONA, user("你好")], ["我借了三万块"])


@pytest.mark.parametrize("order", [(0, 1), (0, None), (None, 1), (None, None)])
def test_the_history_of_the_one_before_is_neither_shown_nor_stored(kiosk, people, llm, said, order):
    first, second = (None if place is None else people[place] for place in order)
    kiosk.seat(first)
    kiosk.say("好的", "我借了三万块")
    theirs = len(kiosk.history)
    kiosk.seat(second)
    kiosk.say("好的", "我姓陈", "我姓什么")
    assert llm.chats[-1]["messages"][1:] == kiosk.history[theirs:-1]
    assert not any("三万" in str(chat) for chat in llm.chats[2:])
    assert not second or said(second.user.user_id) == ["好的", "我姓陈", "我姓什么"]


def test_a_reply_that_only_begins_alike_is_not_theirs(kiosk, people, llm):
    replies = iter(["你好，有什么可以帮你的吗？糖尿病好些了？", "你好，有什么可以帮你的吗？", "嗯。"])
    llm.distort = lambda *_: next(replies)
    for login in people:
        kiosk.seat(login)
        kiosk.say("你好")
    kiosk.say("没事")
    assert "糖尿病" not in llm.last_chat()


def test_a_tool_s_result_for_the_one_before_is_dropped(kiosk, people, llm, said):
    kiosk.seat(people[0])
    calling = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function"}]}
    working = llm.distort
    llm.distort = lambda *_: lambda http: send_json(http, 200, {"choices": [{"message": calling}]})
    kiosk.client.chat.completions.create(model="fake", messages=[user("查一下我的余额")])
    llm.distort = working
    kiosk.seat(people[1])
    kiosk.history += [user("查一下我的余额"), calling, {"role": "tool", "content": "余额 52000"}]
    kiosk.history.append(assistant(kiosk.ask(kiosk.history)))
    kiosk.say("你好")
    assert "余额" not in str(llm.chats[1:])
    assert said(people[1].user.user_id) == ["你好"]


def test_a_restart_does_not_hand_the_history_on(kiosk, people, laoyou, llm, open_store, serve):
    kiosk.seat(people[0])
    kiosk.say("我借了三万块")
    FrontEnd(serve(open_store(**llm.settings)), kiosk.key).ask([*kiosk.history, user("你好")])
    assert "三万" not in llm.last_chat()


def test_a_reply_stops_when_the_person_leaves(kiosk, people, llm):
    kiosk.seat(people[0])
    llm.distort = lambda *_: kiosk.seat(None) or "你借了三万块"
    with pytest.raises(openai.APIError, match="has left"):
        kiosk.say("我借了多少")
