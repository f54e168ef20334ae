import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from laoyou import LaoyouError
from laoyou.domain.errors import Invalid, TooLarge, Unsupported
from laoyou.language.terms import tokens_in
from laoyou.media import film as films
from laoyou.media import pixels, sound
from laoyou.media.passages import PASSAGE_TOKENS, passages
from laoyou.media.probe import probe
from tests.fakes.files import RATE, film, heic, page, pdf, recording, saved, shape, shots, silence, silk
from tests.fakes.loopback import Loopback
from tests.helpers import show

RED = shape("red", "circle")
TONE = (0.3 * np.sin(np.arange(8 * RATE) * 2 * np.pi * 220 / RATE)).astype(np.float32)
SOUNDS = {
    "wav": lambda: recording(TONE),
    "mp3": lambda: recording(TONE, kind="mp3", codec="libmp3lame"),
    "m4a": lambda: recording(TONE, kind="mp4", codec="aac", movflags="frag_keyframe+empty_moov"),
    "flac": lambda: recording(TONE, kind="flac", codec="flac"),
    "ogg": lambda: recording(TONE, kind="ogg", codec="libopus"),
    "webm": lambda: recording(TONE, kind="webm", codec="libopus"),
    "a browser's webm": lambda: recording(TONE, kind="webm", codec="libopus", live="1"),
    "silk": lambda: silk(TONE),
}


@pytest.fixture
def on_disk(tmp_path):
    def write(content):
        (path := tmp_path / "misleading.txt").write_bytes(content)
        return path

    return write


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "BMP", "HEIC"])
def test_a_picture_is_known_by_its_content(on_disk, kind):
    path = on_disk(heic(RED) if kind == "HEIC" else saved(RED, kind))
    assert probe(path, None).mime == f"image/{kind.lower()}"
    assert np.allclose(pixels.load(path).getpixel((160, 120)), (255, 0, 0), atol=30)


