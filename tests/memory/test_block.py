from datetime import timedelta
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from laoyou.domain.memories import Memory
from laoyou.language.terms import tokens_in
from laoyou.memory import block
from tests.fakes.clock import FakeClock

PKS = count(1)


def fact(text, importance=0.5, days_ago=0, **more):
    at = FakeClock().now - timedelta(days_ago)
    return Memory("id", "fact", "default", text, at, "model", importance, pk=next(PKS), **more)


def render(some, budget):
    return block.render(some, budget).text


facts = st.lists(
    st.builds(fact, st.text("用户茶 ab\n", min_size=1, max_size=90), st.floats(0, 1), st.integers(0, 900)),
    max_size=80,
)


def test_the_block_is_headed_in_the_language_of_its_facts_and_numbered_oldest_first():
    lines = render([fact("用户喜欢喝咖啡"), fact("用户住在苏州", days_ago=3)], 1000).splitlines()
    assert lines[:3] == ["【历史记忆】", "1. 用户住在苏州（2026-03-01）", "2. 用户喜欢喝咖啡（2026-03-04）"]
    assert render([fact("The user keeps bees")], 1000).startswith("[Memories]\n1. The user keeps bees")
    assert render([], 1000) == ""


@given(facts, st.integers(200, 1000))
def test_the_block_keeps_to_its_budget_and_each_fact_to_its_line(some, budget):
    text = render(some, budget)
    assert tokens_in(text) <= budget * block.STANDING_SHARE
    assert all(line.startswith(f"{number}. ") for number, line in enumerate(text.splitlines()[1:-1], 1))


def test_an_old_allergy_outlasts_any_number_of_lunches():
    lunches = [fact(f"用户第{number}天吃了面", 0.45, number % 7) for number in range(10_000)]
    assert "花生" in render([fact("用户对花生过敏", 1, 900), *lunches], 1000)


def test_a_pinned_trifle_outlasts_them_too():
    tastes = [fact(f"用户喜欢第{number}种茶", 0.8) for number in range(500)]
    assert "蓝色" in render([fact("用户的杯子是蓝色的", 0.2, 900, pinned=True), *tastes], 1000)


def test_lasting_facts_that_pile_up_become_a_profile_that_holds_more_of_them():
    tastes = [fact(f"用户喜欢第{number}种茶", 0.6, 100 - number) for number in range(80)]
    news = fact("用户昨天去了公园", 0.4)
    made = block.render([*tastes, news], 1000)
    assert made.text.splitlines()[1].count("种茶；") > 40
    assert made.text.count("用户喜欢") < 20 < 60 < len(made.facts)
    assert news.pk in made.facts
