import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou import NewMessage
from laoyou.domain.errors import Conflict, NotFound
from laoyou.memory import wishes
from tests.helpers import chatter, eventually, exported, fact_texts, files_holding, say, settle

SAFE = "我的保险柜藏在紫檀屏风后面。"
WISHES = """忘掉这个 | 把刚才说的忘了吧 | 请忘记这件事 | 别记这个 | 这个你不用记了 | 当我没说
删掉这条记忆 | 忘掉刚才那句话吧 | 请忘记我的地址 | 把我住哪儿忘掉 | 忘掉關於保險櫃的事
忘了我喜欢咖啡这件事吧 | Forget that. | Please forget what I just said | Oh wait, forget I said that!
Can you forget my address? | Don't remember this | Forget that I like coffee
forget what I told you about the safe | Delete that from your memory | Scratch that
Forget that, let's talk about tea"""
NO_WISHES = """你把我生日忘了 | 我忘了这件事 | 忘了我的钥匙放哪了 | 别忘了提醒我 | 我想忘掉这个
你忘了我住哪吗 | 忘掉烦恼吧 | 把钥匙忘了 | 我永远不会忘记这件事 | 别记错了 | 删掉这个闹钟 | Forget it.
Don't forget that! | I forget that sometimes | I'll never forget that | Did you forget my name?
Forget about my diet, I'm having cake | Delete my alarm | I don't remember that
How could you forget that? | Don't remember that, sorry"""


def cases(table):
    return [case for line in table.splitlines() for case in line.split(" | ")]


@pytest.fixture
def zhang(meaning, open_store, llm):
    store = open_store(**llm.settings)
    llm.facts = {"紫檀": "用户的保险柜藏在紫檀屏风后面", "钓鱼": "用户喜欢钓鱼", "北京": "用户住在北京"}
    llm.reply = "紫檀屏风后面，真隐蔽。钓鱼也很好。"
    store.chat.reply("a", f"我喜欢钓鱼。{SAFE}")
    llm.reply = "好的。"
    return store


def fact(store, word):
    return next(m for m in store.memory.list("a", kind="fact").items if word in m.text)


def all_that_is_told(store, llm, clock):
    """Every prompt, summary, search result and listed memory from now on."""
    llm.chats.clear()
    llm.extractions.clear()
    told = [store.chat.reply("a", "保险柜在哪儿？"), store.history.summary("a"), store.memory.extract("a")]
    clock.skip(days=2)
    settle(store, "a")
    told += [
        store.chat.greet("a"),
        store.memory.search("a", "保险柜 紫檀屏风", 50),
        store.memory.list("a", past=True),
    ]
    return str([*told, store.memory.context("a", query="我以前把保险柜藏在哪"), llm.chats, llm.extractions])


@pytest.mark.parametrize("text", cases(WISHES))
def test_a_wish_to_forget_is_heard(text):
    assert wishes.find(text)


@pytest.mark.parametrize("text", cases(NO_WISHES))
def test_talk_of_forgetting_is_no_wish(text):
    assert wishes.find(text) is None


@given(
    st.lists(st.sampled_from([*cases(WISHES), *cases(NO_WISHES), "。", ", ", "\n"]), max_size=5).map("".join)
)
def test_a_wish_is_one_of_the_messages_own_sentences(text):
    wish = wishes.find(text)
    assert wish is None or wish.sentence in text


@pytest.mark.parametrize("is_extracted", [True, False])
@pytest.mark.parametrize("how", ["忘掉关于紫檀屏风的事", "请忘记我的保险柜", "delete"])
def test_what_is_forgotten_reaches_nothing_and_the_rest_stays(zhang, llm, clock, how, is_extracted):
    if is_extracted or how == "delete":
        zhang.memory.extract("a")
        zhang.history.summary("a")
    if not is_extracted:
        say(zhang, "a", "再说一遍，保险柜藏在紫檀屏风后面")
    if how == "delete":
        zhang.memory.delete("a", fact(zhang, "保险柜").id)
    else:
        zhang.chat.reply("a", how)
        assert "紫檀" not in llm.last_chat()
        assert "已经删除" in llm.last_chat()
    assert "紫檀" not in all_that_is_told(zhang, llm, clock)
    assert fact_texts(zhang, "a") == ["用户喜欢钓鱼"]
    assert "我喜欢钓鱼。" in [result.text for result in zhang.memory.search("a", "钓鱼")]
    assert SAFE in str(zhang.history.fetch("a").items)


@pytest.mark.parametrize("through", ["chat", "append", "one message", "after asking"])
def test_that_is_what_was_just_said(zhang, llm, clock, through):
    zhang.memory.extract("a")
    secret = "我的网银密码是七四二九。"
    llm.facts["网银"] = "用户的网银密码是七四二九"
    if through == "append":
        say(zhang, "a", secret, "Forget that.")
    elif through == "one message":
        zhang.chat.reply("a", f"{secret}别记这个")
    else:
        zhang.chat.reply("a", secret)
        zhang.memory.extract("a")
        if through == "after asking":
            llm.reply = "你的网银密码是七四二九。"
            zhang.chat.reply("a", "我的密码是多少？")
            llm.reply = "好的。"
        zhang.chat.reply("a", "忘掉这个")
    assert "七四二九" not in all_that_is_told(zhang, llm, clock)
    assert len(fact_texts(zhang, "a")) == 2


def test_a_wish_that_finds_nothing_says_so_and_removes_nothing(meaning, open_store):
    store = open_store()
    store.chat.reply("a", "我住在北京。")
    assert "没有找到" in store.chat.reply("a", "请忘记我的车牌")
    assert store.memory.extract("a") == ["用户说：我住在北京。"]
    assert "已经忘掉" in store.chat.reply("a", "请忘记我的地址")
    assert store.memory.extract("a") == store.memory.search("a", "北京") == []


