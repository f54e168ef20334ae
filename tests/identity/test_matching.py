import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from laoyou.domain.faces import Verdict
from laoyou.identity.matching import THRESHOLDS, Candidate, decide, speaker
from laoyou.identity.tracks import Tracks
from laoyou.models.faces import Face

LIMITS = THRESHOLDS["sface"]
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


def test_the_speaker_is_the_face_that_is_clearly_nearest():
    near, beside, behind, far = (Face((0, 0, width, width), np.zeros((5, 2))) for width in (200, 180, 90, 30))
    assert speaker([behind, near]) is near
    assert speaker([near, beside]) is Verdict.AMBIGUOUS
    assert speaker([far]) is Verdict.NO_FACE


@given(boxes, boxes)
def test_no_two_faces_share_a_track(before, after):
    tracks = Tracks()
    tracks.follow(before)
    assert len(set(tracks.follow(after))) == len(after)


def test_a_track_follows_its_face_whatever_the_order():
    tracks = Tracks()
    left, right = tracks.follow([(0, 0, 100, 100), (300, 0, 100, 100)])
    assert tracks.follow([(310, 5, 100, 100), (8, 0, 100, 100)]) == [right, left]
