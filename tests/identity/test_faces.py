import io
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from PIL import Image, ImageFilter

from laoyou.domain.errors import Conflict, Invalid, TooLarge, TooOften, Unauthorized, Unavailable
from laoyou.identity.frames import decode
from tests.fakes.arcface import arcface
from tests.fakes.portraits import LI, LOOK_ALIKES, ZHANG, frame


def register(store, name="老张", head=ZHANG, **more):
    return store.faces.register(name, [frame(head), frame(head, shift=20)], consent=True, **more)


def look_alike(store):
    return store.faces.login(frame(LOOK_ALIKES[store.models().face]))


def test_a_registered_face_is_known_and_no_other_is(seeing):
    assert seeing.faces.login(frame(ZHANG)).status == "stranger"
    zhang = register(seeing)
    seen = seeing.faces.login(frame(ZHANG, shift=-60, light=0.85))
    assert seeing.people.holder(seen.login.token).user_id == zhang.user.user_id
    for picture, status in [(frame(LI), "stranger"), (frame(), "no_face"), (frame(ZHANG, LI), "ambiguous")]:
        seen = seeing.faces.login(picture)
        assert (seen.status, seen.login) == (status, None)


def test_a_familiar_face_gets_in_by_name_once_with_a_limited_token(seeing):
    zhang = register(seeing)
    seen = look_alike(seeing)
    assert (seen.status, seen.login) == ("familiar", None)
    login = seeing.faces.confirm(seen.ticket, "我是老張。")
    assert login.user == zhang.user
    assert seeing.people.holder(login.token).limited
    with pytest.raises(Unauthorized, match="used or expired"):
        seeing.faces.confirm(seen.ticket, "老张")


def test_a_name_alone_lets_no_stranger_in(seeing):
    register(seeing)
    with pytest.raises(Unauthorized, match="does not go with"):
        seeing.faces.confirm(seeing.faces.login(frame(LI)).ticket, "老张")


def test_wrong_answers_run_out_and_the_ticket_can_still_register(seeing):
    zhang = register(seeing)
    ticket = look_alike(seeing).ticket
    for answer in ("老李", "老", "。"):
        with pytest.raises(Unauthorized):
            seeing.faces.confirm(ticket, answer)
    with pytest.raises(TooOften):
        seeing.faces.confirm(ticket, "老张")
    brother = seeing.faces.register("张二", ticket=ticket, consent=True)
    assert brother.user.user_id != zhang.user.user_id


def test_new_tickets_do_not_buy_endless_guesses(laoyou, clock):
    register(laoyou)
    for _ in range(10):
        with pytest.raises(Unauthorized):
            laoyou.faces.confirm(look_alike(laoyou).ticket, "guess")
    with pytest.raises(TooOften):
        laoyou.faces.confirm(look_alike(laoyou).ticket, "老张")
    clock.skip(seconds=5)
    assert laoyou.faces.confirm(look_alike(laoyou).ticket, "老张").user.name == "老张"


def test_tickets_and_tokens_expire(laoyou, clock):
    token, ticket = register(laoyou).token, laoyou.faces.login(frame(LI)).ticket
    clock.skip(seconds=121)
    with pytest.raises(Unauthorized):
        laoyou.faces.register("小李", ticket=ticket, consent=True)
    assert laoyou.people.holder(token)
    clock.skip(hours=2)
    assert laoyou.people.holder(token) is None


def test_registration_needs_consent_and_one_person(seeing):
    for frames, consent, code in [
        ([frame(ZHANG)], False, "no_consent"),
        ([frame()], True, "no_face"),
        ([frame(ZHANG, LI)], True, "ambiguous"),
        ([frame(ZHANG), frame(LI)], True, "mixed_faces"),
    ]:
        with pytest.raises(Invalid) as caught:
            seeing.faces.register("老张", frames, consent=consent)
        assert caught.value.code == code
    assert seeing.faces.login(frame(ZHANG)).status == "stranger"


def test_a_blurred_face_neither_registers_nor_logs_in(laoyou):
    register(laoyou)
    blurred = frame(ZHANG.filter(ImageFilter.GaussianBlur(23)))
    assert laoyou._rooms.sight.model.get().detect(decode(blurred).pixels)
    assert laoyou.faces.login(blurred).status == "no_face"
    with pytest.raises(Invalid, match="No usable face"):
        laoyou.faces.register("老张", [blurred], consent=True)


def test_after_a_change_of_model_a_person_confirms_once_and_keeps_their_memories(open_store, sface_folder):
    zhang = register(open_store())
    store = open_store(models=sface_folder, face_model="sface")
    seen = store.faces.login(frame(ZHANG))
    assert (seen.status, store.faces.login(frame(LI)).status) == ("familiar", "stranger")
    assert store.faces.confirm(seen.ticket, "老张").user == zhang.user
    later = open_store(models=sface_folder)
    assert (later.faces.login(frame(ZHANG)).login.user, later.models().face) == (zhang.user, "sface")


