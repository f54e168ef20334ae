from itertools import pairwise

import pytest

from laoyou.domain.errors import ModelFailed
from laoyou.language.terms import tokens_in
from tests.helpers import say, settle


@pytest.fixture
def zhang(laoyou, llm):
    llm.facts = {
        "钓鱼": {"text": "用户周六要去青龙湖钓鱼", "from": [1], "importance": 3, "open": True},
        "豆豆": "用户的外孙女豆豆满月了",
    }
    laoyou.people.add("老张", "zhang")
    say(laoyou, "zhang", "我周六要去青龙湖钓鱼", "我外孙女豆豆满月了")
    laoyou.memory.extract("zhang")
    return laoyou


def test_a_reply_is_written_with_the_block_and_the_recent_turns(zhang, llm):
    zhang.chat.reply("zhang", "你还记得吗")
    system, *turns = llm.chats[-1]["messages"]
    assert system["content"].endswith(zhang.memory.context("zhang"))
    assert "【历史记忆】\n1. 用户周六要去青龙湖钓鱼" in system["content"]
    assert "豆豆" in turns[0]["content"]
    assert turns[-1]["content"].endswith("你还记得吗")


def test_the_greeting_knows_the_name_the_time_away_and_what_was_left_open(zhang, llm, clock):
    clock.skip(days=92)
    greeting = zhang.chat.greet("zhang")
    assert "老张" in llm.last_chat()
    assert "3个月" in llm.last_chat()
    assert "可以问起的事：\n1. 用户周六要去青龙湖钓鱼" in llm.last_chat()
    assert zhang.history.fetch("zhang").items[0].content == greeting
    assert zhang.memory.status("zhang").turns_since_refresh == 0


def test_roles_alternate_after_one_system_message(zhang, llm, clock):
    clock.skip(days=1)
    zhang.chat.greet("zhang")
    zhang.chat.greet("zhang")
    say(zhang, "zhang", "没有得到回答的一句")
    zhang.chat.reply("zhang", "在吗")
    roles = [message["role"] for message in llm.chats[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "user"]
    assert all(one != other for one, other in pairwise(roles))


@pytest.mark.parametrize(
    ("user_id", "avatar_id"), [("li", "default"), ("zhang", "xiaomei"), ("Zhang", "default")]
)
def test_no_other_person_or_avatar_is_told(zhang, llm, user_id, avatar_id):
    zhang.chat.greet(user_id, avatar_id)
    zhang.chat.reply(user_id, "谁要去钓鱼？谁满月了？", avatar_id)
    zhang.history.summary(user_id, avatar_id)
    assert "青龙湖" not in str(llm.chats)
    assert "豆豆" not in str(llm.chats)


def test_a_long_conversation_does_not_grow_the_prompt(laoyou, llm):
    say(laoyou, "a", *["长话" * 400] * 60)
    laoyou.chat.reply("a", "嗯")
    assert tokens_in(llm.last_chat()) < 2000


def test_a_failed_reply_loses_no_turn_and_a_retry_adds_none(laoyou, llm):
    llm.distort = lambda *_: 503
    with pytest.raises(ModelFailed):
        laoyou.chat.reply("a", "我明天搬家", message_id="m1")
    assert "503" in laoyou.memory.status("a").last_error
    llm.distort = lambda answer, _: answer
    assert [laoyou.chat.reply("a", "我明天搬家", message_id="m1") for _ in range(2)] == [llm.reply] * 2
    assert [message.content for message in laoyou.history.fetch("a").items] == [llm.reply, "我明天搬家"]
    assert (len(llm.chats), laoyou.memory.status("a").last_error) == (2, None)


def test_after_a_clear_nothing_said_before_reaches_a_model(zhang, llm, clock):
    say(zhang, "zhang", "还没整理的青龙湖")
    say(zhang, "zhang", "小美的钓鱼", avatar_id="xiaomei")
    zhang.history.summary("zhang")
    unfinished = zhang.chat.begin("zhang", "再说说青龙湖")
    zhang.memory.clear("zhang", "default")
    zhang.chat.finish(unfinished, "青龙湖真美")
    llm.chats.clear()
    llm.extractions.clear()
    zhang.chat.greet("zhang")
    zhang.chat.reply("zhang", "我说过什么湖？")
    zhang.history.summary("zhang")
    assert zhang.memory.extract("zhang") == []
    assert "青龙湖" not in str(llm.chats + llm.extractions)
    assert "青龙湖" in str(zhang.history.fetch("zhang", "default").items)
    clock.skip(minutes=6)
    settle(zhang, "zhang")
    assert "小美的钓鱼" in str(llm.extractions)
    zhang.memory.clear("zhang", history=True)
    assert zhang.history.fetch("zhang").items == zhang.memory.list("zhang").items == []
