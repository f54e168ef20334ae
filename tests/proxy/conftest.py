import openai
import pytest

from tests.helpers import say

PERSONA = {"role": "system", "content": "你是前台数字人小美。"}


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


class FrontEnd:
    """OpenAI's own client. It keeps a history, as most front ends do."""

    def __init__(self, http, key=None, **options):
        key = key or http.headers["Authorization"].removeprefix("Bearer ")
        self.client = openai.OpenAI(base_url=f"{http.base_url}/v1", api_key=key, max_retries=0)
        self.history, self._options = [PERSONA], options

    def ask(self, messages, **options):
        chunks = self.client.chat.completions.create(
            messages=messages, stream=True, **{"model": "fake"} | self._options | options
        )
        return "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)

    def say(self, *lines):
        for line in lines:
            self.history += [user(line), assistant(self.ask([*self.history, user(line)]))]


@pytest.fixture(autouse=True)
def _numbered(llm):
    """No two replies are alike, as with a real model."""
    words = ["苹果", "香蕉", "橘子", "葡萄", "西瓜", "桃子", "李子", "荔枝", "樱桃", "柚子", "山楂", "枇杷"]
    llm.distort = lambda answer, request: (
        answer if request in llm.extractions else f"{words[len(llm.chats) % 12] * 3}，第{len(llm.chats)}句！"
    )


@pytest.fixture
def wang(http):
    return FrontEnd(http, user="wang")


@pytest.fixture
def allergic(laoyou):
    laoyou.people.add("老王", "wang")
    laoyou.memory.add("wang", "用户对芒果过敏")
    say(laoyou, "wang", "保险柜的密码是7319。", at=laoyou._rooms.clock().replace(year=2020))


@pytest.fixture
def said(laoyou):
    def of(user_id="wang", role="user"):
        return [m.content for m in laoyou.history.fetch(user_id, limit=1000).items if m.role == role][::-1]

    return of
