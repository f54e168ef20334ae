import random
from datetime import timedelta
from itertools import cycle, islice
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou.identity.liveness import Challenge, Outcome
from tests.fakes.clock import FakeClock
from tests.fakes.portraits import LI, TURNING, ZHANG, frame, portrait, tilted
from tests.helpers import Sitter, sit

PHOTO = {step: tilted(ZHANG, step) for step in TURNING}
seeds = st.integers(0, 10**6)


def outcome(seed, turn_for, depth_of=lambda turn: 12 * turn):
    """A challenge at ten frames a second, on heads that are only numbers. Gives its end and its seconds."""

    def head(turn):
        return SimpleNamespace(turn=turn, chip=turn, is_frontal=abs(turn) <= 0.25)

    clock = FakeClock()
    start, challenge = clock(), Challenge(head(0), clock(), 3, random.Random(seed))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("laoyou.identity.liveness.parallax", lambda front, turned: depth_of(turned - front))
        for _ in range(300):
            clock.skip(seconds=0.1)
            if (end := challenge.see(head(turn_for(challenge.prompt)), clock())) is not Outcome.PENDING:
                break
    return end, (clock() - start).total_seconds()


def follower(lag, speed):
    heard, at = [None] * lag, [0.0]

    def turn_for(prompt):
        heard.append(prompt)
        goal = {"turn_left": 0.45, "turn_right": -0.45}.get(heard.pop(0), 0)
        at[0] += max(-speed, min(speed, goal - at[0]))
        return at[0]

    return turn_for


@given(seeds, st.integers(0, 3), st.floats(0.12, 0.5))
def test_a_person_who_follows_is_through_in_five_seconds(seed, lag, speed):
    end, seconds = outcome(seed, follower(lag, speed))
    assert (end, seconds < 5) == (Outcome.LIVE, True)


@given(seeds, st.integers(4, 12), st.floats(0.04, 0.12))
def test_a_slow_person_is_waited_for(seed, lag, speed):
    assert outcome(seed, follower(lag, speed))[0] is Outcome.LIVE


@given(seeds, st.integers(0, 3), st.floats(0.05, 0.3))
def test_landmarks_that_move_on_a_flat_face_never_pass(seed, lag, speed):
    assert outcome(seed, follower(lag, speed), lambda turn: 0.0)[0] is Outcome.FAILED


@given(seeds, st.integers(0, 15), st.integers(0, 50))
def test_a_head_that_swings_from_side_to_side_never_passes(seed, pause, start):
    swing = [0, 0.1, 0.2, 0.35, 0.45, 0.45, 0.35, 0.2, 0.1] + [0] * pause
    video = islice(cycle(swing + [-turn for turn in swing]), start, None)
    assert outcome(seed, lambda _: next(video))[0] is not Outcome.LIVE


@pytest.fixture
def camera(laoyou):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang")
    return lambda **options: laoyou.faces.camera(laoyou.devices.add("kiosk", **options)[0])


def test_nothing_is_told_until_the_challenge_is_met(camera, clock):
    *before, last = sit(camera(), clock, Sitter(TURNING))
    assert last.login.user.name == "老张"
    assert {(seen.status, seen.login, seen.ticket) for seen in before} == {("checking", None, None)}
    assert all(seen.prompt for seen in before)


@pytest.mark.parametrize("liveness", ["challenge", "passive"])
def test_a_photo_does_not_pass_however_it_is_tilted(camera, clock, liveness):
    swinging = Sitter(PHOTO)
    prompts = cycle(["turn_left"] * 6 + ["turn_right"] * 6)
    seen = sit(camera(liveness=liveness), clock, lambda prompt: swinging(prompt or next(prompts)), 7)
    assert seen[-1].status == ("not_live" if liveness == "challenge" else "checking")


def test_passive_asks_nothing_and_passes_a_head_that_moves(camera, clock):
    sitter, wandering = Sitter(TURNING), cycle([None] * 5 + ["turn_right"] * 5)
    seen = sit(camera(liveness="passive"), clock, lambda _: sitter(next(wandering)))
    assert (seen[-1].status, {each.prompt for each in seen}) == ("known", {None})


def test_one_persons_photo_with_anothers_turns_does_not_pass(camera, clock):
    poses = {step: portrait(63, step) for step in TURNING} | {0: ZHANG}
    assert sit(camera(), clock, Sitter(poses))[-1].status == "not_live"


def test_tries_that_fail_or_hang_up_slow_that_face_and_no_other(laoyou, camera, clock):
    device = laoyou.devices.add("kiosk")[0]

    def first_verdict(head):
        each = laoyou.faces.camera(device)
        seen = sit(each, clock, lambda _: frame(head), 1.2)
        each.close()
        return seen[-1].status

    assert [first_verdict(ZHANG) for _ in range(4)] == ["checking"] * 3 + ["not_live"]
    assert first_verdict(LI) == "checking"
    clock.now += timedelta(seconds=5)
    assert sit(laoyou.faces.camera(device), clock, Sitter(TURNING), 20)[-1].status == "known"


@pytest.mark.parametrize(("liveness", "templates"), [("challenge", 2), ("off", 1)])
def test_a_new_look_is_learned_only_from_a_live_login(laoyou, clock, liveness, templates):
    laoyou.faces.register("老张", [frame(TURNING[-3])], consent=True)
    camera = laoyou.faces.camera(laoyou.devices.add("kiosk", liveness=liveness)[0])
    login = sit(camera, clock, Sitter(TURNING))[-1].login
    with laoyou._rooms.db.read() as tx:
        assert len(laoyou._rooms.gallery.of(tx, login.user.pk)) == templates
