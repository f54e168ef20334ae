import json
from functools import partial
from itertools import pairwise
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from laoyou.domain.errors import Invalid, Unauthorized
from laoyou.domain.media import Digest
from laoyou.language.terms import tokens_in
from laoyou.media import highlights, sound
from laoyou.media.feeling import Sentiment
from laoyou.media.speakers import Turn
from laoyou.media.utterances import utterances
from laoyou.models.speech import Heard
from tests.fakes.files import RATE, film, recording, shape, shots, silence, silk, spoken
from tests.helpers import exported, files_holding, show

MAN, WOMAN = "en-us", "en-us+f4"
LINES = [
    ("Good morning, today we will talk about the budget for next year.", MAN),
    ("I think that we should buy three new computers for the office.", WOMAN),
    ("The meeting with the bank will be on Friday afternoon.", MAN),
    ("Please remember to water the flowers in the garden.", WOMAN),
]
PIN = "280417"


def conversation(lines=LINES, pause=1):
    pieces = [piece for line in lines for piece in (silence(pause), spoken(*line))]
    return pieces, (np.cumsum([len(piece) for piece in pieces]) / RATE)[::2].tolist()


def note(voice):
    return recording(spoken("Hello, this is what my voice sounds like when I am talking to you.", voice))


@pytest.fixture
def hearing(store, need):
    need("speech", "voices", "meaning")
    return store


@pytest.fixture
def meeting(hearing):
    return show(hearing, recording(*conversation()[0]))


def test_each_sentence_has_its_time_its_words_and_its_speaker(hearing, meeting):
    said = meeting.on("speech")
    assert [moment.start for moment in said] == pytest.approx(conversation()[1], abs=0.5)
    assert [moment.speaker for moment in said] == [1, 2, 1, 2]
    for moment in said:
        assert " ".join(word.text for word in moment.words) == moment.text
        assert all(
            moment.start <= one.start <= other.start <= moment.end for one, other in pairwise(moment.words)
        )
    (found,) = hearing.memory.search("a", "When do we see the bank?", 1)
    assert (found.kind, found.start, found.text) == ("audio", said[2].start, said[2].text)


def test_a_speaker_count_is_obeyed_even_when_given_later(hearing, meeting):
    again = show(hearing, recording(*conversation()[0]), speakers=1)
    assert (again.media.id, len(again.voices)) == (meeting.media.id, 1)


def test_a_speaker_is_named_and_found_by_name_or_voice(hearing, meeting):
    hers = [moment.text for moment in meeting.on("speech") if moment.speaker == 2]
    hearing.media.name_speaker(meeting.media.id, 2, "Marta")
    assert [result.text for result in hearing.memory.search("a", speaker="marta")] == hers
    assert [result.text for result in hearing.memory.search("a", voice=note(WOMAN))] == hers
    assert {result.speaker_name for result in hearing.memory.search("a", "What did Marta say?", 2)} == {
        "Marta"
    }
    assert "Marta: " in hearing.media.get(meeting.media.id).summary
    assert "Marta: " in hearing.memory.context("a", query="Who wanted to buy new computers?")
    assert [voice.name for voice in show(hearing, note(WOMAN)).voices] == [None]  # she never agreed to that


def test_an_enrolled_voice_is_named_in_their_own_recordings_only(hearing, meeting, data):
    hearing.people.add("Tom", "a")
    with pytest.raises(Invalid, match="consent"):
        hearing.voices.enrol("a", note(MAN), consent=False)
    hearing.voices.enrol("a", note(MAN), consent=True)
    assert [voice.name for voice in hearing.media.get(meeting.media.id).voices] == ["Tom", None]
    assert show(hearing, note(MAN)).voices[0].name == "Tom"
    assert show(hearing, note(MAN), "b").voices[0].name is None
    profile = json.loads(exported(hearing, "a").read("profile.json"))
    assert not files_holding(data, np.float32(profile["voice"]).tobytes())
    hearing.voices.withdraw("a")
    assert not hearing.memory.search("a", speaker="Tom")
    profile = json.loads(exported(hearing, "a").read("profile.json"))
    assert profile["voice"] is None
    assert profile["consents"][0]["withdrawn_at"]


def test_a_voice_lets_nobody_in_without_their_pin(hearing):
    hearing.people.add("Tom", "a")
    hearing.voices.enrol("a", note(MAN), consent=True)
    with pytest.raises(Unauthorized):
        hearing.voices.log_in(note(MAN), "Tom")
    hearing.people.set_pin("a", PIN)
    for voice, answer in ((MAN, "Tom"), (MAN, "999111"), (WOMAN, PIN)):
        with pytest.raises(Unauthorized):
            hearing.voices.log_in(note(voice), answer)
    assert hearing.voices.log_in(recording(spoken(*LINES[0])), PIN).user.user_id == "a"


def test_voices_survive_a_merge(hearing, meeting):
    hearing.people.add("Tom", "b")
    hearing.people.merge("b", "a")
    assert len(hearing.memory.search("b", voice=note(WOMAN))) == 2


def test_a_raised_voice_is_a_key_moment_and_answers_who_got_upset(hearing):
    lines = [(text, MAN) for text, _ in LINES]
    lines.insert(2, ("This is terrible and I am very angry about it.", MAN, 95))
    record = show(hearing, recording(*conversation(lines)[0]), speakers=1)
    (peak,) = [moment for moment in record.on("speech") if moment.key == "emotion"]
    assert "angry" in peak.text
    assert peak.sentiment < 0
    assert peak.arousal > 0.6 > max(moment.arousal for moment in record.on("speech") if moment != peak)
    assert hearing.memory.search("a", "Who got upset in today's meeting?", 1)[0].start == peak.start


