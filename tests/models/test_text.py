import numpy as np


def test_meaning_crosses_languages(text_model):
    asked, *memories = text_model.embed(
        ["What pet do I have?", "我养了一只猫", "我下周去上海出差", "今天股市大跌"]
    )
    assert np.argmax(memories @ asked) == 0


def test_a_vector_does_not_depend_on_its_neighbours(text_model):
    assert np.array_equal(text_model.embed(["咖啡"])[0], text_model.embed(["咖啡", "tea " * 900])[0])


def test_any_text_gives_a_unit_vector(text_model):
    vectors = text_model.embed(["", "🀄🫠", "长" * 100_000])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
