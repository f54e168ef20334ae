import asyncio
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou.domain.errors import ModelDown, ModelFailed
from laoyou.llm.answers import Speech
from laoyou.llm.client import OpenAIChat
from laoyou.llm.protocol import Line
from tests.fakes.llm import send_json, send_stream

HELLO = [Line("user", "你好")]


def chat(llm, key=None, seconds=5):
    return OpenAIChat(llm.settings["llm_url"], "fake", key, seconds)


def completed(client):
    return client.complete(HELLO).text


def streamed(client):
    async def collect():
        return "".join([piece async for piece in client.stream(HELLO)])

    return asyncio.run(collect())


both_ways = pytest.mark.parametrize("ask", [completed, streamed])


@both_ways
def test_thinking_aloud_is_not_part_of_the_answer(llm, ask):
    llm.reply = "<think>他在问好。</think>\n\n你好呀"
    assert ask(chat(llm)) == "你好呀"


@both_ways
@pytest.mark.parametrize(
    ("reply", "ending", "cause"),
    [
        ("半句", "length", "cut off"),
        ("", "stop", "no text"),
        ("<think>嗯", "stop", "thinking"),
        ("x", "sensitive", "withheld"),
    ],
)
def test_less_than_a_whole_answer_is_a_failure(llm, ask, reply, ending, cause):
    llm.reply, llm.ending = reply, ending
    with pytest.raises(ModelFailed, match=cause):
        ask(chat(llm))


def test_a_stream_that_breaks_off_is_a_failure(llm):
    llm.distort = lambda *_: lambda http: send_stream(http, ["半"], None)
    with pytest.raises(ModelFailed, match="ended before"):
        streamed(chat(llm))


@both_ways
@pytest.mark.parametrize("status", [401, 404])
def test_an_error_never_repeats_the_key(llm, ask, status):
    llm.distort = lambda *_: lambda http: send_json(http, status, {"error": {"message": "bad sk-12345"}})
    with pytest.raises(ModelDown, match=str(status)) as caught:
        ask(chat(llm, "sk-12345"))
    assert "12345" not in str(caught.value)


def test_the_key_for_openai_is_not_sent_to_another_endpoint(llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    completed(chat(llm))
    assert llm.keys == ["Bearer none"]


@both_ways
def test_endless_keep_alives_meet_a_deadline(llm, ask):
    def stall(http):
        http.start(200, Content_Type="text/event-stream")
        for _ in range(100):
            http.wfile.write(b": keep-alive\n\n")
            time.sleep(0.05)

    llm.distort = lambda *_: stall
    with pytest.raises(ModelDown, match="in time"):
        ask(chat(llm, seconds=0.3))


@both_ways
def test_a_url_that_serves_a_web_page_is_named_as_the_cause(llm, ask):
    def page(http):
        http.start(200, Content_Type="text/html")
        http.wfile.write(b"<html></html>")

    llm.distort = lambda *_: page
    with pytest.raises(ModelFailed, match="LAOYOU_LLM_URL"):
        ask(chat(llm))


def test_json_mode_is_dropped_for_an_endpoint_that_refuses_it(llm):
    def refuse(http):
        send_json(http, 400, {"error": "'response_format.type' must be 'json_schema' or 'text'"})

    llm.distort = lambda answer, request: refuse if "response_format" in request else answer
    client = chat(llm)
    assert [client.complete(HELLO, as_json=True).text for _ in range(2)] == [llm.reply] * 2
    assert len(llm.chats) == 3


@given(
    st.sampled_from(["", "<think>a < b</think>", "\n<think></think>\n"]),
    st.sampled_from(["<3 you", "好的", "<th"]),
    st.data(),
)
def test_a_stream_says_the_same_however_it_is_cut(thought, answer, data):
    text, speech, said = thought + answer, Speech(), ""
    while text:
        length = data.draw(st.integers(1, len(text)))
        said, text = said + speech.feed(text[:length]), text[length:]
    assert said + speech.end() == answer
