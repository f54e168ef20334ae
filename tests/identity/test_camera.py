import pytest

from laoyou.domain.errors import Unauthorized
from tests.fakes.portraits import LI, ZHANG, frame
from tests.helpers import eventually, say


@pytest.fixture
def camera(seeing):
    seeing.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang")
    return seeing.faces.camera()


def test_one_visit_has_one_token_through_a_glance_away(camera, clock):
    first = camera.see(frame(ZHANG))
    clock.skip(seconds=3)
    away = camera.see(frame())
    back = camera.see(frame(ZHANG, shift=40))
    assert (away.sighting.status, away.sighting.login, away.visit) == ("no_face", None, first.visit)
    assert (back.sighting.login, back.visit) == (first.sighting.login, first.visit)


@pytest.mark.parametrize("how", ["walks off", "frames stop", "socket closes"])
def test_leaving_ends_the_token_and_reads_the_last_turns(seeing, camera, clock, llm, how):
    llm.facts = {"篆刻": "用户想学篆刻"}
    token = camera.see(frame(ZHANG)).sighting.login.token
    say(seeing, "zhang", "我想学篆刻")
    if how == "socket closes":
        camera.close()
    clock.skip(seconds=9)
    camera.see(frame()) if how == "walks off" else camera.tick()
    assert seeing.people.holder(token) is None
    eventually(lambda: "篆刻" in seeing.memory.context("zhang"))


def test_someone_who_slips_into_the_seat_never_gets_the_token(seeing, camera):
    token = camera.see(frame(ZHANG)).sighting.login.token
    seen = [camera.see(frame(LI)).sighting for _ in range(4)]
    assert [sighting.login for sighting in seen] == [None] * 4
    assert seen[-1].status == "stranger"
    assert seeing.people.holder(token) is None


def test_another_known_person_takes_over_at_once(seeing, camera):
    seeing.faces.register("小李", [frame(LI)], consent=True)
    token = camera.see(frame(ZHANG)).sighting.login.token
    assert camera.see(frame(LI)).sighting.login.user.name == "小李"
    assert seeing.people.holder(token) is None


def test_a_stranger_registers_from_several_frames_and_is_then_known(seeing, camera):
    tickets = {camera.see(frame(LI, shift=10 * step)).sighting.ticket for step in range(4)}
    login = seeing.faces.register("小李", ticket=tickets.pop(), consent=True)
    assert not tickets
    assert camera.see(frame(LI)).sighting.login == login
    assert len(seeing._rooms.gallery._load(seeing.models().face)[1].matrix) == 1 + 4


def test_the_ticket_of_someone_who_walked_on_is_void(seeing, camera, clock):
    ticket = camera.see(frame(LI)).sighting.ticket
    clock.skip(seconds=9)
    camera.tick()
    with pytest.raises(Unauthorized):
        seeing.faces.register("小李", ticket=ticket, consent=True)
