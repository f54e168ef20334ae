import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from laoyou.cli.main import app
from tests.helpers import client, say, serving


@pytest.fixture
def run(data):
    def invoke(*words, code=0, typed=None, **settings):
        env = {f"LAOYOU_{name.upper()}": str(value) for name, value in (settings | {"data": data}).items()}
        result = CliRunner().invoke(app, list(map(str, words)), input=typed, env=env)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return invoke


def test_text_files_and_folders_are_added_and_found(run, tmp_path):
    (folder := tmp_path / "笔记/old").mkdir(parents=True)
    (folder / "gate.md").write_text("The gate code is 48213.")
    (folder / "program.exe").write_bytes(b"MZ\0\0")
    (folder / ".env").write_text("SECRET=1")
    added = run("add", "-u", "a", "-t", "我对花生过敏。", folder.parent, "--json")
    assert [row["status"] for row in added] == ["done", "done", "skipped"]
    assert run("search", "-u", "a", "gate code", "--json")[0]["media_id"] == added[1]["id"]
    assert "花生" in run("search", "-u", "a", "过敏", "--kind", "fact")
    assert "no picture" in run("add", "-u", "a", folder / "program.exe", code=1)
    assert "--text" in run("add", "-u", "a", "I like tea", code=1)
    assert run("search", "-u", "nobody", "x", "--json", code=1)["error"]["code"] == "not_found"


def test_what_people_wrote_does_not_drive_the_terminal(run, open_store):
    say(open_store(), "a", "[bold]tea[/] \x1b]0;title\x07")
    assert "[bold]tea[/] ]0;title" in run("search", "-u", "a", "tea")


def test_chat_takes_one_message_or_a_line_at_a_time(run, llm):
    assert run("chat", "-u", "a", "你好", "--json", **llm.settings) == {"reply": llm.reply}
    assert run("chat", "-u", "a", typed="一\n\n二\n", **llm.settings).split() == [llm.reply] * 2
    assert "你好" in llm.last_chat()


def test_people_and_devices(run):
    run("users", "add", "老张", "--id", "zhang")
    device = run("devices", "add", "box", "--owner", "zhang", "--json")
    assert [each["owner_id"] for each in run("devices", "--json")] == ["zhang"]
    run("devices", "revoke", device["device_id"])
    run("users", "erase", "zhang", typed="n", code=1)
    assert "老张" in run("users")
    run("users", "erase", "zhang", "--yes")
    assert run("users", "list", "--json") == run("devices", "list", "--json") == []


def test_it_works_beside_a_running_server(run, data, tmp_path):
    (log := tmp_path / "log.csv").write_text("role,content\nuser,我喜欢钓鱼\n", "gb18030")
    with serving(data) as (_, origin, key), client(origin, key) as http:
        assert "--encoding" in run("import", log, "-u", "a", code=1)
        assert run("import", log, "-u", "a", "--encoding", "gb18030", "--json")["messages"] == 1
        assert http.post("/api/memory/search", json={"user_id": "a", "query": "钓鱼"}).json()["results"]
        run("export", "-u", "a", tmp_path / "a.zip")
        assert "another name" in run("export", "-u", "a", log, code=1)
        run("users", "erase", "a", "--yes")
        assert not http.post("/api/memory/search", json={"user_id": "a", "query": "钓鱼"}).json()["results"]
        assert "1 messages" in run("import", tmp_path / "a.zip")


def test_the_doctor_names_each_fault_and_its_remedy(run, llm):
    def findings():
        return {each["part"]: each for each in run("doctor", "--json", code=1, redis_url="x", **llm.settings)}

    found = findings()
    assert {part for part in found if found[part]["ok"]} == {"store", "media", "chat"}
    remedies = {
        "faces": "HF_ENDPOINT",
        "text": "HF_ENDPOINT",
        "extraction": "LAOYOU_EXTRACT_MODEL",
        "servers": "Unset",
    }
    assert all(remedy in found[part]["detail"] for part, remedy in remedies.items())
    llm.facts = {"peanuts": "The user is allergic to peanuts"}
    assert findings()["extraction"]["ok"]
    llm.distort = lambda *_: 401
    assert "LAOYOU_LLM_KEY" in findings()["chat"]["detail"]


def test_models_are_listed_and_a_failed_pull_says_why(run, tmp_path):
    (tmp_path / "yunet.onnx").touch()
    assert [each["path"] for each in run("models", "--json", models=tmp_path) if each["path"]] == [
        str(tmp_path / "yunet.onnx")
    ]
    assert len(run("models", "pull", tmp_path / "offline", "--json", code=1)["problems"]) == 5


def test_importing_the_package_loads_no_library():
    script = "import sys, laoyou; print({'numpy', 'sqlalchemy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
