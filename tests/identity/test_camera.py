from unittest.mock import patch

import pytest

from laoyou.domain.errors import Unauthorized
from tests.fakes.portraits import LI, LOOK_ALIKES, ZHANG, frame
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
    seen = [camera.see(frame(LI)).sighting for _ in range(3)]
    assert ([sighting.login for sighting in seen], seen[-1].status) == ([None] * 3, "stranger")
    assert seeing.people.holder(token) is None


def test_another_known_person_takes_over_at_once(seeing, camera):
    seeing.faces.register("小李", [frame(LI)], consent=True)
    token = camera.see(frame(ZHANG)).sighting.login.token
    assert camera.see(frame(LI)).sighting.login.user.name == "小李"
    assert seeing.people.holder(token) is None


def test_a_look_alike_who_slips_in_is_not_given_it_either(seeing, camera):
    token = camera.see(frame(ZHANG)).sighting.login.token
    seen = [camera.see(frame(LOOK_ALIKES[seeing.models().face])).sighting for _ in range(4)]
    assert ([sighting.login for sighting in seen], seen[-1].status) == ([None] * 4, "familiar")
    assert seeing.people.holder(token) is None


def test_a_second_face_is_noticed_within_a_few_frames(camera):
    camera.see(frame(ZHANG, shift=-160))
    assert [camera.see(frame(ZHANG, LI)).sighting.status for _ in range(9)][-1] == "ambiguous"


def test_an_unchanging_face_is_seldom_embedded_and_its_name_does_not_flicker(seeing, camera, clock):
    model, logins = seeing._rooms.sight.model.get(), set()
    with patch.object(model, "embed", wraps=model.embed) as embed:
        for number in range(60):
            clock.skip(seconds=1 / 30)
            logins.add(camera.see(frame(ZHANG, shift=number % 7)).sighting.login)
    assert (len(logins), None in logins) == (1, False)
    assert 2 <= embed.call_count <= 5


def test_a_stranger_registers_from_several_frames_and_is_then_known(seeing, camera, clock):
    tickets = set()
    for step in range(4):
        clock.skip(seconds=0.5)
        tickets.add(camera.see(frame(LI, shift=10 * step)).sighting.ticket)
    login = seeing.faces.register("小李", ticket=tickets.pop(), consent=True)
    assert not tickets
    assert camera.see(frame(LI)).sighting.login == login
    with seeing._rooms.db.read() as tx:
        assert len(seeing._rooms.gallery.of(tx, login.user.pk)) == 4


def test_the_ticket_of_someone_who_walked_on_is_void(seeing, camera, clock):
    ticket = camera.see(frame(LI)).sighting.ticket
    clock.skip(seconds=9)
    camera.tick()
    with pytest.raises(Unauthorized):
        seeing.faces.register("小李", ticket=ticket, consent=True)
