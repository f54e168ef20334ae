"""A real server, with a model so small that it babbles: this tests the protocol and our guards."""

import json
import os
import socket
import subprocess

import httpx2
import openai
import pytest

from tests.helpers import eventually, lacking
from tests.proxy.conftest import FrontEnd


@pytest.fixture(scope="module")
def llama():
    server, model = os.getenv("LAOYOU_TEST_LLAMA_SERVER"), os.getenv("LAOYOU_TEST_GGUF")
    if not (server and model):
        lacking("LAOYOU_TEST_LLAMA_SERVER and LAOYOU_TEST_GGUF do not name a llama-server and its model")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def is_up():
        try:
            return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx2.TransportError:
            return False

    options = f"--host 127.0.0.1 --port {port} -c 4096 -n 400 --temp 0 --repeat-penalty 1.2 --log-disable"
    with subprocess.Popen([server, "-m", model, *options.split()]) as process:
        try:
            eventually(is_up, 60)
            yield {"llm_url": f"http://127.0.0.1:{port}/v1", "llm_model": "smollm2"}
        finally:
            process.kill()


def test_a_conversation_through_a_real_server(llama, open_store, serve):
    http = serve(open_store(**llama))
    said = "I keep bees. Say OK."
    reply = http.post("/api/chat", json={"user_id": "a", "message": said}).raise_for_status().json()["reply"]
    response = http.post("/api/chat", json={"user_id": "a", "message": "Say OK again.", "stream": True})
    *deltas, last = [json.loads(line[6:]) for line in response.text.splitlines() if line]
    assert "".join(event["delta"] for event in deltas) == last["reply"]
    history = http.get("/api/history/fetch", params={"user_id": "a"}).json()["messages"]
    assert [message["content"] for message in history] == [last["reply"], "Say OK again.", reply, said]

    extracted = http.post("/api/memory/extract", json={"user_id": "a"})
    status = http.get("/api/memory/status", params={"user_id": "a"}).json()
    assert status["tokens"]["prompt"] > 0
    if extracted.is_success:
        assert all("bee" in fact.lower() or "ok" in fact.lower() for fact in extracted.json()["fragments"])
    else:
        assert (extracted.status_code, status["turns_since_refresh"]) == (502, 2)
        assert status["last_error"]


def test_the_proxy_through_a_real_server(llama, open_store, serve):
    store = open_store(llm_provider="llama.cpp", **llama)
    store.memory.add("a", "The user keeps bees")
    front_end = FrontEnd(serve(store), user="a", max_tokens=30)
    assert list(front_end.client.models.list())
    front_end.say("Say OK.", "Say OK again.")
    history = [message.content for message in store.history.fetch("a").items][::-1]
    assert history == [line["content"].strip() for line in front_end.history[1:]]
    with pytest.raises(openai.BadRequestError):
        front_end.say("word " * 9_000)
