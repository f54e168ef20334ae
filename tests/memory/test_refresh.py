import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou import NewMessage
from laoyou.domain.errors import ModelFailed
from laoyou.domain.messages import Stage
from laoyou.language.terms import tokens_in
from laoyou.memory.batches import in_batches, whole_rounds
from laoyou.store.progress import Unread
from tests.helpers import chatter, eventually, fact_texts, files_holding, say, settle

ALLERGY = "我对青霉素过敏"
FAILURES = {
    "429": lambda *_: 429,
    "500": lambda *_: 500,
    "cut off": lambda answer, _: answer[:18],
    "wrong key": lambda answer, _: answer.replace("fragments", "notes"),
    "wrong items": lambda *_: '{"fragments": [{"fact": 1}]}',
    "prose": lambda *_: "好的，我来整理一下。",
}
waiting = st.lists(
    st.tuples(st.booleans(), st.sampled_from([Stage.NEW, Stage.SIFTED]), st.integers(0, 4))
).map(
    lambda rows: [
        Unread(pk, is_turn, False, stage, False, failures)
        for pk, (is_turn, stage, failures) in enumerate(rows)
    ]
)


@pytest.fixture(autouse=True)
def _script(llm):
    llm.facts = {ALLERGY: "用户对青霉素过敏", "钓鱼": "用户喜欢钓鱼"}


@given(waiting, st.integers(1, 12))
def test_batches_hold_every_message_once_and_no_more_turns_than_asked(messages, turns):
    batches = list(in_batches(messages, turns))
    assert sorted(pk for batch in batches for pk in batch) == list(range(len(messages)))
    assert all(len(batch) > 0 and sum(messages[pk].is_turn for pk in batch) <= turns for batch in batches)