@pytest.mark.parametrize("kind", SOUNDS)
def test_a_recording_is_decoded_whole(on_disk, kind):
    path = on_disk(SOUNDS[kind]())
    samples = np.concatenate(list(sound.blocks(path)))
    assert probe(path, None).kind == "audio"
    assert sound.measure(path) == (pytest.approx(8, abs=0.3), True)
    assert np.abs(np.fft.rfft(samples[RATE // 2 :][:RATE])).argmax() == pytest.approx(220, abs=2)


def test_amr_is_decoded(on_disk):
    path = on_disk(b"#!AMR\n" + (b"\x3c" + bytes(31)) * 100)  # frames of 20 ms
    assert probe(path, None).mime == "audio/amr"
    assert sum(map(len, sound.blocks(path))) == pytest.approx(2 * RATE, abs=100)


@pytest.mark.parametrize("kind", SOUNDS)
def test_a_cut_off_recording_says_so(store, kind):
    content = SOUNDS[kind]()
    file = show(store, content[: len(content) * 3 // 5 + 1]).media
    assert file.status == "failed"
    assert "cut off" in file.error


@pytest.mark.parametrize(
    ("kind", "codec"), [("mp4", "mpeg4"), ("mov", "mpeg4"), ("matroska", "mpeg4"), ("webm", "libvpx")]
)
def test_a_video_is_known_by_its_content(on_disk, kind, codec):
    path = on_disk(film(shots(RED), silence(2), kind, codec))
    assert probe(path, None).kind == "video"
    assert sound.measure(path) == (pytest.approx(2, abs=0.3), True)


def test_a_video_is_turned_as_a_player_turns_it(on_disk):
    picture = Image.new("RGB", (320, 240), "blue")
    picture.paste("red", (0, 0, 320, 60))
    upright = films.frame_at(on_disk(film(shots(picture), rotation=-90)), 1)  # a phone held upright
    assert upright.size == (240, 320)
    assert np.allclose(upright.getpixel((220, 160)), (255, 0, 0), atol=30)


def test_scenes_follow_timestamps_and_not_frame_counts(on_disk):
    blue = shape("blue", "square", ground="black")
    frames = (
        [(n / 30, RED) for n in range(30)]
        + [(1 + n, RED) for n in range(6)]
        + [(7 + n / 5, blue) for n in range(10)]
    )
    assert [key.start for key in films.keyframes(on_disk(film(frames)), lambda _: None)] == [
        0,
        pytest.approx(7, abs=0.1),
    ]


@pytest.mark.parametrize(
    ("content", "error", "cause"),
    [
        (b"", Invalid, "empty"),
        (b" \n", Invalid, "blank"),
        (b"PK\x03\x04\0\0", Unsupported, "no picture, recording"),
        (b"\xff\xd8\xff\xe0\0", Invalid, "damaged"),
        (b"%PDF-1.4\nnothing", Invalid, "damaged"),
        (b"\0\0\0\x18ftypmp42" + bytes(200), Invalid, "damaged"),
        ("中文笔记".encode("gb18030"), Invalid, "gb18030"),
    ],
)
def test_what_is_plainly_wrong_is_refused_and_leaves_nothing(store, data, content, error, cause):
    with pytest.raises(error, match=cause):
        store.media.add("a", content)
    assert not list((data / "media").iterdir())
    assert not store.people.list().items


def test_a_cut_off_picture_ends_failed(store):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8))
    assert "cut off" in show(store, saved(noise, "JPEG")[:5_000]).media.error


def claiming(width, height):
    content = bytearray(saved(RED))
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = zlib.crc32(content[12:29]).to_bytes(4)
    return bytes(content)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_the_limit_on_pixels_lies_above_a_200_megapixel_photo(on_disk):
    assert probe(on_disk(claiming(16_320, 12_240)), None).kind == "image"
    for side in (17_000, 90_000):
        with pytest.raises(TooLarge, match="pixels"):
            probe(on_disk(claiming(side, side)), None)


def test_the_limit_on_length_lies_above_a_long_meeting(on_disk):
    assert probe(on_disk(film([(0, RED), (5 * 3_600, RED)], kind="matroska")), None).duration > 4 * 3_600
    with pytest.raises(TooLarge, match="hours"):
        probe(on_disk(film([(0, RED), (13 * 3_600, RED)], kind="matroska")), None)


class Counting(Loopback):
    requests = 0

    def handle(self, http):
        self.requests += 1
        http.start(404)


def test_a_playlist_is_only_text(store, tmp_path):
    (secret := tmp_path / "secret.wav").write_bytes(recording(TONE))
    with Counting() as server:
        for playlist in (
            f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:8,\n{server.origin}/a.ts\n#EXT-X-ENDLIST\n",
            f"ffconcat version 1.0\nfile '{secret}'\n",
        ):
            record = show(store, playlist.encode(), name="film.mp4")
            assert (record.media.kind, record.media.duration) == ("document", None)
        assert not server.requests


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("周五开会。\n带上预算表。".encode(), None),
        ("周五开会。\r\n带上预算表。\r\n".encode("utf-8-sig"), None),
        ("周五开会。\r\n带上预算表。".encode("utf-16"), None),
        ("周五开会。\n带上预算表。".encode("gb18030"), "gb18030"),
    ],
)
def test_text_reads_the_same_however_it_was_saved(store, content, encoding):
    assert show(store, content, encoding=encoding).text == "周五开会。\n带上预算表。"


def test_a_pdf_is_found_by_its_page(store):
    record = show(
        store, pdf("The lease runs until the end of March.", "The boiler is serviced by Hartley and Sons.")
    )
    (best,) = store.memory.search("a", "Who looks after the boiler?", 1)
    assert (best.kind, best.page, best.media_id) == ("document", 2, record.media.id)
    assert "lease" in record.summary


def test_a_scanned_pdf_is_read(store):
    assert "48213" in show(store, saved(page({60: "Invoice 48213 is due"}), "PDF")).text


@given(
    st.lists(
        st.sampled_from(["Word ", "句子", "。", ". ", "\n", "\n\n", "# ", "x" * 400, "，"]), max_size=150
    )
)
def test_passages_lose_nothing_and_stay_short(parts):
    cut = list(passages(text := "".join(parts)))
    assert "".join("".join(cut).split()) == "".join(text.split())
    assert all(tokens_in("".join(each.split())) <= 3 * PASSAGE_TOKENS for each in cut)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    made = [
        saved(RED, "JPEG"),
        pdf("x"),
        film(shots(RED, seconds=1)),
        *(SOUNDS[k]() for k in ("ogg", "silk", "m4a")),
    ]
    return tmp_path_factory.mktemp("damaged") / "file", made


@given(st.integers(0, 5), st.integers(0, 2_000), st.binary(max_size=8), st.integers(1, 4_000))
def test_a_damaged_file_is_refused_in_our_own_words(samples, number, place, junk, length):
    path, made = samples
    path.write_bytes((made[number][:place] + junk + made[number][place + len(junk) :])[:length])
    try:
        assert probe(path, None).mime.partition("/")[0] in ("image", "audio", "video", "text", "application")
    except LaoyouError as error:
        assert str(error).endswith(".")
