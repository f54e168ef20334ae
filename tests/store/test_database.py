import random
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event
from sqlalchemy.engine import Engine

from laoyou.domain.errors import Unavailable
from laoyou.store import settings
from laoyou.store.cache import Cache
from laoyou.store.changes import announce
from laoyou.store.database import Database
from laoyou.store.schema import REVISION, metadata
from tests.helpers import files_holding, say


@pytest.fixture
def db(tmp_path):
    with closing(Database(tmp_path / "test.db")) as database:
        yield database


def test_the_migrations_build_todays_tables(db):
    with db.read() as tx:
        context = MigrationContext.configure(tx)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, metadata) == []


def test_a_write_that_fails_leaves_nothing(db):
    with pytest.raises(KeyError), db.write() as tx:
        settings.put(tx, "half", "done")
        raise KeyError
    with db.read() as tx:
        assert settings.get(tx, "half") is None


def test_a_store_from_a_newer_release_is_refused_untouched(tmp_path):
    path = tmp_path / "new.db"
    Database(path).close()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    with pytest.raises(Unavailable, match="newer laoyou"):
        Database(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "notes.db").write_text("shopping list " * 100)
    with pytest.raises(Unavailable, match=r"notes\.db cannot be opened"):
        Database(tmp_path / "notes.db")


def test_a_value_that_changed_while_it_was_loading_is_not_cached(db):
    cache = Cache(db.changes, 10)

    def load():
        with db.write() as tx:
            announce(tx, "topic")
        return "topic", "stale"

    assert cache.get("key", load) == "stale"
    assert cache.peek("key") is None


def test_a_cached_block_reads_no_table_and_calls_no_model(open_store, llm):
    store = open_store(background=False, **llm.settings)
    llm.facts = {"咖啡": "用户喜欢喝咖啡"}
    say(store, "a", "我喜欢喝咖啡")
    store.memory.extract("a")
    statements = []

    def record(*call):
        statements.append(call[2])

    store._rooms.db.changes._connection.set_trace_callback(statements.append)
    event.listen(Engine, "before_cursor_execute", record)
    block = store.memory.context("a")
    event.remove(Engine, "before_cursor_execute", record)
    assert "1. 用户喜欢喝咖啡" in block
    assert statements == ["PRAGMA data_version"]
    assert len(llm.extractions) == 1


def test_a_cache_notices_another_process(open_store):
    server, command = open_store(), open_store(background=False)
    say(server, "a", "我对花生过敏。")
    server.memory.extract("a")
    assert "花生" in server.memory.context("a")
    command.people.erase("a")
    assert server.memory.context("a") == ""


def test_erasing_people_one_after_another_leaves_no_copy_of_any(open_store, data):
    store, rng = open_store(background=False), random.Random(1)
    for _ in range(400):
        person = rng.randrange(12)
        say(store, f"id-{person}-x", *(f"secret-{person}-" + "x" * rng.randrange(200) for _ in range(8)))
    for person in range(11):
        store.people.erase(f"id-{person}-x")
        assert not files_holding(data, f"-{person}-")
    assert files_holding(data, "secret-11-")


def test_an_erasure_that_a_crash_cut_short_is_finished_at_the_next_start(open_store, data, monkeypatch):
    store = open_store(background=False)
    say(store, "a", "the safe is behind the zanzibar screen")
    with monkeypatch.context() as patch:
        patch.setattr(Database, "scrub", lambda _: None)
        store.people.erase("a")
    assert files_holding(data, "zanzibar")
    open_store()
    assert not files_holding(data, "zanzibar")
