from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou.language.script import essence, language_of
from laoyou.language.sentences import LONGEST, sentences
from laoyou.language.spans import span
from laoyou.language.terms import clip, terms, tokens_in

prose = st.lists(st.sampled_from([*"我钓鱼。！？，\n”. a", "Dr.", "长" * 170, "word " * 40])).map("".join)


@given(prose)
def test_sentences_lose_no_word_and_keep_the_order(text):
    pieces = sentences(text)
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece in text and len(piece) <= LONGEST for piece in pieces)


def test_a_sentence_does_not_end_at_a_title_or_a_decimal_point():
    assert sentences("Dr. Li said 3.5 mg. 好的！他说：“行。”走吧") == [
        "Dr. Li said 3.5 mg.",
        "好的！",
        "他说：“行。”",
        "走吧",
    ]


@given(prose, st.integers(2, 200))
def test_a_clipped_text_fits_and_is_its_start(text, tokens):
    clipped = clip(text, tokens)
    assert tokens_in(clipped) <= tokens
    assert text.startswith(clipped.removesuffix("…"))


@pytest.mark.parametrize(
    ("text", "language"),
    [("我用 iPhone 看 NBA", "zh"), ("My friend 老张 likes fishing a lot", "en"), ("42", "zh")],
)
def test_a_borrowed_word_does_not_change_the_language(text, language):
    assert language_of([text]) == language


def test_script_width_and_inflection_do_not_matter():
    assert terms("釣魚 ＦＩＳＨＩＮＧ") == terms("钓鱼 fished")
    assert essence("我喜歡咖啡！") == essence("我 喜欢咖啡")
    assert essence("体重 6.5") != essence("体重 65")


@pytest.mark.parametrize(
    ("days", "chinese", "english"),
    [
        (0.002, "3分钟", "3 minutes"),
        (1, "1天", "1 day"),
        (20, "3周", "3 weeks"),
        (92, "3个月", "3 months"),
        (740, "2年", "2 years"),
    ],
)
def test_a_span_is_said_as_people_say_it(days, chinese, english):
    assert (span(timedelta(days), "zh"), span(timedelta(days), "en")) == (chinese, english)
