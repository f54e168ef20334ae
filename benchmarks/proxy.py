"""What the proxy adds before the first token, whether a crowd loses anything, and how long an import takes.

    python -m benchmarks.proxy FOLDER [latency] [crowd] [moving]

FOLDER holds the recall sets. The model is scripted, on loopback. The bare relay is FastAPI and httpx2 with
nothing else.
"""

import http.client
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import Process
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import uvicorn
from fastapi import BackgroundTasks, FastAPI, Request
from fastapi.responses import StreamingResponse

from benchmarks.common import cases
from benchmarks.search import fill, remembering, repeated
from laoyou import Laoyou
from tests.fakes.llm import FakeModel
from tests.helpers import client, serving

ENTRIES, TURNS, STREAMS, MESSAGES = 10_000, 40, 200, 100_000
PAUSE = 0.8
"""Between turns. A person takes longer."""


def relay(listener, url):
    app, upstream = FastAPI(), httpx2.AsyncClient(trust_env=False)

    @app.post("/v1/chat/completions")
    async def chat(request: Request, later: BackgroundTasks):
        sent = upstream.build_request("POST", f"{url}/chat/completions", content=await request.body())
        response = await upstream.send(sent, stream=True)
        later.add_task(response.aclose)
        return StreamingResponse(response.aiter_raw(), media_type="text/event-stream")

    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


@contextmanager
def bare(url):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (process := Process(target=relay, args=[listener, url], daemon=True)).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        process.kill()


def ask(origin, key, person, messages):
    """The milliseconds to the first token, and the reply."""
    connection = http.client.HTTPConnection(urlsplit(origin).netloc, timeout=120)
    body, start = json.dumps({"user": person, "messages": messages, "stream": True}), time.perf_counter()
    connection.request("POST", "/v1/chat/completions", body.encode(), {"Authorization": f"Bearer {key}"})
    first, pieces = None, []
    for line in connection.getresponse():
        if b'"content"' in line:
            first = first or time.perf_counter()
            pieces.append(json.loads(line[5:])["choices"][0]["delta"]["content"])
    return 1000 * (first - start), "".join(pieces)


def latency(people, data, llm):
    with Laoyou(data, background=False) as laoyou:
        with remembering(laoyou._rooms.text_model.get())():
            fill(laoyou, "a", repeated(people, ENTRIES))
        with laoyou._rooms.db.write() as tx:  # or the server would be sifting these messages meanwhile
            tx.exec_driver_sql("UPDATE chat_logs SET stage = 2, held = 0")
            tx.exec_driver_sql("DELETE FROM jobs")
    asked = {group: [each["query"] for each in case["questions"]] for group, _, case in people}
    with serving(data, **llm.settings) as (_, origin, key), bare(llm.settings["llm_url"]) as plain:
        for _ in range(6):
            ask(origin, key, "a", [{"role": "user", "content": "warming up"}]), time.sleep(1)
        for name, lines in (("English", asked["locomo"]), ("Chinese", asked["lifebench"])):
            history, times = [{"role": "system", "content": "Be brief."}], []
            for line in lines[:TURNS]:
                history.append({"role": "user", "content": line})
                each = [ask(where, key, "a", history) for where in (llm.origin, plain, origin)]
                history.append({"role": "assistant", "content": each[-1][1]})
                times.append([milliseconds for milliseconds, _ in each])
                time.sleep(PAUSE)
            with client(origin, key) as api:
                assert (
                    api.get("/api/history/fetch?user_id=a&limit=2").json()["messages"][1]["content"] == line
                )
            direct, relayed, ours = map(statistics.median, zip(*times, strict=True))
            print(
                f"{name}: direct {direct:.1f} ms, a bare relay {relayed:.1f}, laoyou {ours:.1f}", flush=True
            )


def crowd(_, data, llm):
    with (
        serving(data, **llm.settings) as (_, origin, key),
        client(origin, key) as api,
        ThreadPoolExecutor(STREAMS) as pool,
    ):

        def talk(number):
            return ask(origin, key, f"p{number % 20}", [{"role": "user", "content": f"第{number}件事"}])

        talk(-1), time.sleep(3)
        start, answers = time.perf_counter(), list(pool.map(talk, range(STREAMS)))
        seconds = time.perf_counter() - start
        stored = sum(
            len(api.get(f"/api/history/fetch?user_id=p{n}&limit=500").json()["messages"]) for n in range(20)
        )
        whole = sum(reply == llm.reply for _, reply in answers)
        print(f"{STREAMS} streams at once: {whole} whole, {stored - 2} messages stored, in {seconds:.1f} s")


def moving(people, data, _):
    rows = repeated(people, MESSAGES)
    (log := Path(data) / "log.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")
    start = time.perf_counter()
    for name, words in (
        ("imported", ["import", log]),
        ("found", ["search", rows[-1]["content"], "-k", "200"]),
    ):
        printed = subprocess.check_output(
            [sys.executable, "-m", "laoyou", *words, "-u", "a", "--json", "--data", data]
        )
        print(f"{MESSAGES:,} messages {name} after {time.perf_counter() - start:.0f} s", flush=True)
    assert rows[-1]["content"].strip() in [result["text"] for result in json.loads(printed)]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (latency, crowd, moving)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        raise SystemExit(__doc__)
    for part in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as folder, FakeModel() as model:
            parts[part](list(cases(Path(sys.argv[1]))), folder, model)
