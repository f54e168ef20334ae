import csv
import io
import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou.domain.errors import Invalid
from laoyou.imports import rows, times
from tests.helpers import fact_texts, settle

BEIJING = ZoneInfo("Asia/Shanghai")
SAID = [
    ("user", "我下周三去钓鱼，带上老李。", "2023-12-06T09:30:00+08:00"),
    ("assistant", '好的，"一路顺风"', "2023-12-06T09:31:00+08:00"),
]
LOG = [{"user_id": "a", "role": role, "content": content, "at": at} for role, content, at in SAID]
BARE = [{"role": row["role"], "content": row["content"], "at": row["at"]} for row in LOG]
EXCEL = "用户ID,角色,内容,时间\r\n"
EXCEL += "a,用户,我下周三去钓鱼，带上老李。,2023/12/6 9:30\r\n"
EXCEL += 'a,助手,"好的，""一路顺风""",2023/12/6 9:31\r\n'
FORMS = {
    "an array": json.dumps(LOG, indent=1),
    "lines": "\n\n".join(map(json.dumps, LOG)),
    "what append takes": json.dumps({"user_id": "a", "messages": BARE}),
    "what fetch gives": json.dumps({"messages": LOG[::-1], "next_cursor": None}),
    "a conversation a line": json.dumps(
        {
            "user_id": "a",
            "conversations": [
                {
                    "from": who,
                    "value": [{"type": "text", "text": row[1]}],
                    "timestamp": 1701826200000 + 60_000 * n,
                }
                for n, (who, row) in enumerate(zip(("human", "gpt"), SAID, strict=True))
            ],
        }
    ),
    "from Excel": EXCEL,
    "with a mark": f"\ufeff{EXCEL}",
    "with semicolons": f"sep=;\n{EXCEL.replace(',', ';')}",
    "with tabs": EXCEL.replace(",", "\t"),
    "with a title and blank rows": f"聊天记录,,,\r\n,,,\r\n{EXCEL},,,\r\n",
    "with a column for the day": EXCEL.replace("时间", "日期,时间").replace(
        "2023/12/6 ", "2023年12月6日,上午"
    ),
}


@pytest.fixture
def move_in(open_store, tmp_path):
    def run(content, user_id=None, **hints):
        (path := tmp_path / "log.txt").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return run.store.imports.run(path, user_id, **{"zone": BEIJING} | hints)

    run.store = open_store()
    return run


def history(store, user_id="a"):
    return [(m.role, m.content, m.at.isoformat()) for m in store.history.fetch(user_id).items][::-1]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_and_a_second_import_nothing(move_in, form):
    assert move_in(FORMS[form]).messages == 2
    assert history(move_in.store) == SAID
    assert (move_in(FORMS[form]).known, move_in(FORMS["an array"]).messages) == (2, 0)
    assert move_in.store.memory.search("a", "钓鱼", 1, kinds=["message"])[0].text == SAID[0][1]


