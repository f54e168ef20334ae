import io

import pytest
from PIL import Image

from laoyou.language.gloss import glossed
from tests.fakes.files import film, page, saved, shape, shots
from tests.helpers import say, settle, show

SHAPES = [("red", "circle"), ("blue", "square"), ("green", "triangle")]


@pytest.fixture(autouse=True)
def _models(need):
    need("pictures")


@pytest.fixture
def album(store):
    say(store, "a", "I am allergic to peanuts.", "My sister lives in Leeds.", "我最喜欢喝绿茶。")
    return [show(store, saved(shape(*each))).media.id for each in SHAPES]


def best(store, query="", **wanted):
    return store.memory.search("a", query, 1, **wanted)[0]


def test_a_picture_is_found_by_words_in_either_language(store, album):
    for queries in (
        ["a red circle", "a blue square", "a green triangle"],
        ["红色的圆形", "蓝色的正方形", "绿色的三角形"],
    ):
        assert [best(store, query).media_id for query in queries] == album


def test_a_picture_is_found_by_a_picture_or_by_both(store, album):
    like_it = saved(shape("navy", "square", shift=20), "JPEG")
    assert best(store, image=like_it).media_id == album[1]
    assert best(store, "a green triangle", image=saved(shape("gray", "triangle"))).media_id == album[2]
    assert {result.kind for result in store.memory.search("a", image=like_it)} == {"image"}


def test_pictures_do_not_crowd_out_what_was_said(store, album):
    for query, answer in {"What am I allergic to?": "peanuts", "我喜欢喝什么？": "绿茶"}.items():
        found = store.memory.search("a", query)
        assert answer in found[0].text
        assert not any(result.relevant for result in found if result.kind == "image")


def test_another_person_and_another_avatar_find_none(store, album):
    say(store, "b", "hello")
    assert not store.memory.search("b", "a red circle", kinds=["image"])
    assert not store.memory.search("b", media_id=album[0])
    assert not store.memory.search("a", "a red circle", avatar_id="nurse")


def test_a_screenshot_is_read_typed_and_found_once(store, album):
    record = show(store, saved(page({40: "快递取件码是 7319", 120: "Order 55802 has shipped"})))
    assert record.text.replace(" ", "") == "快递取件码是7319\nOrder55802hasshipped"
    assert (kind := record.on("look")[0].type) != "photo"
    assert "7319" in record.caption
    for query in ("取件码是多少", "What was the order number on that screenshot?"):
        found = store.memory.search("a", query)
        assert "55802" in found[0].text
        assert [result.media_id for result in found].count(record.media.id) == 1
    assert record.media.id in {result.media_id for result in store.memory.search("a", tags=[kind])}


def test_a_tag_is_in_both_languages_and_filters(store, album):
    tag = store.media.get(album[0]).on("look")[0].tags[0]
    found = [
        {result.media_id for result in store.memory.search("a", tags=[name])} for name in (tag.en, tag.zh)
    ]
    assert album[0] in found[0]
    assert found[0] == found[1]
    assert not store.memory.search("a", tags=["no such tag"])


def test_a_very_long_screenshot_is_read_to_its_end_and_no_line_twice(store):
    lines = {
        50: "First line 1001",
        1_285: "Across a seam 2002",
        9_000: "中间的一行",
        19_900: "Last line 4004",
    }
    text = show(store, saved(page(lines, (720, 20_000)))).text
    assert text.replace(" ", "").split("\n") == [line.replace(" ", "") for line in lines.values()]


