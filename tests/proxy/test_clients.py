import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.helpers import lacking


@pytest.mark.parametrize("name", ["pipecat", "livekit"])
def test_a_front_end_s_own_client(http, laoyou, llm, allergic, said, name):
    if not (python := os.getenv("LAOYOU_TEST_CLIENTS")):
        lacking("LAOYOU_TEST_CLIENTS does not name a Python with pipecat-ai and livekit-plugins-openai")
    script = Path(__file__).with_name("clients.py")
    printed = subprocess.check_output(
        [python, "-I", script, name, f"{http.base_url}/v1", laoyou.operator_key]
    )
    assert (said()[1:], said(role="assistant")) == (
        ["你好", "我想去苏州"],
        json.loads(printed.splitlines()[-1]),
    )
    assert "芒果" in llm.chats[-1]["messages"][0]["content"]