def test_days_count_from_when_it_was_said(move_in):
    move_in(EXCEL)
    assert "2023-12-13" in move_in.store.memory.extract("a")[0]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_excel_s_own_encodings_name_their_option(move_in, encoding):
    with pytest.raises(Invalid, match=f"--encoding.*{encoding}"):
        move_in(EXCEL.encode(encoding))
    move_in(EXCEL.encode(encoding), encoding=encoding)
    assert history(move_in.store) == SAID


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{EXCEL}a,用户,你好,昨天\n", "Row 4: “昨天” is not a time"),
        (f"{EXCEL}a,用户,你好,3/4/2023 9:00\n", "Row 4.*--dates"),
        (f"{EXCEL}a,老王,你好,\n", "Row 4.*--assistant"),
        (f"{EXCEL},用户,你好,\n", "Row 4.*--user"),
        (f"{EXCEL}1.38E+10,用户,你好,\n", "Row 4.*spreadsheet"),
        (f"{EXCEL}a,用户,你好,再见,2023/12/6\n", "Row 4 has more cells"),
        (f'{EXCEL}a,用户,"你好,\na,用户,再见,\n', "Row 4 has a quotation mark"),
        (f"{FORMS['lines']}\n{{oops", "Line 4 is not valid JSON"),
        (
            f"{FORMS['lines']}\n" + '{"user_id": "a", "role": "user", "words": "hi"}',
            "Line 4: it has no content",
        ),
        (json.dumps([*LOG, 7]), "Item 3 is not an object"),
        (json.dumps([*LOG, LOG[0] | {"content": "\0"}]), "Item 3.*NUL"),
        ("[" * 100_000, "nested"),
        ("just some words", "no header"),
        ("[]", "holds no message"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(move_in, content, cause):
    with pytest.raises(Invalid, match=cause):
        move_in(content)
    assert not move_in.store.people.list().items


def test_a_failure_part_way_leaves_nothing(move_in, monkeypatch):
    monkeypatch.setattr("laoyou.app.history.give", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        move_in(json.dumps([*LOG, {"user_id": "b", "memory": "Likes tea"}]))
    assert not move_in.store.people.list().items


def test_two_people_never_become_one(move_in):
    both = f"{EXCEL}b,用户,我是另一个人,2023/12/6 9:32\n"
    with pytest.raises(Invalid, match="more than one user"):
        move_in(both, "c")
    assert move_in(both).user_ids == ["a", "b"]
    assert history(move_in.store) == SAID


def test_speakers_by_name_pairs_and_real_repeats(move_in):
    done = move_in("speaker,text,mood\n老王,好的,\n小美,嗯,\n老王,好的,\n", "a", assistant="小美")
    assert ([role for role, *_ in history(move_in.store)], done.ignored_columns) == (
        ["user", "assistant", "user"],
        ["mood"],
    )
    move_in("query,answer\nHello,Hi\n", "b")
    assert [said[:2] for said in history(move_in.store, "b")] == [("user", "Hello"), ("assistant", "Hi")]


def test_a_large_import_waits_for_its_cost_to_be_accepted(open_store, llm, tmp_path):
    (path := tmp_path / "log").write_text("role,content\n" + "".join(f"user,line {n}\n" for n in range(250)))
    (store := open_store(**llm.settings)).imports.run(path, "a")
    settle(store, "a")
    assert (store.memory.backlog().turns, llm.extractions) == (250, [])


MEM0 = {
    "results": [
        {
            "id": "2",
            "memory": "User lives in Shanghai",
            "hash": "x",
            "metadata": None,
            "user_id": "a",
            "created_at": "2024-05-01T10:00:00-07:00",
            "updated_at": None,
        },
        {
            "id": "1",
            "memory": "User is allergic to peanuts",
            "user_id": "a",
            "created_at": "2023-01-05T10:00:00-08:00",
        },
    ]
}
MEMOS = {
    "nodes": [
        {
            "id": "1",
            "memory": "用户喜欢喝绿茶",
            "metadata": {"user_id": "a", "status": "activated", "created_at": "2024-05-01T10:00:00"},
        },
        {"id": "2", "memory": "用户喜欢喝咖啡", "metadata": {"user_id": "a", "status": "deleted"}},
    ],
    "edges": [],
}


def test_mem0_s_memories_become_facts_and_a_forgotten_one_stays_so(move_in):
    store = move_in.store
    assert move_in(json.dumps(MEM0)).facts == 2
    shanghai, peanuts = store.memory.list("a").items
    assert (shanghai.at.isoformat(), peanuts.importance) == ("2024-05-01T10:00:00-07:00", 1)
    assert not history(store)
    store.memory.delete("a", shanghai.id)
    assert move_in(json.dumps(MEM0)).known == 2
    assert fact_texts(store, "a") == ["User is allergic to peanuts"]


def test_memos_s_memories_that_still_hold_become_facts(move_in):
    move_in(json.dumps(MEMOS))
    assert [(m.text, m.at.isoformat()) for m in move_in.store.memory.list("a").items] == [
        ("用户喜欢喝绿茶", "2024-05-01T10:00:00+08:00")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-19 14:30",
        "2024/3/19 14:30:00",
        "2024.3.19 14:30",
        "2024年3月19日 14时30分",
        "2024年3月19日 星期二 下午2:30",
        "２０２４／３／１９ １４：３０",
        "19/03/2024 14:30",
        "3/19/2024 2:30 PM",
        "19 Mar 2024 14:30",
        "2024-03-19T06:30:00Z",
        "Tue, 19 Mar 2024 14:30:00 GMT+8",
        "1710829800",
        "1710829800000",
        "1710829800.000",
        "45370.604166667",
        "20240319143000",
    ],
)
def test_a_time_as_people_write_it(text):
    assert times.parse(text, BEIJING, None) == datetime(2024, 3, 19, 14, 30, tzinfo=BEIJING)


@pytest.mark.parametrize(
    "text", ["14:30", "March 2024", "3/19", "19/3/24", "12", "2024-03-19 14:30 CST", "####", "1.7E+12"]
)
def test_a_time_in_doubt_is_refused(text):
    with pytest.raises(Invalid):
        times.parse(text, BEIJING, None)


def test_the_order_of_day_and_month_can_be_given():
    assert [times.parse("3/4/2024", BEIJING, order).month for order in ("day-first", "month-first")] == [4, 3]
    assert times.parse("2024/3/4", BEIJING, "day-first").month == 3


@given(
    st.lists(st.text('ab好,;\t"\n ', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_a_spreadsheet(tmp_path_factory, texts, delimiter):
    csv.writer(content := io.StringIO(), delimiter=delimiter).writerows(
        [("role", "content"), *(("user", text) for text in texts)]
    )
    (path := tmp_path_factory.getbasetemp() / "any.csv").write_text(content.getvalue(), "utf-8", newline="")
    (read,) = rows.read(path, rows.Hints("a")).rows.values()
    assert [message.content for message in read] == texts
    assert len({message.id for message in read}) == len(texts)


def test_a_wish_to_forget_reaches_back_over_the_whole_log(move_in, monkeypatch):
    monkeypatch.setattr("laoyou.app.imports.MESSAGES_AT_ONCE", 2)
    monkeypatch.setattr("laoyou.store.messages.MOST_VARIABLES", 2)
    lines = ["My locker code is 8842.", "Hello.", "Nice day.", "Please forget my locker code.", "Thanks."]
    move_in("role,content\n" + "".join(f"user,{line}\n" for line in lines), "a")
    assert "8842" not in str(move_in.store.memory.search("a", "locker code 8842"))
    assert len(history(move_in.store)) == 5
