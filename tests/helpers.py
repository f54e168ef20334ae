import os
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx2
import pytest

from laoyou import NewMessage
from laoyou.domain.messages import Message
from tests.fakes.clock import FakeClock


def lacking(reason):
    (pytest.fail if os.getenv("CI") else pytest.skip)(reason)


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def say(laoyou, user_id, *texts, avatar_id="default", **fields):
    return laoyou.history.append(user_id, [NewMessage("user", text, **fields) for text in texts], avatar_id)


def chatter(count, start=0):
    return [f"随便聊聊，第{number:03}句。" for number in range(start, start + count)]


def settle(laoyou, user_id):
    eventually(lambda: not laoyou.memory.status(user_id).pending_jobs)


def fact_texts(laoyou, user_id):
    return [fact.text for fact in laoyou.memory.list(user_id, kind="fact", limit=1000).items][::-1]


def dialogue(*lines):
    """Messages from lines; those that start with "AI: " are the avatar's."""
    messages = []
    for number, line in enumerate(lines, 1):
        role, text = "assistant" if line.startswith("AI: ") else "user", line.removeprefix("AI: ")
        messages.append(
            Message(number, f"m{number}", "default", "c", role, None, FakeClock().now, text, text)
        )
    return messages


def files_holding(folder, text):
    """Read by another process: closing a file here would drop this process's SQLite locks on it."""
    script = "import pathlib, sys; print(*(f.name for f in pathlib.Path(sys.argv[1]).rglob('*') if f.is_file() and bytes.fromhex(sys.argv[2]) in f.read_bytes()))"  # noqa: E501
    return subprocess.check_output(
        [sys.executable, "-c", script, folder, text.encode().hex()], text=True
    ).split()


def client(origin, key):
    return httpx2.Client(
        base_url=origin, headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60
    )


@contextmanager
def serving(data, **settings):
    """`laoyou serve` as a user starts it. Gives the process and the link that it printed."""
    env = os.environ | {f"LAOYOU_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", "laoyou", "serve", "--port", "0", "--data", data]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()