def test_nothing_is_heard_in_silence_noise_or_a_tone(hearing):
    noise = np.random.default_rng(0).normal(0, 0.05, 10 * RATE).astype(np.float32)
    record = show(
        hearing, recording(silence(10), noise, np.sin(np.arange(RATE * 5, dtype=np.float32) / 9) / 4)
    )
    assert (record.media.status, record.text) == ("done", "")


def test_a_sentence_across_two_pieces_keeps_its_time(hearing):
    said = show(hearing, recording(silence(38), spoken(*LINES[2]), silence(45), spoken(*LINES[3]))).on(
        "speech"
    )
    assert [round(moment.start) for moment in said] == [38, round(83 + len(spoken(*LINES[2])) / RATE)]
    assert "Friday" in said[0].text


def test_a_wechat_note_and_a_soundtrack_take_the_same_path(hearing, need):
    need("pictures")
    assert "Friday" in show(hearing, silk(spoken(*LINES[2])), name="note.amr").text
    show(hearing, film(shots(shape("red", "circle"), seconds=7), np.append(silence(2), spoken(*LINES[3]))))
    (found,) = hearing.memory.search("a", "water the flowers", 1)
    assert (found.kind, round(found.start)) == ("video", 2)


def test_what_was_forgotten_stays_so_when_the_file_is_read_again(hearing, meeting):
    hearing.memory.delete("a", hearing.memory.search("a", "the bank", 1)[0].id)
    show(hearing, recording(*conversation()[0]), speakers=2)
    assert [("bank" in result.text) for result in hearing.memory.search("a", "the bank")] == [False] * 3


def heard(text, span=1):
    return [
        Heard(word, number / 4, (number + 1) / 4, 0.9, span) for number, word in enumerate(text.split("|"))
    ]


def test_a_transcript_is_simplified_with_whole_numbers():
    said = utterances(heard("電話|是|1| 3| 8| 5| 8| 2| 3| 1| 7,|記住|了嗎?"), [])
    assert [moment.text for moment in said] == ["电话是138582317,记住了吗？"]


def test_a_homophone_is_forgiven(store, monkeypatch, studio):
    texts = ["会议改到下午三点。", "让杨成宇去都将眼出差。", "记得带上预算表。"]
    said = tuple(moment for text in texts for moment in utterances(heard(text), []))
    monkeypatch.setattr(studio, "read", lambda _: Digest(said))
    show(store, recording(silence(1)))
    (found,) = store.memory.search("a", "阳澄雨", 1)
    assert (found.text, found.relevant) == (texts[1], True)


@given(
    st.lists(
        st.tuples(st.sampled_from([" so", " well,", " yes.", "好", "。"]), st.floats(0, 2)), max_size=80
    ),
    st.randoms(),
)
def test_every_word_lands_in_one_sentence_in_order(spoken_words, random):
    starts = np.cumsum([0.3 + pause for _, pause in spoken_words]).tolist()
    words = [
        Heard(text, start, start + 0.3, 1, 1) for (text, _), start in zip(spoken_words, starts, strict=True)
    ]
    said = list(utterances(words, [Turn(n * 3, n * 3 + 3, random.randrange(3)) for n in range(40)]))
    assert [word.text for moment in said for word in moment.words] == [word.text.strip() for word in words]
    assert all(
        moment.start <= word.start <= word.end <= moment.end for moment in said for word in moment.words
    )
    for speaker in range(3):
        own = [moment for moment in said if moment.speaker == speaker]
        assert all(one.end <= other.start + 0.02 for one, other in pairwise(own))


@given(st.lists(st.integers(0, 50), max_size=30), st.integers(1, 40))
def test_pieces_hold_all_the_sound_and_stay_small(sizes, length):
    whole = np.arange(sum(sizes), dtype=np.float32)
    pieces = list(sound.pieces(np.split(whole, np.cumsum(sizes)), length))
    assert [sample for piece in pieces for sample in piece] == whole.tolist()
    assert all(len(piece) < 2 * length for piece in pieces)


@given(st.lists(st.text("预算会议 budget", min_size=1, max_size=60), max_size=60), st.integers(60, 400))
def test_a_gist_fits_and_keeps_the_order(texts, tokens):
    chosen = highlights.gist(texts, tokens)
    assert chosen == sorted(set(chosen))
    assert sum(tokens_in(texts[place]) for place in chosen) <= tokens
    if sum(map(tokens_in, texts)) <= tokens:
        assert len(chosen) == len(texts)


def test_sentiment_has_the_sign_of_the_words(text_model):
    judge = Sentiment(text_model)
    signs = {
        "太好了，终于通过了！": 1,
        "我很不满意。": -1,
        "What a lovely day!": 1,
        "I am not happy.": -1,
        "It is in room four.": 0,
    }
    assert {text: np.sign(judge(text)) for text in signs} == signs


@pytest.mark.parametrize("language", ["zh", "en"])
def test_a_model_that_will_not_stop_runs_out_of_room_and_does_not_crash(studio, need, monkeypatch, language):
    need("speech")
    speech = studio._speech.get()
    engine, end = speech._model.model, speech._model.hf_tokenizer.token_to_id("<|endoftext|>")
    endless = Mock(wraps=engine, is_multilingual=True, device=engine.device, device_index=engine.device_index)
    endless.generate = partial(engine.generate, suppress_tokens=[-1, end])
    monkeypatch.setattr(speech._model, "model", endless)
    monkeypatch.setattr(speech, "_language", lambda _: language)
    (words,) = speech.hear([[np.tile(spoken(*LINES[0]), 4)]])
    assert all(0 <= word.start <= word.end < 30 for word in words)
