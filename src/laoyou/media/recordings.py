"""A recording or a soundtrack: what was said, by whom, and how."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from laoyou.domain.media import Moment, Voice
from laoyou.media import feeling, highlights, prosody
from laoyou.media.hearing import Hearing
from laoyou.media.speakers import Speakers
from laoyou.media.utterances import utterances
from laoyou.models.network import Vector
from laoyou.models.speech import RATE, SpeechModel
from laoyou.models.voices import SAME_VOICE, VoiceModel, likeness

PIECE = 40 * RATE
SETTLED_SECONDS = 60
"""With less of a speaker than this, how they sounded in earlier recordings counts too."""


class Recording:
    def __init__(self, speech: SpeechModel, voices: VoiceModel | None, start: int) -> None:
        """`start` is the sample at which the first piece lies."""
        self._hearing, self._speakers = Hearing(speech, start), Speakers(voices, start) if voices else None
        self._prosody: list[Vector] = [np.full((start // prosody.HOP, 2), np.nan, np.float32)]
        self._rest = np.zeros(0, np.float32)

    def take(self, piece: Vector, *, is_last: bool = False) -> None:
        self._hearing.take(piece, is_last=is_last)
        if self._speakers:
            self._speakers.take(piece, is_last=is_last)
        samples = np.concatenate([self._rest, piece])
        self._prosody.append(prosody.track(samples))
        self._rest = samples[len(samples) - len(samples) % prosody.HOP :].copy()

    def result(
        self, count: int | None, known: Sequence[Voice], sentiment: Callable[[str], float] | None
    ) -> tuple[list[Moment], list[Voice]]:
        """Speakers are numbered from 1, in the order in which they first speak."""
        self.take(np.zeros(0, np.float32), is_last=True)
        turns, vectors = self._speakers.found(count) if self._speakers else ([], np.zeros((0, 0), np.float32))
        said = utterances(self._hearing.words, turns)
        track = np.concatenate(self._prosody)
        sounds = [prosody.of_stretch(track, moment.start or 0, moment.end or 0) for moment in said]
        voices: dict[int | None, Voice] = {}
        for speaker in dict.fromkeys(moment.speaker for moment in said):
            own = [(m, sound) for m, sound in zip(said, sounds, strict=True) if m.speaker == speaker]
            seconds = round(sum((m.end or 0) - (m.start or 0) for m, _ in own), 2)
            voice = Voice(len(voices) + 1, seconds, vectors[speaker].tobytes() if len(vectors) else b"")
            voices[speaker] = _with_calm(voice, [sound for _, sound in own if sound is not None], known)
        moments = [
            replace(
                moment,
                speaker=(voice := voices[moment.speaker]).number,
                arousal=None if sound is None else feeling.arousal(sound, np.array(voice.calm, np.float32)),
                sentiment=sentiment(moment.text) if sentiment else None,
            )
            for moment, sound in zip(said, sounds, strict=True)
        ]
        return highlights.marked(moments), list(voices.values())


def _with_calm(voice: Voice, sounds: Sequence[Vector], known: Sequence[Voice]) -> Voice:
    """One angry voice note has no calm in it to be measured against."""
    if not sounds:
        return voice
    at_rest = feeling.calm(sounds)
    if voice.seconds < SETTLED_SECONDS and (earlier := list(_earlier(voice, known))):
        at_rest = feeling.calm([*earlier, at_rest])
    return replace(voice, calm=tuple(at_rest.round(2).tolist()))


def _earlier(voice: Voice, known: Sequence[Voice]) -> Iterator[Vector]:
    for other in known:
        if other.calm and likeness(voice.vector, other.vector) >= SAME_VOICE:
            yield np.array(other.calm, np.float32)
