"""A request is not a turn. The tests that name a front end send what it sends."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou.history import resending
from laoyou.history.requests import asking
from tests.fakes.clock import FakeClock
from tests.fakes.llm import send_json
from tests.helpers import dialogue, eventually, exported, fact_texts, files_holding
from tests.proxy.conftest import PERSONA, FrontEnd, assistant, user

FRAME = {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64,Q0FNRVJBRlJBTUU="}}


def test_memory_joins_the_system_message_and_the_last_user_message(wang, llm, allergic, said):
    wang.say("你好", "保险柜的密码是多少？")
    first, second = (chat["messages"] for chat in llm.chats)
    assert first[0] == second[0]  # so a provider's prefix cache holds
    assert re.fullmatch(rf"{PERSONA['content']}\n\n.*老王.*芒果过敏.*", second[0]["content"], re.DOTALL)
    assert second[1:-1] == wang.history[1:3]
    assert re.fullmatch(r"【相关记忆】.*7319.*保险柜的密码是多少？", second[-1]["content"], re.DOTALL)
    assert said()[1:] == ["你好", "保险柜的密码是多少？"]
    assert "user" not in llm.chats[-1]


def test_livetalking_sends_no_history_and_repeats_are_real(wang, llm, said):
    for line in ("我养了一只鹦鹉", "好的", "好的"):
        wang.ask([PERSONA, user(line)], model="qwen-plus")
    assert said() == ["我养了一只鹦鹉", "好的", "好的"]
    assert "鹦鹉" in llm.last_chat()
    assert llm.chats[-1]["model"] == "qwen-plus"


def test_openavatarchat_strips_a_sliding_window_and_attaches_a_frame(wang, llm, said, data):
    lines, window = [f"第{number}件事，很重要！" for number in range(7)], []
    for line in lines:
        reply = wang.ask([PERSONA, *window[-5:], user([{"type": "text", "text": line}, FRAME])])
        window += [user(re.sub(r"\W", "", line)), assistant(re.sub(r"\W", "", reply))]
    assert (said(), len(said(role="assistant"))) == (lines, 7)
    assert FRAME in llm.chats[-1]["messages"][-1]["content"]
    assert not files_holding(data, "Q0FNRVJBRlJBTUU")


def test_open_llm_vtuber_has_the_avatar_speak_first(wang, llm, allergic, said):
    reply = wang.ask([PERSONA, user("Please say something that would be engaging and appropriate.")])
    assert (said()[1:], said(role="assistant")) == ([], [reply])
    assert "芒果" in llm.last_chat()


def test_pipecat_may_end_on_a_developer_message(wang, llm, said):
    wang.say("你好")
    wang.ask(
        [
            {"role": "developer", "content": "Be brief."},
            *wang.history[1:],
            {"role": "developer", "content": "Say goodbye."},
        ]
    )
    assert (said(), len(said(role="assistant"))) == (["你好"], 2)
    assert [message["role"] for message in llm.chats[-1]["messages"]] == [
        "developer",
        "user",
        "assistant",
        "developer",
    ]


def test_xiaozhi_sends_examples_and_wraps_the_speaker(wang, said):
    wang.history += [user("示例问题"), assistant("示例回答")]
    wang.say(json.dumps({"speaker": "老王", "content": "我明天去钓鱼"}), "几点出发好")
    assert said() == ["我明天去钓鱼", "几点出发好"]


def test_fay_plans_before_it_answers(wang, llm, said):
    planner = {"role": "system", "content": "你是一个闲聊判断器。"}
    answers = iter(['{"action": "finish", "message": "早上好！"}', '{"action": "tool"}', "{}", "今天晴。"])
    llm.distort = lambda *_: next(answers)
    wang.ask([planner, user("早")])
    history = [user("早"), assistant("早上好！"), user("天气怎么样")]
    wang.ask([planner, *history])
    wang.ask(
        [{"role": "system", "content": "你负责规划下一步行动，请严格输出合法 JSON。"}, user("对话及工具记录")]
    )
    wang.ask([PERSONA, *history])
    assert (said(), said(role="assistant")) == (["早", "天气怎么样"], ["早上好！", "今天晴。"])
    assert wang.client.embeddings.create(model="e", input="abc", encoding_format="float").data[
        0
    ].embedding == [0.5, 3]


def test_livekit_tries_a_turn_three_times(wang, laoyou, said):
    wang.say("你好")
    replies = [wang.ask([*wang.history, user(line)]) for line in ("我想", "我想去", "我想去苏州")]
    assert (said(), said(role="assistant")[1:]) == (["你好", "我想去苏州"], replies[2:])
    assert laoyou.memory.status("wang").turns_since_refresh == 2
    assert "我想" not in [result.text for result in laoyou.memory.search("wang", "我想")]
    kept = map(json.loads, exported(laoyou, "wang").read("messages.jsonl").splitlines())
    assert sum(message["replaced"] for message in kept) == 4


def test_a_regenerated_turn_counts_once_and_takes_its_facts_along(wang, laoyou, llm, said):
    llm.facts = {"北京": "用户住在北京"}
    wang.say("你好")
    wang.ask([*wang.history, user("我住在北京")])
    assert laoyou.memory.extract("wang")
    wang.ask([*wang.history, user("我喜欢南京")])
    assert (said(), fact_texts(laoyou, "wang")) == (["你好", "我喜欢南京"], [])


def test_a_turn_that_failed_is_kept_and_its_retry_counts_once(wang, llm, said):
    working, llm.distort = llm.distort, lambda *_: 503
    with pytest.raises(Exception, match="503"):
        wang.say("我下周体检")
    assert said() == ["我下周体检"]
    llm.distort = working
    wang.say("我下周体检")
    assert (said(), len(said(role="assistant"))) == (["我下周体检"], 1)


def test_a_turn_from_elsewhere_is_never_replaced(wang, laoyou, said):
    wang.say("你好")
    laoyou.chat.reply("wang", "我在网页上说的话")
    wang.say("再见")
    assert said() == ["你好", "我在网页上说的话", "再见"]


def test_tool_rounds_are_one_turn(wang, llm, said):
    call = {"id": "1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
    calling = {"role": "assistant", "content": "我查一下。", "tool_calls": [call]}
    working = llm.distort
    llm.distort = lambda *_: (
        lambda http: send_json(http, 200, {"choices": [{"message": calling, "finish_reason": "tool_calls"}]})
    )
    asked = [PERSONA, user("天气怎么样")]
    answer = wang.client.chat.completions.create(model="fake", messages=asked, user="wang")
    assert answer.choices[0].message.tool_calls[0].function.name == "weather"
    llm.distort = working
    reply = wang.ask([*asked, calling, {"role": "tool", "tool_call_id": "1", "content": "晴"}])
    assert (said(), said(role="assistant"), said(role="tool")) == (["天气怎么样"], [reply], [])


@pytest.mark.parametrize(
    ("text", "headers"),
    [
        ("ping", {}),
        ("### Task:\nGenerate a concise title", {}),
        ("You are asked to generate a concise chat title by", {}),
        ("Any title, please", {"X-OpenWebUI-Task": "title_generation"}),
        ("Anything", {"X-Laoyou-Memory": "off"}),
    ],
)
def test_pings_and_titles_of_dify_and_open_webui_are_no_conversation(
    wang, llm, allergic, said, text, headers
):
    wang.ask([user(text)], extra_headers=headers)
    assert (llm.chats[-1]["messages"], said()[1:], said(role="assistant")) == ([user(text)], [], [])


def test_a_request_may_only_read(wang, llm, allergic, said):
    wang.ask([user("推荐一个甜品")], extra_headers={"X-Laoyou-Memory": "read"})
    assert ("芒果" in llm.last_chat(), said()[1:]) == (True, [])


def test_open_webui_names_the_person_in_a_header(http, said):
    FrontEnd(http, extra_headers={"X-OpenWebUI-User-Id": "u-7", "X-OpenWebUI-Task": ""}).say("你好")
    assert said("u-7") == ["你好"]


def test_what_is_forgotten_is_taken_out_of_the_history_that_comes_again(wang, llm):
    llm.distort = lambda *_: "记住了，尾号是8842。" if len(llm.chats) == 2 else "嗯。"
    wang.say("我喜欢钓鱼", "我的银行卡尾号是8842", "忘掉这个", "还有呢")
    assert not any("8842" in str(chat) for chat in llm.chats[2:])
    assert "钓鱼" in llm.last_chat()


def test_ten_turns_bring_an_extraction_by_the_cheaper_model(open_store, serve, llm):
    FrontEnd(serve(open_store(extract_model="cheap", **llm.settings)), user="a").say(*"一二三四五六七八九十")
    assert eventually(lambda: llm.extractions)[0]["model"] == "cheap"


@given(
    st.lists(st.sampled_from(["好的", "嗯", "再说一遍"]), min_size=2, max_size=8),
    st.integers(1, 16),
    st.booleans(),
)
def test_a_history_that_skips_nothing_replaces_nothing(lines, window, is_always_the_same):
    log = [
        each
        for n, line in enumerate(lines)
        for each in (line, f"AI: 回答{'' if is_always_the_same else chr(0x4E00 + n) * 4}。")
    ]
    sent = [assistant(each[4:-1]) if each.startswith("AI: ") else user(each) for each in log]
    tail, now = dialogue(*log), FakeClock().now
    assert not resending.Comparison(asking([*sent[-window:], user("新的")]), tail, now).replaced()
    if not is_always_the_same:
        assert (
            resending.Comparison(asking([*sent[:-2][-window:], user("新的")]), tail, now).replaced()
            == tail[-2:]
        )
