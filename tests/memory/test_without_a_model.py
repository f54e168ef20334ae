from datetime import timedelta

import pytest

from laoyou import NewMessage
from tests.helpers import chatter, fact_texts, say, settle

MATTERS = [
    "我喜欢喝咖啡。",
    "闺女下个月从墨尔本回来。",
    "我有哮喘。",
    "芒果一碰嘴就肿。",
    "Our youngest starts school in September.",
    "Peanuts make my throat close up.",
]
DOES_NOT = [
    "在吗？",
    "嗯嗯",
    "把声音关小点",
    "你觉得呢？",
    "Thanks, bye!",
    "Turn it down a bit.",
    "What day is it?",
]


def test_sentences_are_judged_by_what_they_mean(meaning, open_store):
    store = open_store()
    say(store, "a", *DOES_NOT, *MATTERS)
    kept = store.memory.extract("a")
    assert len(kept) == len(MATTERS)
    assert all(said in fact for fact, said in zip(kept, MATTERS, strict=True))


def test_without_the_text_model_too_memory_works_and_says_what_is_missing(open_store):
    store = open_store()
    say(store, "a", "你好", "我喜欢喝咖啡。", "谢谢")
    assert store.memory.extract("a") == ["用户说：我喜欢喝咖啡。"]
    assert "granite" in store.models().problems[0]


def test_a_promise_is_kept_from_the_avatars_side(meaning, open_store):
    store = open_store()
    store.history.append("a", [NewMessage("assistant", "真不错！我下周三提醒你浇花。")])
    assert store.memory.extract("a") == ["我说过：我下周三提醒你浇花。（下周三：2026-03-11）"]


@pytest.mark.parametrize(
    ("name", "said", "question", "words"),
    [
        (
            "老张",
            ["我外孙女上周满月了。", "我周六要去青龙湖钓鱼。"],
            "我要去哪儿钓鱼？",
            ["老张", "3个月", "满月", "钓鱼”，后来怎么样了", "没有连接语言模型"],
        ),
        (
            "Ada",
            ["My grandson was born on Monday.", "I'm going fishing on Saturday."],
            "When do I go fishing?",
            ["Ada", "3 months", "grandson", "Saturday”. How did", "No language model"],
        ),
    ],
)
def test_an_old_friend_is_greeted_and_answered_plainly(
    meaning, open_store, clock, name, said, question, words
):
    store = open_store()
    store.people.add(name, "a")
    for line in said:
        store.chat.reply("a", line)
    clock.skip(days=92)
    settle(store, "a")
    greeting = store.chat.greet("a")
    assert [word for word in words if word not in greeting] == []
    assert said[1][:-1] in store.chat.reply("a", question)
    assert len(store.memory.extract("a")) == 2  # the plain replies added nothing


def test_what_was_sifted_is_extracted_properly_once_a_model_is_connected(open_store, llm):
    with open_store() as store:
        say(store, "a", "我喜欢喝咖啡。")
        store.memory.extract("a")
    llm.facts = {"咖啡": "用户喜欢喝咖啡"}
    store = open_store(**llm.settings)
    settle(store, "a")
    assert fact_texts(store, "a") == ["用户喜欢喝咖啡"]


@pytest.mark.parametrize("how", ["stored before", "imported at once", "imported in parts"])
def test_over_200_turns_wait_for_the_operator(open_store, llm, clock, how):
    llm.facts = {"咖啡": "用户喜欢喝咖啡"}
    lines = [*chatter(204), "我喜欢喝咖啡。"]
    if how == "stored before":
        say(open_store(background=False), "a", *lines)
    store = open_store(**llm.settings)
    if how == "imported at once":
        say(store, "a", *lines)
    elif how == "imported in parts":
        for start in range(0, len(lines), 50):
            say(store, "a", *lines[start : start + 50], at=clock() - timedelta(days=400))
            settle(store, "a")
    assert "用户说：我喜欢喝咖啡。" in store.memory.extract("a")
    assert len(llm.extractions) == (20 if how == "imported in parts" else 0)

    say(store, "a", "今天的话照常读")
    store.memory.extract("a")
    assert llm.material()["messages"] == [{"n": 1, "user": "今天的话照常读"}]

    estimate = store.memory.backlog()
    assert estimate.turns == store.memory.status("a").held_turns == (5 if how == "imported in parts" else 205)
    assert estimate.estimated_tokens > 10 * estimate.turns
    store.memory.accept_backlog(estimate.through)
    settle(store, "a")
    assert (fact_texts(store, "a"), store.memory.backlog().turns) == (["用户喜欢喝咖啡"], 0)