@given(waiting, st.integers(1, 5))
def test_a_round_leaves_the_turns_past_its_last_multiple(messages, every):
    def fresh(some):
        return [m for m in some if m.is_turn and m.stage == Stage.NEW and not m.failures]

    assert fresh(whole_rounds(messages, every)) == fresh(messages)[: len(fresh(messages)) // every * every]


def test_turns_are_only_counted_until_the_tenth_and_each_is_read_once(laoyou, llm):
    for line in [ALLERGY, *chatter(8)]:
        laoyou.chat.reply("a", line)
    settle(laoyou, "a")
    assert (laoyou.memory.status("a").turns_since_refresh, llm.extractions) == (9, [])
    laoyou.chat.reply("a", "第十句")
    settle(laoyou, "a")
    assert len(llm.material()["messages"]) == 20  # with the tenth reply
    say(laoyou, "a", "我喜欢钓鱼", *chatter(12, start=100))
    settle(laoyou, "a")
    assert [line["user"] for line in llm.material()["messages"]] == ["我喜欢钓鱼", *chatter(9, start=100)]
    status = laoyou.memory.status("a")
    assert (status.turns_since_refresh, status.fragment_count, status.tokens.prompt) == (3, 2, 200)
    assert status.cached and status.last_updated


def test_silence_reads_the_last_turns_and_talk_puts_it_off(laoyou, llm, clock):
    say(laoyou, "a", ALLERGY)
    clock.skip(seconds=299)
    say(laoyou, "a", "我喜欢钓鱼")
    clock.skip(seconds=299)
    settle(laoyou, "a")
    assert llm.extractions == []
    clock.skip(seconds=1)
    settle(laoyou, "a")
    assert (len(llm.extractions), len(fact_texts(laoyou, "a"))) == (1, 2)


def test_chat_does_not_wait_for_an_extraction_nor_does_another_person(laoyou, llm):
    llm.may_extract.clear()
    say(laoyou, "a", *chatter(10))
    eventually(lambda: llm.extractions)
    assert laoyou.chat.reply("a", "还在吗")
    say(laoyou, "b", *chatter(10))
    eventually(lambda: len(llm.extractions) == 2)


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_is_shown_and_the_work_is_retried(laoyou, llm, clock, failure):
    llm.distort = FAILURES[failure]
    say(laoyou, "a", ALLERGY)
    with pytest.raises(ModelFailed):
        laoyou.memory.extract("a")
    eventually(lambda: laoyou.memory.status("a").pending_jobs == 1)
    status = laoyou.memory.status("a")
    assert (status.turns_since_refresh, status.last_updated) == (1, None)
    assert status.last_error
    llm.distort = lambda answer, _: answer
    clock.skip(seconds=5)
    settle(laoyou, "a")
    assert (fact_texts(laoyou, "a"), laoyou.memory.status("a").last_error) == (["用户对青霉素过敏"], None)


@pytest.mark.parametrize(
    "wrapping", ["好的：\n```json\n%s\n```", '<think>先写 {"fragments": []}</think>%s', '{"result": %s}']
)
def test_json_is_found_in_its_wrapping(laoyou, llm, wrapping):
    llm.distort = lambda answer, _: wrapping % answer
    say(laoyou, "a", ALLERGY)
    assert laoyou.memory.extract("a") == ["用户对青霉素过敏"]


def test_invented_facts_do_not_pass_for_success(laoyou, llm):
    llm.facts = {ALLERGY: "The user owns a yacht"}
    say(laoyou, "a", ALLERGY)
    assert laoyou.memory.extract("a") == [f"用户说：{ALLERGY}"]
    assert "nobody said" in laoyou.memory.status("a").last_error
    llm.facts = {ALLERGY: "用户对青霉素过敏"}
    assert laoyou.memory.extract("a") == ["用户对青霉素过敏"]
    assert laoyou.memory.status("a").last_error is None


def test_a_turn_that_the_model_always_refuses_holds_up_no_other(laoyou, llm):
    llm.distort = lambda answer, request: 400 if "禁词" in str(request) else answer
    say(laoyou, "a", "我家的猫叫禁词。", ALLERGY)
    for _ in range(4):
        with pytest.raises(ModelFailed):
            laoyou.memory.extract("a")
    say(laoyou, "a", "我喜欢钓鱼", *chatter(9))
    eventually(lambda: "用户喜欢钓鱼" in fact_texts(laoyou, "a"))
    assert {"用户对青霉素过敏", "用户说：我家的猫叫禁词。"} < set(fact_texts(laoyou, "a"))
    assert laoyou.memory.status("a").last_error


def test_a_fact_said_twice_is_one_fact_with_two_sources(laoyou):
    ids = []
    for _ in range(2):
        ids += say(laoyou, "a", ALLERGY)
        laoyou.memory.extract("a")
    (fact,) = laoyou.memory.list("a", kind="fact").items
    assert [source.message_id for source in fact.sources] == ids


def test_the_end_of_a_very_long_message_is_read_in_requests_that_fit_a_small_model(laoyou, llm):
    say(laoyou, "a", "今天说点闲话。" * 2000 + ALLERGY)
    assert laoyou.memory.extract("a") == ["用户对青霉素过敏"]
    assert max(tokens_in(str(request["messages"])) for request in llm.extractions) < 3000


def test_an_answer_is_read_with_the_question_from_the_round_before(laoyou, llm):
    llm.facts = {"豆豆": "用户的外孙女叫豆豆"}
    laoyou.history.append("a", [NewMessage("user", "嗯"), NewMessage("assistant", "你外孙女叫什么？")])
    laoyou.memory.extract("a")
    say(laoyou, "a", "豆豆")
    assert laoyou.memory.extract("a") == ["用户的外孙女叫豆豆"]
    assert llm.material()["context"] == "你外孙女叫什么？"


@pytest.mark.parametrize(("said", "word"), [(ALLERGY, "中文"), ("I keep bees", "language the user spoke")])
def test_the_model_is_asked_in_the_users_language(laoyou, llm, said, word):
    say(laoyou, "a", said)
    laoyou.memory.extract("a")
    assert word in llm.extractions[0]["messages"][0]["content"]


@pytest.mark.parametrize("how", ["clear", "erase"])
def test_what_is_removed_during_an_extraction_does_not_come_back(laoyou, llm, data, how):
    llm.may_extract.clear()
    say(laoyou, "a", ALLERGY, *chatter(9))
    eventually(lambda: llm.extractions)
    laoyou.memory.clear("a") if how == "clear" else laoyou.people.erase("a")
    say(laoyou, "a", "我喜欢钓鱼")
    llm.may_extract.set()
    assert laoyou.memory.extract("a") == ["用户喜欢钓鱼"]
    eventually(lambda: not laoyou._worker._running)
    assert fact_texts(laoyou, "a") == ["用户喜欢钓鱼"]
    assert how == "clear" or not files_holding(data, "青霉素")
