import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou.domain.errors import Invalid
from laoyou.domain.faces import Verdict
from laoyou.identity.calibration import calibrate
from laoyou.identity.matching import Candidate, decide, speaker
from laoyou.identity.thresholds import FALSE_ACCEPTS, Thresholds
from laoyou.identity.tracks import Tracks
from laoyou.models.faces import Face
from laoyou.models.network import unit

LIMITS = Thresholds.from_tail(0.362, 0.0236)
boxes = st.lists(st.tuples(*[st.integers(0, 300)] * 4), max_size=6)


def verdict(*scores):
    return decide([Candidate(*pair) for pair in enumerate(sorted(scores, reverse=True))], LIMITS).verdict


def test_relatives_who_both_score_high_are_asked():
    assert verdict(0.7) is Verdict.KNOWN
    assert verdict(0.7, 0.66) is Verdict.FAMILIAR
    assert verdict() is verdict(0.2) is Verdict.STRANGER


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=5), st.floats(0, 1))
def test_another_person_in_the_gallery_never_makes_us_surer(scores, share):
    rival = max(scores) - share
    assert verdict(*scores) is Verdict.KNOWN or verdict(*scores, rival) is not Verdict.KNOWN


def test_the_speaker_is_the_face_that_is_clearly_nearest_and_most_central():
    near, beside, aside, behind, far = (
        Face((middle - width // 2, 0, width, width), np.zeros((5, 2)), (0j, 1j), 0)
        for middle, width in [(320, 200), (420, 190), (600, 190), (320, 90), (320, 30)]
    )
    assert speaker([behind, near], 640) is speaker([aside, near], 640) is near
    assert speaker([near, beside], 640) is Verdict.AMBIGUOUS
    assert speaker([far], 640) is Verdict.NO_FACE


@given(st.integers(0, 10**6), st.integers(0, 10**6))
def test_a_larger_gallery_never_has_a_lower_bar(size, more):
    smaller, larger = LIMITS.among(size), LIMITS.among(size + more)
    assert larger.known >= smaller.known >= LIMITS.known
    assert larger.known > larger.familiar >= smaller.familiar


@pytest.mark.parametrize("size", [200, 5000])
def test_calibrated_bars_keep_strangers_out_of_a_gallery_larger_than_the_sample(size):
    def people(count):
        return unit(chance.normal(size=(count, 128)) + 0.4)

    chance = np.random.default_rng(0)
    bars = calibrate({str(n): [look] for n, look in enumerate(people(150))}).thresholds.among(size)
    nearest = (people(3000) @ people(size).T).max(axis=1)
    assert (nearest >= bars.known).mean() <= FALSE_ACCEPTS
    assert bars.known < nearest.max() + 0.12


def test_one_person_in_two_folders_is_named():
    looks = unit(np.random.default_rng(0).normal(size=(100, 128)))
    with pytest.raises(Invalid, match="7 and twin"):
        calibrate({str(n): [look] for n, look in enumerate(looks)} | {"twin": [looks[7]]})


@given(boxes, boxes)
def test_no_two_faces_share_a_track(before, after):
    tracks = Tracks()
    tracks.follow(before)
    assert len(set(tracks.follow(after))) == len(after)


def test_a_track_follows_its_face_whatever_the_order():
    tracks = Tracks()
    left, right = tracks.follow([(0, 0, 100, 100), (300, 0, 100, 100)])
    assert tracks.follow([(310, 5, 100, 100), (8, 0, 100, 100)]) == [right, left]
