"""What passes through the proxy, and each provider's ways."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import httpx2
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou.llm.overhearing import Overheard
from laoyou.llm.providers import Dialect, known_by
from tests.fakes.llm import send_json
from tests.helpers import eventually
from tests.proxy.conftest import PERSONA, FrontEnd, user

PATH, HELLO = "/v1/chat/completions", {"user": "wang", "messages": [user("你好")], "stream": True}
EVENTS = "".join(
    [
        "\n: keep-alive\n\n",
        *(
            f"data: {json.dumps({'choices': choices, 'novel': 1}, ensure_ascii=False)}\r\n\r\n"
            for choices in (
                [{"delta": {"reasoning_content": "他在问好"}}],
                [{"delta": {"reasoning": "嗯", "content": None}}],
                [{"delta": {"content": "<think>想</think>你"}}, {"index": 1, "delta": {"content": "另一个"}}],
                [{"delta": {"content": "好"}, "finish_reason": "stop"}],
                [],
            )
        ),
        "data: [DONE]\n\n",
    ]
).encode()


def streaming(llm, write):
    def respond(http):
        http.start(200, Content_Type="text/event-stream", Set_Cookie="theirs=1")
        write(http.wfile)

    llm.distort = lambda *_: respond


def test_a_stream_passes_byte_for_byte_and_only_its_answer_is_kept(http, llm, said):
    streaming(llm, lambda out: out.write(EVENTS))
    extras = {"tools": [{"type": "function"}], "enable_thinking": True, "novel": {"a": [1]}}
    response = http.post(PATH, json=HELLO | extras, headers={"X-LiveKit-Worker-Token": "t", "Cookie": "a=b"})
    assert (response.content, "set-cookie" in response.headers) == (EVENTS, False)
    assert said(role="assistant") == ["你好"]
    assert llm.chats[-1].items() >= (extras | {"model": "fake"}).items()
    assert (llm.headers["Authorization"], llm.headers["Cookie"], llm.headers["X-LiveKit-Worker-Token"]) == (
        "Bearer none",
        None,
        None,
    )


@given(st.lists(st.integers(0, len(EVENTS)), max_size=12))
def test_a_stream_is_overheard_wherever_it_is_cut(cuts):
    heard, edges = Overheard(), [0, *sorted(cuts), len(EVENTS)]
    early = b"".join(
        chunk[: heard.stream(chunk)] for chunk in (EVENTS[start:end] for start, end in pairwise(edges))
    )
    assert "你".encode() in early
    assert EVENTS.startswith(early)
    assert b'"stop"}], "novel": 1}\r\n' not in early
    assert (heard.text, heard.is_whole) == ("你好", True)


@pytest.mark.parametrize("status", [400, 401, 429, 503])
def test_an_error_keeps_its_status_and_loses_our_key(open_store, serve, llm, status):
    def refuse(http):
        http.start(status, Content_Type="application/json", Retry_After=7)
        http.wfile.write(b'{"error": {"message": "bad key sk-12345"}}')

    llm.distort = lambda *_: refuse
    http = serve(store := open_store(llm_key="sk-12345", **llm.settings))
    response = http.post(PATH, json=HELLO)
    assert (response.status_code, response.headers["retry-after"]) == (status, "7")
    assert response.json()["error"]["message"] == "bad key ..."
    assert str(status) in store.memory.status("wang").last_error


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_caller_who_hangs_up_cancels_the_request(http, llm, said, has_begun):
    was_cut = threading.Event()

    def dawdle(upstream):
        if has_begun:
            upstream.start(200, Content_Type="text/event-stream")
            upstream.wfile.write('data: {"choices": [{"delta": {"content": "半句"}}]}\n\n'.encode())
        if not upstream.connection.recv(1):
            was_cut.set()

    llm.distort = lambda *_: dawdle
    with pytest.raises(httpx2.ReadTimeout):
        http.post(PATH, json=HELLO, timeout=1)
    assert was_cut.wait(10)
    eventually(lambda: (said(), said(role="assistant")) == (["你好"], ["半句"] * has_begun))


def test_deepseek_s_endless_keep_alives_meet_a_deadline(open_store, serve, llm):
    def wait(out):
        while True:
            out.write(b": keep-alive\n\n")
            time.sleep(0.05)

    streaming(llm, wait)
    with pytest.raises(openai.APIError, match="in time"):
        FrontEnd(serve(open_store(llm_seconds=0.3, **llm.settings))).say("你好")


@pytest.mark.parametrize("part", ["_contexts.bring_to_mind", "_contexts.block", "_write"])
def test_the_person_is_answered_though_their_memory_fails(wang, laoyou, allergic, monkeypatch, part, caplog):
    owner, _, name = part.rpartition(".")
    monkeypatch.setattr(getattr(laoyou.proxy, owner, laoyou.proxy), name, lambda *_: {}["我的秘密"])
    assert wang.ask([PERSONA, user("我的秘密")])
    assert "KeyError" in caplog.text
    assert "秘密" not in caplog.text


def test_a_slow_recall_is_done_without(wang, laoyou, llm, allergic, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr("laoyou.app.proxy.RECALL_SECONDS", 0.1)
    monkeypatch.setattr(laoyou.proxy._contexts, "bring_to_mind", lambda *_: release.wait(30))
    wang.say("推荐一个甜品")
    release.set()
    assert "芒果" in llm.last_chat()


def test_many_streams_at_once_lose_nothing(http, llm, said):
    llm.distort = lambda answer, request: (
        answer if request in llm.extractions else f"答：{request['messages'][-1]['content'][-3:]}"
    )
    lines = [f"第{number:03}" for number in range(60)]
    with ThreadPoolExecutor(60) as pool:
        list(
            pool.map(
                lambda line: http.post(PATH, json=HELLO | {"messages": [user(line)]}).raise_for_status(),
                lines,
            )
        )
    assert sorted(said()) == lines
    assert sorted(said(role="assistant")) == [f"答：{line[1:]}" for line in lines]


@pytest.mark.parametrize(
    "body",
    [
        b"[",
        b"[]",
        b"[" * 100_000,
        b'{"messages": []}',
        b'{"messages": [1]}',
        b'{"messages": [{"role": "user"}], "user": {}}',
    ],
)
def test_a_bad_body_is_named(http, body):
    response = http.post(PATH, content=body)
    assert (response.status_code, response.json()["error"]["code"]) == (422, "invalid")


def test_odd_text_is_passed_on_and_kept_as_far_as_it_can_be(http, llm, said):
    http.post(PATH, content=json.dumps(HELLO | {"messages": [user("a\0b\ud800")]})).raise_for_status()
    assert (llm.last_chat(), said()) == ("a\0b\ud800", ["ab?"])


def test_models_are_the_endpoint_s_or_else_ours(wang, llm, open_store, serve):
    llm.listing = 200, {"data": [{"id": "theirs"}]}
    assert [model.id for model in wang.client.models.list()] == ["theirs"]
    llm.listing = 404, {}
    assert [model.id for model in wang.client.models.list()] == ["fake"]
    assert "LAOYOU_LLM_URL" in serve(open_store()).post(PATH, json=HELLO).json()["error"]["message"]


OFF = {"thinking": {"type": "disabled"}}


@pytest.mark.parametrize(
    ("url", "role", "fields"),
    [
        ("https://api.openai.com/v1", "developer", {"max_completion_tokens": 9}),
        ("https://api.deepseek.com/v1", "system", {"max_tokens": 9} | OFF),
        (
            "https://dashscope.aliyuncs.com/compatible-mode/v1",
            "system",
            {"max_tokens": 9, "enable_thinking": False},
        ),
        ("https://open.bigmodel.cn/api/paas/v4", "system", {"max_tokens": 9} | OFF),
        ("http://localhost:11434/v1", "system", {"max_tokens": 9, "reasoning_effort": "none"}),
        ("http://localhost:8080/v1", "developer", {"max_tokens": 9}),
    ],
)
def test_a_provider_is_known_by_its_address(url, role, fields):
    request = {"messages": [{"role": "developer"}], "max_tokens": 9}
    assert Dialect(known_by(url))(request) == {"messages": [{"role": role}]} | fields


def test_ollama_gets_the_limit_that_it_reads_and_qwen_one_system_message():
    lines = [{"role": "system"}, {"role": "developer"}]
    assert Dialect("ollama")({"messages": lines, "max_completion_tokens": 9})["max_tokens"] == 9
    assert Dialect("qwen")({"messages": lines})["messages"] == [{"role": "system"}, {"role": "user"}]


@pytest.mark.parametrize("provider", ["vllm", "llama.cpp"])
def test_thinking_is_off_unless_someone_has_chosen(open_store, serve, llm, provider):
    front_end = FrontEnd(serve(open_store(llm_provider=provider, **llm.settings)))
    front_end.ask([user("a")])
    front_end.ask([user("a")], reasoning_effort="high")
    open_store(llm_provider=provider, llm_thinking=True, **llm.settings).chat.reply("a", "a")
    assert [chat.get("chat_template_kwargs") for chat in llm.chats] == [
        {"enable_thinking": False},
        None,
        None,
    ]


@pytest.mark.parametrize("way", ["proxy", "library", "stream"])
def test_a_model_that_must_think_is_asked_again(open_store, serve, llm, way):
    refusal = {"error": {"message": "enable_thinking is restricted to True"}}
    llm.distort = lambda answer, request: (
        (lambda http: send_json(http, 400, refusal)) if "enable_thinking" in request else answer
    )
    http = serve(store := open_store(llm_provider="qwen", **llm.settings))
    ask = {
        "proxy": lambda: FrontEnd(http).ask([user("a")]),
        "library": lambda: store.chat.reply("a", "a"),
        "stream": lambda: http.post("/api/chat", json={"user_id": "a", "message": "a"}).json()["reply"],
    }[way]
    assert ([ask(), ask()], len(llm.chats)) == ([llm.reply] * 2, 3)
