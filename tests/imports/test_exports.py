import pytest

from laoyou import Laoyou
from laoyou.domain.errors import Invalid
from tests.helpers import fact_texts, say, settle, show

NOTE = b"The gate code is 48213."


@pytest.fixture
def archive(laoyou, llm, clock, tmp_path):
    laoyou.people.add("老张", "a")
    llm.facts = {
        "北京": "用户住在北京",
        "上海": "用户搬到了上海",
        "8842": "用户的银行卡尾号是8842",
        "48213": "The user showed the gate code 48213",
    }
    for line in ("我住在北京。", "我搬到上海了。", "我的银行卡尾号是8842。"):
        say(laoyou, "a", line)
        laoyou.memory.extract("a")
        clock.skip(days=30)
    laoyou.memory.delete("a", laoyou.memory.list("a").items[0].id)
    laoyou.memory.update("a", laoyou.memory.add("a", "用户喜欢喝咖啡").id, "用户喜欢喝绿茶", pinned=True)
    show(laoyou, NOTE, context="门禁")
    hidden = show(laoyou, b"The safe opens with 7319.")
    laoyou.forget("a", laoyou.memory.search("a", media_id=hidden.media.id)[0].id)
    laoyou.memory.extract("a")
    laoyou.people.export("a", path := tmp_path / "export.zip")
    return path


def state(store, user_id):
    settle(store, user_id)
    kept = store.memory.list(user_id, past=True).items
    return (
        store.people.get(user_id).user.name,
        store.memory.context(user_id),
        [(m.role, m.content, m.text, m.at, len(m.media_ids)) for m in store.history.fetch(user_id).items],
        [
            (
                m.text,
                m.at,
                m.until,
                m.ending,
                m.pinned,
                len(m.sources),
                len(store.memory.versions(user_id, m.id)),
            )
            for m in kept
        ],
        [store.media.original(file.id)[1].read_bytes() for file in store.media.list(user_id).items],
    )


@pytest.mark.parametrize("where", ["another store", "another person"])
def test_an_export_moves_whole_and_what_was_forgotten_stays_so(laoyou, archive, tmp_path, clock, where):
    with Laoyou(tmp_path / "other", clock=clock) as other:
        store, user_id = (other, "a") if where == "another store" else (laoyou, "b")
        assert store.imports.run(archive, user_id).files == 2
        assert state(store, user_id) == state(laoyou, "a")
        found = str([result.text for result in store.memory.search(user_id, "code 银行卡 safe", 50)])
        assert ("48213" in found, "8842" in found, "7319" in found) == (True, False, False)
        again = store.imports.run(archive, user_id)
        assert (again.messages, again.facts, again.files) == (0, 0, 0)


def test_importing_an_old_export_brings_back_nothing_forgotten_since(laoyou, archive):
    for fact in laoyou.memory.list("a", kind="fact").items:
        laoyou.memory.delete("a", fact.id)
    before = fact_texts(laoyou, "a")
    laoyou.imports.run(archive)
    assert fact_texts(laoyou, "a") == before
    assert "咖啡" not in str(laoyou.memory.list("a", past=True))


def test_a_cut_off_export_imports_nothing(laoyou, archive):
    archive.write_bytes(archive.read_bytes()[:900])
    with pytest.raises(Invalid, match="cut off"):
        laoyou.imports.run(archive, "b")
    assert laoyou.people.find("b") is None