@pytest.mark.parametrize("choice", ["mine.onnx", "buffalo_s", "someone/faces/onnx/model.onnx"])
def test_any_arcface_style_network_works_from_a_folder_a_pack_or_the_hub(
    open_store, sface_folder, tmp_path, hub, choice
):
    folder = shutil.copytree(sface_folder, tmp_path / "models")
    (folder / "buffalo_s").mkdir()
    hub.files["/someone/faces/resolve/main/onnx/model.onnx"] = arcface(1)
    for name in ("mine.onnx", "buffalo_s/w600k_mbf.onnx"):
        (folder / name).write_bytes(arcface(1))
    zhang = register(open_store(models=folder, face_model=choice))
    store = open_store(models=folder)
    assert store.faces.login(frame(ZHANG)).login.user == zhang.user
    assert store.models().face.startswith("arcface-")
    if choice == "mine.onnx":
        (folder / choice).write_bytes(arcface(2))
        with pytest.raises(Unavailable, match="has changed"):
            open_store(models=folder).faces.login(frame(ZHANG))


def test_one_face_cannot_become_two_people_even_at_once(laoyou):
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(register, laoyou, f"老张{number}") for number in range(4)]
    assert sorted(type(each.exception()).__name__ for each in tries) == ["Conflict"] * 3 + ["NoneType"]


def test_a_face_can_join_an_existing_person_and_only_them(laoyou):
    laoyou.people.add("老张", "1001")
    assert register(laoyou, user_id="1001").user == register(laoyou, user_id="1001").user
    with pytest.raises(Conflict):
        register(laoyou, user_id="1002")


def test_an_erased_person_is_a_stranger_with_no_token(laoyou):
    zhang = register(laoyou)
    assert laoyou.people.holder(zhang.token)
    laoyou.people.erase(zhang.user.user_id)
    assert laoyou.people.holder(zhang.token) is None
    assert laoyou.faces.login(frame(ZHANG)).status == "stranger"


def test_templates_are_sealed_and_a_wrong_or_missing_secret_stops_the_start(open_store, data):
    store = open_store(secret="first secret")
    store.faces.register("老张", [frame(ZHANG)] * 2, consent=True)
    with closing(sqlite3.connect(data / "laoyou.db")) as connection:
        one, other = (row[0] for row in connection.execute("SELECT template FROM user_faces"))
    assert one[-64:] != other[-64:]
    with pytest.raises(Unavailable, match="not the secret"):
        open_store(secret="another")
    with pytest.raises(Unavailable, match="secret is missing"):
        open_store()
    assert open_store(secret="first secret").faces.login(frame(ZHANG)).status == "known"


def test_the_better_model_is_taken_up_until_someone_registers(open_store, sface_folder, caplog):
    def model_with(folder):
        store = open_store(models=folder)
        store.warm_up()
        return store.models().face

    assert model_with(None) == "dlib"
    assert "dlib's face weights" in caplog.text
    assert model_with(sface_folder) == "sface"
    register(open_store())
    assert model_with(sface_folder) == "dlib"


def test_a_store_whose_model_is_gone_says_so_and_makes_no_strangers_of_its_people(open_store, sface_folder):
    register(open_store(models=sface_folder))
    with pytest.raises(Unavailable, match="LAOYOU_MODELS"):
        open_store().faces.login(frame(ZHANG))


@pytest.mark.parametrize("form", ["PNG", "WEBP", "BMP", "turned", "large", "CMYK"])
def test_a_photo_as_phones_and_editors_save_it_is_recognised(laoyou, form):
    register(laoyou)
    picture, content, turned = Image.open(io.BytesIO(frame(ZHANG))), io.BytesIO(), Image.Exif()
    turned[0x0112] = 6
    if form == "turned":
        picture.rotate(90, expand=True).save(content, "JPEG", exif=turned)
    elif form in ("large", "CMYK"):
        (picture.resize((8000, 6000)) if form == "large" else picture.convert(form)).save(content, "JPEG")
    else:
        picture.save(content, form)
    assert laoyou.faces.login(content.getvalue()).status == "known"


@pytest.mark.parametrize(
    "content", [b"", b"not a picture", frame(ZHANG)[:2000], b"%!PS-Adobe-3.0 EPSF-3.0\n"], ids=len
)
def test_what_is_no_whole_picture_is_refused(content):
    with pytest.raises(Invalid, match="not a picture"):
        decode(content)


@pytest.mark.parametrize("side", [12_000, 20_000])
def test_a_small_file_of_very_many_pixels_is_refused(side):
    content = io.BytesIO()
    Image.new("1", (side, side)).save(content, "PNG")
    with pytest.raises(TooLarge, match="pixels"):
        decode(content.getvalue())
