import io
import os
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager

import httpx2
import pytest

from laoyou import NewMessage
from laoyou.domain.messages import Message
from tests.fakes.clock import FakeClock
from tests.fakes.portraits import frame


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


def exported(laoyou, user_id):
    laoyou.people.export(user_id, content := io.BytesIO())
    return zipfile.ZipFile(content)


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
        [sys.executable, "-c", script, folder, (text if isinstance(text, bytes) else text.encode()).hex()],
        text=True,
    ).split()


def client(origin, key):
    return httpx2.Client(
        base_url=origin, headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60
    )


@contextmanager
def serving(data, **settings):
    """`laoyou serve` as a user starts it. Gives the process, its origin, and the console's key."""
    env = os.environ | {f"LAOYOU_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", "laoyou", "serve", "--port", "0", "--data", data]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            _, console = (process.stdout.readline().split()[-1] for _ in range(2))
            origin, _, key = console.partition("/console")
            yield process, origin, key.removeprefix("#key=")
        finally:
            process.kill()


class Sitter:
    """Moves a step a frame toward the prompt of two frames ago. `poses` are heads, by step."""

    def __init__(self, poses):
        self._frames = {step: frame(head) for step, head in poses.items()}
        self._step, self._heard = 0, [None, None]

    def __call__(self, prompt):
        self._heard.append(prompt)
        goal = {"turn_left": 3, "turn_right": -3}.get(self._heard.pop(0), 0)
        self._step += (goal > self._step) - (goal < self._step)
        return self._frames[self._step]


def sit(camera, clock, sitter, seconds=12):
    """Ten frames a second, until there is a verdict. Gives every sighting."""
    seen = [camera.see(sitter(None)).sighting]
    while seen[-1].status in ("checking", "no_face") and len(seen) < 10 * seconds:
        clock.skip(seconds=0.1)
        seen.append(camera.see(sitter(seen[-1].prompt)).sighting)
    return seen


def show(laoyou, content, user_id="a", **given):
    """Add a file, and give its record once all work on it is done."""
    media_id = laoyou.media.add(user_id, content, **given)
    eventually(lambda: not laoyou.memory.status(user_id).pending_jobs, 120)
    return laoyou.media.get(media_id)