@pytest.mark.parametrize("width", [1_900, 6_000])
def test_a_wide_banner_loses_no_character(store, width):
    text = "欢迎各位来宾参加今年的春季产品发布会祝大家身体健康"[: width // 240]
    assert show(store, saved(page({100: text}, (width, 500), height=230))).text.replace(" ", "") == text


def test_exif_rotation_and_white_on_transparency(store):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = saved(page({40: "Top line", 200: "Bottom line"}).rotate(90, expand=True), "JPEG", exif=exif)
    assert show(store, sideways).text == "Top line\nBottom line"
    assert (
        show(store, saved(page({40: "白色的字"}, ink="white", ground=(0, 0, 0, 0), mode="RGBA"))).text
        == "白色的字"
    )


def test_a_blank_picture_gets_no_tags_and_no_text(store):
    record = show(store, saved(Image.new("RGB", (1, 1))))
    assert (record.media.status, record.tags, record.text) == ("done", [], "")


GROUNDS = [
    shape(*each, ground=ground) for each, ground in zip(SHAPES, ("white", "yellow", "black"), strict=True)
]


def test_a_silent_video_is_found_at_its_scene(store):
    record = show(store, film(shots(*GROUNDS)))
    assert (record.media.status, record.text, record.media.skipped) == ("done", "", {})
    assert [round(scene.start) for scene in record.scenes] == [0, 2, 4]
    assert [line[:4] for line in record.summary.split("\n")] == ["0:00", "0:02", "0:04"]
    found = best(store, "Find the part of the video with the blue square")
    assert (found.kind, round(found.start), round(found.end)) == ("video", 2, 4)
    frame = Image.open(io.BytesIO(store.media.still(found.media_id, second=found.start + 0.5, side=100)))
    assert frame.width == 100
    assert frame.getpixel((50, 37))[2] > 200


@pytest.fixture
def sighted(nearby, open_store, llm):
    llm.reply = "A stop sign without any writing."
    return open_store(vision_model="eyes", **llm.settings)


def test_no_picture_is_sent_unless_a_vision_model_is_set(talking, llm):
    talking.chat.reply("a", "What is this?", media_ids=[talking.media.add("a", saved(GROUNDS[0]))])
    assert not llm.sights()
    assert "The user showed a picture" in llm.last_chat()


def test_a_vision_model_captions_with_the_question_in_mind(sighted, llm):
    record = show(sighted, saved(GROUNDS[0]), context="Which sign is this?")
    assert record.caption == llm.reply == best(sighted, "stop sign", kinds=["image"]).text
    assert (llm.chats[0]["model"], llm.sights()) == ("eyes", [(1, '{"said": ["Which sign is this?"]}')])
    llm.reply = "It is about a foot wide."
    sighted.chat.reply("a", "How large is it?", media_ids=[record.media.id])
    assert "How large is it?" in llm.sights()[-1][1]
    assert "a foot wide" in llm.last_chat()


def test_a_vision_model_tells_each_scene_and_a_summary_follows(sighted, llm):
    llm.distort = lambda _, request: f"Answer {len(llm.chats)}."
    drifting = [(n / 10, shape("black", "square", shift=2 * n - 90)) for n in range(80)]
    record = show(sighted, film([*drifting, *((8 + at, each) for at, each in shots(GROUNDS[1]))]))
    assert [scene.keyframes[0].text for scene in record.scenes] == ["Answer 1.", "Answer 2."]
    assert [count for count, _ in llm.sights()] == [len(scene.keyframes) for scene in record.scenes]
    assert len(record.scenes[0].keyframes) > 1
    assert record.summary == "Answer 3."
    assert llm.last_chat().index("Answer 1.") < llm.last_chat().index("Answer 2.")


@pytest.mark.parametrize("status", [400, 500])
def test_a_failing_vision_model_is_named_and_tried_again(sighted, llm, open_store, status):
    llm.distort = lambda *_: status
    record = sighted.media.wait(sighted.media.add("a", saved(GROUNDS[0])), 30)
    assert record.media.status == "done"
    assert str(status) in record.media.skipped["description"]
    assert best(sighted, "a red circle").media_id == record.media.id
    sighted.close()
    llm.distort = lambda answer, _: answer
    again = open_store(vision_model="eyes", **llm.settings)
    settle(again, "a")
    record = again.media.get(record.media.id)
    assert (record.caption, record.media.skipped) == (llm.reply, {})


@pytest.mark.parametrize(
    ("chinese", "english"),
    [
        ("一只狗在草地上奔跑", "a dog running on grass"),
        ("戴眼镜的老人", "old person wearing glasses"),
        ("iPhone", "iphone"),
    ],
)
def test_a_gloss_has_english_order(chinese, english):
    assert glossed(chinese, lambda _, senses: senses[0]) == english
