"""Which of the default models are on this machine, without loading or fetching any."""

from dataclasses import dataclass
from pathlib import Path

from laoyou.models import catalog
from laoyou.models.picture import PictureModel
from laoyou.models.shelf import Shelf
from laoyou.models.text import TextModel


@dataclass(frozen=True, slots=True)
class Listed:
    job: str
    repository: str
    path: Path | None


def listed(shelf: Shelf, speech_model: str) -> list[Listed]:
    models = [
        ("faces", catalog.YUNET, catalog.YUNET.name),
        ("faces", catalog.SFACE, catalog.SFACE.name),
        ("text", catalog.TEXT_WEIGHTS, TextModel.name),
        ("pictures", catalog.PICTURE_WEIGHTS, PictureModel.name),
        ("speech", catalog.whisper(speech_model)[0], speech_model),
        ("voices", catalog.SEGMENTATION, catalog.SEGMENTATION.name),
        ("voices", catalog.VOICE, catalog.VOICE.name),
    ]
    return [Listed(job, file.repository, shelf.find(name)) for job, file, name in models]
