from collections import Counter
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from laoyou import Laoyou, NewMessage
from laoyou.recall.postings import Postings
from tests.fakes.clock import FakeClock

numbers = st.lists(st.sampled_from([0, 1, 2, 3, 8, 2**32 - 2, 2**32 - 1]), max_size=5)
words = [
    "钓鱼",
    "猫",
    "tea",
    "昨天",
    "in March",
    "?",
    "。",
    "我",
    "Ada",
    "😀",
    "(",
    "\\",
    "2023-13-45",
    "用户",
]
phrases = st.lists(st.sampled_from(words), min_size=1, max_size=4).map(" ".join)
messages = st.builds(
    NewMessage, st.sampled_from(["user", "assistant"]), phrases, name=st.sampled_from([None, "Ada", "("])
)


@given(st.lists(st.lists(numbers, min_size=1, max_size=4), max_size=12))
def test_postings_find_every_occurrence_however_the_rows_arrived(batches):
    postings, rows, wanted = Postings(), [], [0, 2, 4, 2**32 - 2]
    for batch in batches:
        postings.add(len(rows), [np.array(row, "<u4").tobytes() for row in batch])
        rows += batch
    hits = postings.find(np.array(wanted, "<u4"))
    assert Counter(zip(hits.term.tolist(), hits.row.tolist(), hits.asked.tolist(), strict=True)) == Counter(
        (wanted.index(n & ~1), row, bool(n & 1))
        for row, held in enumerate(rows)
        for n in held
        if n & ~1 in wanted
    )


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("has_model", [False, True])
@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(messages, min_size=1, max_size=3), min_size=1, max_size=4), phrases)
def test_any_query_ranks_every_message_once_with_a_finite_score(request, has_model, batches, query):
    if has_model:
        request.getfixturevalue("meaning")
    with TemporaryDirectory() as data, Laoyou(data, background=False, clock=FakeClock()) as store:
        ids = []
        for batch in batches:
            ids += store.history.append("a", batch)
            found = store.memory.search("a", query, 50)
            assert sorted(result.id for result in found) == sorted(ids)
            scores = [result.score for result in found]
            assert np.isfinite(scores).all() and scores == sorted(scores, reverse=True)
