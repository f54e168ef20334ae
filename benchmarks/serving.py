"""The start, the memory in use, and the cached block: in process, and over HTTP beside /healthz.

python -m benchmarks.serving
"""

import http.client
import statistics
import tempfile
import time
import timeit
from urllib.parse import urlsplit

import psutil

from benchmarks.common import settle, timed
from laoyou import Laoyou
from tests.fakes.llm import FakeModel
from tests.fakes.portraits import ZHANG, frame
from tests.helpers import client, eventually, say, serving

ROUNDS, REQUESTS = 9, 300


def over_http(origin, key):
    """The standard library's client, on one connection: a heavier one would hide the difference."""
    connection = http.client.HTTPConnection(urlsplit(origin).netloc)

    def get(path):
        connection.request("GET", path, headers={"Authorization": f"Bearer {key}"})
        response = connection.getresponse()
        assert response.read() and response.status == 200

    paths = ("/healthz", "/api/memory/context?user_id=a")
    rounds = [[timed(get, [path] * REQUESTS)[0] for path in paths] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main():
    with tempfile.TemporaryDirectory() as data, FakeModel() as llm:
        with Laoyou(data) as laoyou:
            laoyou.warm_up()
            say(laoyou, "a", *(f"我喜欢喝第{number}种茶。" for number in range(60)))
            laoyou.memory.extract("a")
            settle(laoyou, "a")
            seconds = min(timeit.repeat(lambda: laoyou.memory.context("a"), number=10_000, repeat=5)) / 10_000
            print(f"the cached block, in process: {seconds * 1e6:.1f} µs")
        start = time.perf_counter()
        with serving(data, **llm.settings) as (process, origin, key), client(origin, key) as api:
            api.get("/healthz").raise_for_status()
            print(f"serving after {time.perf_counter() - start:.2f} s")
            eventually(lambda: all(api.get("/api/models").json()[name] for name in ("face", "text")))
            face = api.get("/api/models").json()["face"]
            print(f"{face} and the text model loaded after {time.perf_counter() - start:.2f} s")
            for number in range(20):
                api.post("/api/auth/login_face", files={"frame": frame(ZHANG)}).raise_for_status()
                api.post(
                    "/api/chat", json={"user_id": "a", "message": f"第{number}种茶怎么样"}
                ).raise_for_status()
            eventually(lambda: not api.get("/api/memory/status?user_id=a").json()["pending_jobs"])
            print(
                f"memory after 20 logins and turns: {psutil.Process(process.pid).memory_info().rss >> 20} MB"
            )
            health, context = over_http(origin, key)
            print(f"/healthz {health:.3f} ms, the block {context:.3f} ms: {context / health:.2f} times")


if __name__ == "__main__":
    main()
