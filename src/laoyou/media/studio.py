"""One file in, its moments out. A step whose model is missing is skipped, and named."""

import io
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from laoyou.domain.errors import Invalid, TooLarge, Unavailable, Unsupported
from laoyou.domain.media import Digest, MediaKind, Moment, Probe, Step, Voice
from laoyou.media import documents, film, formats, pixels, recordings, sound, writing
from laoyou.media.feeling import Sentiment
from laoyou.media.order import Order
from laoyou.media.passages import passages
from laoyou.media.probe import probe
from laoyou.media.tags import Tagger
from laoyou.models.lazy import Lazy
from laoyou.models.network import Vector
from laoyou.models.ocr import OcrModel
from laoyou.models.picture import PictureModel
from laoyou.models.shelf import Shelf
from laoyou.models.speech import RATE, SpeechModel, speech_in
from laoyou.models.text import TextModel
from laoyou.models.voices import VoiceModel

T = TypeVar("T")
Report = Callable[[float], None]
VOICE_SECONDS = (1, 60)


@dataclass(slots=True)
class _Work:
    order: Order
    moments: list[Moment] = field(default_factory=list)
    voices: list[Voice] = field(default_factory=list)
    duration: float | None = None
    skipped: dict[Step, str] = field(default_factory=dict)

    def model(self, step: Step, lazy: Lazy[T]) -> T | None:
        model = lazy.if_available()
        if model is None:
            self.skipped[step] = str(lazy.problem)
        return model


class Studio:
    def __init__(
        self, shelf: Shelf, speech_model: str, threads: int = 1, report: Report = lambda _: None
    ) -> None:
        def sight() -> tuple[PictureModel, Tagger]:
            return (model := PictureModel(shelf, threads)), Tagger(model)

        self._report = report
        self._sight = Lazy(sight)
        self._ocr = Lazy(lambda: OcrModel(threads))
        self._speech = Lazy(lambda: SpeechModel(shelf, speech_model, threads))
        self._voices = Lazy(lambda: VoiceModel(shelf, threads))
        self._sentiment = Lazy(lambda: Sentiment(TextModel(shelf)))

    def missing(self, steps: Collection[Step]) -> dict[Step, str]:
        """Of these steps, those whose model cannot be had, each with the reason."""
        models: dict[Step, Lazy[Any]] = {
            "pictures": self._sight,
            "speech": self._speech,
            "voices": self._voices,
            "meaning": self._sentiment,
        }
        return {
            step: str(lazy.problem)
            for step, lazy in models.items()
            if step in steps and not lazy.if_available()
        }

    def probe(self, path: Path, encoding: str | None) -> Probe:
        return probe(path, encoding)

    def see(self, content: bytes) -> Vector:
        picture = pixels.beginning(pixels.load(io.BytesIO(content)))
        if (sight := self._sight.if_soon()) is None:
            raise Unavailable(self._sight.problem or "The picture model is being fetched. Try again shortly.")
        return sight[0].see(picture)

    def still(self, path: Path, second: float | None, side: int) -> bytes:
        """A picture, or a video's frame, as a JPEG that any browser or model can open."""
        return pixels.as_jpeg(
            pixels.load(path, side) if second is None else film.frame_at(path, second), side
        )

    def read(self, order: Order) -> Digest:
        work, fault = _Work(order), None
        readers: dict[MediaKind, Callable[[_Work], None]] = {
            "image": self._picture,
            "document": self._document,
            "audio": self._timed,
            "video": self._timed,
        }
        try:
            readers[order.kind](work)
        except (Invalid, TooLarge, Unsupported) as error:
            fault = str(error)
        return Digest(tuple(work.moments), tuple(work.voices), work.duration, work.skipped, fault)

    def voice(self, path: Path) -> bytes:
        """The vector of a short recording of one person."""
        least, most = VOICE_SECONDS
        if formats.format_of(path).kind not in ("audio", "video"):
            raise Unsupported("The voice is not a recording. Send WAV, MP3, M4A, Ogg or WebM.")
        samples = next(sound.pieces(sound.blocks(path), most * RATE), np.zeros(1, np.float32))
        spoken = [samples[start:end] for start, end in speech_in(samples)]
        if sum(map(len, spoken)) < least * RATE:
            raise Invalid(
                "There is too little speech in the recording. Say a sentence or two.", code="no_voice"
            )
        return self._voices.get().embed(np.concatenate(spoken)).tobytes()

    def _picture(self, work: _Work) -> None:
        work.moments += self._look(work, pixels.load(work.order.path), Moment("look"))

    def _look(self, work: _Work, picture: Image.Image, look: Moment) -> Iterator[Moment]:
        if sight := work.model("pictures", self._sight):
            vector = sight[0].see(pixels.beginning(picture))
            kind, tags = ("photo", ()) if pixels.is_blank(picture) else sight[1](vector)
            look = replace(look, picture=vector.astype(np.float16).tobytes(), type=kind, tags=tags)
        is_photo, text = look.type == "photo", ""
        if look.scene is None or look.type not in (
            "photo",
            None,
        ):  # of a video, only slides and screens are read
            text = writing.read(self._ocr.get(), picture, is_photo=is_photo)
        yield look
        yield from (Moment("text", each, look.start, scene=look.scene) for each in passages(text))

    def _document(self, work: _Work) -> None:
        def scan(picture: Image.Image) -> str:
            return writing.read(self._ocr.get(), picture, is_photo=False)

        work.moments.extend(documents.read(work.order.path, work.order.encoding, scan, self._report))

    def _timed(self, work: _Work) -> None:
        seconds, is_whole = sound.measure(work.order.path)
        work.duration, share = round(seconds, 2), 0.5 if work.order.kind == "video" else 0
        faults = []
        for step, start, part in ((self._watch, 0, share), (self._listen, share, 1 - share)):
            try:
                if part:
                    step(work, partial(self._reached, start, part, seconds))
            except Invalid as error:  # the other half may be whole
                faults.append(error)
        if not (is_whole and seconds):
            raise Invalid(
                f"The file is cut off after {seconds:.0f} s. That much was read. Send the whole of it."
            )
        if faults:
            raise faults[0]

    def _reached(self, start: float, part: float, seconds: float, at: float) -> None:
        self._report(start + part * min(at / (seconds or 1), 1))

    def _watch(self, work: _Work, reached: Report) -> None:
        groups: list[list[Moment]] = []
        try:
            for key in film.keyframes(work.order.path, reached):
                look = Moment("look", start=round(key.start, 2), scene=key.scene, frame_at=round(key.at, 3))
                groups.append(list(self._look(work, key.frame, look)))
        finally:
            written: set[str] = set()
            for group, after in pairwise([*groups, [Moment("look", start=work.duration)]]):
                fresh = [moment for moment in group if moment.track == "look" or moment.text not in written]
                work.moments += [replace(moment, end=after[0].start) for moment in fresh]
                written = {moment.text for moment in group}

    def _listen(self, work: _Work, reached: Report) -> None:
        """The models load at the first speech, so a silent video downloads none."""
        recording, heard = None, 0
        try:
            for piece in sound.pieces(sound.blocks(work.order.path), recordings.PIECE):
                if recording is None and speech_in(piece):
                    if (speech := work.model("speech", self._speech)) is None:
                        return
                    recording = recordings.Recording(speech, work.model("voices", self._voices), heard)
                if recording:
                    recording.take(piece)
                reached((heard := heard + len(piece)) / RATE)
        finally:
            if recording:
                sentiment = work.model("meaning", self._sentiment)
                moments, work.voices = recording.result(work.order.speakers, work.order.known, sentiment)
                work.moments += moments