def test_a_forgotten_thing_can_be_told_anew_and_a_resent_wish_does_not_take_it(zhang):
    say(zhang, "a", "请忘记我的保险柜", id="wish")
    say(zhang, "a", SAFE)
    say(zhang, "a", "请忘记我的保险柜", id="wish")
    assert "用户的保险柜藏在紫檀屏风后面" in zhang.memory.extract("a")


def test_another_fact_of_the_same_sentence_and_a_chance_likeness_stay(zhang, llm):
    llm.facts = {
        "我喜欢咖啡": "用户喜欢咖啡",
        "苏州": "用户住在苏州",
        "女儿": "用户的女儿在杭州开了一家咖啡店",
    }
    say(zhang, "a", "我喜欢咖啡，住在苏州", "我女儿在杭州开了一家咖啡店")
    zhang.memory.extract("a")
    zhang.memory.delete("a", fact(zhang, "用户喜欢咖啡").id)
    assert fact_texts(zhang, "a") == ["用户住在苏州", "用户的女儿在杭州开了一家咖啡店"]
    assert zhang.memory.search("a", "咖啡", 1, kinds=["message"])[0].text == "我女儿在杭州开了一家咖啡店"
    assert "喜欢咖啡" not in str(zhang.memory.list("a").items)


def test_a_correction_keeps_the_id_and_the_old_wording_only_in_its_history(zhang, llm, clock):
    zhang.memory.extract("a")
    old = fact(zhang, "保险柜")
    new = zhang.memory.update("a", old.id, "用户的保险柜在\n阁楼上")
    assert (new.id, new.text, new.origin) == (old.id, "用户的保险柜在 阁楼上", "person")
    _, earlier = zhang.memory.versions("a", old.id)
    assert (earlier.text, earlier.ending) == (old.text, "corrected")
    assert "紫檀" not in all_that_is_told(zhang, llm, clock).replace(old.text, "", 1)
    assert "阁楼" in zhang.memory.search("a", "保险柜在哪", 1, kinds=["fact"])[0].text
    with pytest.raises(Conflict):
        zhang.memory.update("a", earlier.id, pinned=True)
    zhang.memory.delete("a", old.id)
    assert "紫檀" not in str(zhang.memory.list("a", past=True))


def test_a_pin_outlives_proper_extraction_and_passes_to_the_successor(meaning, open_store, llm, clock):
    with open_store() as store:
        say(store, "a", "我住在北京。")
        store.memory.extract("a")
        store.memory.update("a", fact(store, "北京").id, pinned=True)
    llm.facts = {"上海": "用户搬到了上海"}
    store = open_store(**llm.settings)
    settle(store, "a")
    assert fact(store, "北京").pinned
    clock.skip(days=1)
    say(store, "a", "我搬到上海了")
    assert store.memory.extract("a") == ["用户搬到了上海"]
    assert fact(store, "上海").pinned


def test_deleting_a_message_removes_what_rested_on_it_alone(zhang, llm, clock):
    llm.facts["上海"] = "用户搬到了上海"
    say(zhang, "a", "我住在北京")
    zhang.memory.extract("a")
    clock.skip(minutes=1)
    (move,) = say(zhang, "a", "我搬到上海了。还是喜欢钓鱼。")
    assert "用户住在北京" not in zhang.memory.extract("a")
    zhang.history.summary("a")
    zhang.history.delete("a", move)
    assert {"用户喜欢钓鱼", "用户住在北京"} < set(fact_texts(zhang, "a"))
    found = zhang.memory.search("a", "上海", 50)
    assert "上海" not in str([found, zhang.memory.list("a", past=True), zhang.history.fetch("a")])
    assert not any(result.outdated or result.kind == "summary" for result in found)
    with pytest.raises(NotFound):
        zhang.history.delete("a", move)


def test_a_fact_deleted_during_an_extraction_does_not_come_back_in_its_successor(zhang, llm):
    zhang.memory.extract("a")
    llm.facts = {"密码": {"text": "用户藏在紫檀屏风后面的保险柜换了密码", "replaces": ["k1", "k2"]}}
    llm.may_extract.clear()
    say(zhang, "a", "保险柜换了密码", *chatter(9))
    eventually(lambda: len(llm.extractions) == 2)
    zhang.memory.delete("a", fact(zhang, "保险柜").id)
    llm.may_extract.set()
    settle(zhang, "a")
    assert "紫檀" not in str(fact_texts(zhang, "a"))
    assert zhang.memory.status("a").turns_since_refresh == 0


def test_one_message_sent_sixteen_times_gives_its_facts_once(zhang):
    for _ in range(16):
        zhang.history.append("a", [NewMessage("user", f"我喜欢钓鱼。{SAFE}")])
    assert len(zhang.memory.extract("a")) == 2


def test_the_export_has_the_past_and_erasure_leaves_no_word_and_takes_nobody_else(zhang, data):
    say(zhang, "b", "我喜欢钓鱼")
    zhang.memory.extract("a")
    zhang.memory.update("a", fact(zhang, "保险柜").id, "用户的保险柜在阁楼上")
    settle(zhang, "a")
    zhang.memory.search("a", "保险柜")
    kept = exported(zhang, "a").read("memories.jsonl").decode()
    assert "紫檀" in kept and "阁楼" in kept
    zhang.people.erase("a")
    assert (files_holding(data, "紫檀"), files_holding(data, "阁楼"), zhang._rooms.recall.size) == ([], [], 0)
    assert zhang.memory.search("b", "钓鱼")
