from itertools import accumulate

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from laoyou.media import scenes


def picture(seed):
    return np.random.default_rng(seed).uniform(0, 255, (27, 48, 3)).astype(np.float32)


def keys(frames):
    return list(scenes.keyframes((number / 10, frame, number) for number, frame in enumerate(frames)))


def starts(frames):
    return list({key.scene: key.start for key in reversed(keys(frames))}.values())[::-1]


@given(st.lists(st.integers(6, 60), min_size=1, max_size=6))
def test_each_shot_is_a_scene_with_one_keyframe_of_its_own(lengths):
    found = keys([picture(shot) for shot, length in enumerate(lengths) for _ in range(length)])
    edges = [0, *accumulate(lengths)]
    assert [round(10 * key.start) for key in found] == edges[:-1]
    assert all(edges[key.scene] <= key.frame < edges[key.scene + 1] for key in found)


def test_a_flash_is_no_cut():
    assert starts([picture(0)] * 20 + [picture(1)] + [picture(0)] * 20) == [0]


def test_a_fade_through_black_ends_a_scene():
    levels = np.linspace(1, 0, 15)
    frames = [picture(0)] * 10 + [picture(0) * x for x in levels] + [picture(1) * x for x in levels[::-1]]
    assert len(starts(frames + [picture(1)] * 10)) == 2


def test_keyframes_follow_change():
    drifting = [picture(0) * (1 - x) + picture(1) * x for x in np.linspace(0, 1, 200)]
    assert len(keys([picture(0)] * 200)) == 1
    assert len(keys(drifting)) > 2
    assert starts(drifting) == [0]


def test_the_next_slide_gets_a_keyframe():
    slide = picture(0)
    slide[:2] = picture(1)[:2]
    assert [key.scene for key in keys([picture(0)] * 50 + [slide] * 50)] == [0, 0]
