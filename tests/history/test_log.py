from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from laoyou import LaoyouError, NewMessage
from tests.helpers import say

PEOPLE = count()
times = st.builds(
    lambda minutes, zone: (
        datetime.fromisoformat("1969-12-31T23:55Z") + timedelta(minutes=minutes)
    ).astimezone(zone),
    st.integers(0, 10),
    st.sampled_from([timezone(timedelta(hours=hours)) for hours in (-5, 0, 5.5, 8)]),
)


@pytest.fixture
def store(open_store):
    return open_store(background=False)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(times, min_size=1, max_size=25), st.integers(1, 8))
def test_pages_give_every_message_once_by_time_then_arrival(store, ats, limit):
    user_id = f"person {next(PEOPLE)}"
    ids = store.history.append(user_id, [NewMessage("user", "x", at=at) for at in ats])
    pages = [store.history.fetch(user_id, limit=limit)]
    while pages[-1].next_cursor:
        pages.append(store.history.fetch(user_id, limit=limit, cursor=pages[-1].next_cursor))
    expected = sorted(zip(ids, ats, strict=True), key=lambda pair: pair[1])[::-1]
    assert [(m.id, m.at.isoformat()) for page in pages for m in page.items] == [
        (id_, at.isoformat()) for id_, at in expected
    ]
    assert all(page.items for page in pages)


def test_a_message_sent_by_sixteen_writers_is_one_turn(store):
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda _: say(store, "a", "我喜欢茶", id="m1"), range(16))) == [["m1"]] * 16
    say(store, "b", "别人的 m1", id="m1")
    assert [len(store.history.fetch(user_id).items) for user_id in "ab"] == [1, 1]
    assert store.memory.status("a").turns_since_refresh == 1


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (NewMessage("robot", "x"), "messages.1.role"),
        (NewMessage("user", "x" * 100_001), "messages.1.content has 100,001"),
        (NewMessage("user", "a\0b"), "NUL"),
        (NewMessage("user", "\ud83d"), "surrogate"),
        (NewMessage("user", "x", id=""), "messages.1.id is empty"),
        (NewMessage("user", "x", at=datetime.fromisoformat("0001-01-01T00:00+08:00")), "messages.1.at"),
    ],
)
def test_one_bad_message_is_named_and_none_is_stored(store, bad, cause):
    with pytest.raises(LaoyouError, match=cause):
        store.history.append("a", [NewMessage("user", "good"), bad])
    assert store.history.fetch("a").items == []


def test_half_an_hour_of_silence_starts_another_conversation(store, clock):
    for minutes in (0, 20, 20, 31):
        clock.skip(minutes=minutes)
        say(store, "a", "x")
    last, *earlier = [message.conversation_id for message in store.history.fetch("a").items]
    assert len(set(earlier)) == 1
    assert last not in earlier


def test_a_summary_is_of_one_conversation_and_is_written_once(laoyou, llm, clock):
    say(laoyou, "a", "我上周去了苏州", conversation_id="old")
    clock.skip(days=1)
    say(laoyou, "a", "我明天去钓鱼")
    say(laoyou, "a", "只告诉小美", avatar_id="xiaomei")
    llm.reply = "用户明天去钓鱼。"
    assert laoyou.history.summary("a") == laoyou.history.summary("a") == llm.reply
    assert len(llm.chats) == 1
    assert [word in llm.last_chat() for word in ("钓鱼", "苏州", "小美")] == [True, False, False]
    laoyou.history.summary("a", conversation_id="old")
    assert "苏州" in llm.last_chat()


def test_a_long_conversation_is_summarised_whole(laoyou, llm):
    say(laoyou, "a", "开头" + "话" * 1500, "中间" + "话" * 1500, "结尾" + "话" * 1500)
    laoyou.history.summary("a")
    assert [word in str(chat) for word, chat in zip(("开头", "中间", "结尾"), llm.chats, strict=True)] == [
        True
    ] * 3
    assert llm.reply in llm.last_chat()


def test_with_no_model_a_summary_is_the_sentences_that_matter(meaning, store):
    say(store, "a", "你好", "我下周要去青岛看海。", "谢谢")
    assert store.history.summary("a") == "用户说：我下周要去青岛看海。（下周：2026-03-09 ~ 2026-03-15）"
    assert store.history.summary("nobody") == ""
