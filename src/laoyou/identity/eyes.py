"""Which face model a store sees with, and what it sees in a still picture."""

import logging
from collections.abc import Sequence

import numpy as np

from laoyou.domain.errors import Invalid, Unavailable
from laoyou.domain.faces import Verdict
from laoyou.domain.limits import FRAMES_AT_ONCE, check_count
from laoyou.identity.frames import decode
from laoyou.identity.glimpse import Glimpse
from laoyou.identity.matching import speaker
from laoyou.identity.thresholds import Thresholds
from laoyou.models.faces import FaceModel, Pixels
from laoyou.models.network import Vector
from laoyou.models.shelf import Shelf

log = logging.getLogger(__name__)


def load_model(shelf: Shelf, choice: str) -> FaceModel:
    if choice == "dlib":
        from laoyou.models.dlib_faces import Dlib

        return Dlib()
    from laoyou.models.onnx_faces import OnnxFaces

    return OnnxFaces(shelf, choice)


def choose_model(shelf: Shelf, choice: str | None) -> FaceModel:
    """With no choice, the default if it can be had."""
    if choice is None:
        try:
            return load_model(shelf, "sface")
        except Unavailable as error:
            log.warning("%s", error)
    if choice in (None, "dlib"):
        log.warning(
            "Using dlib's face weights, which are weaker: people will be asked their name more often. %s",
            "Set LAOYOU_FACE_MODEL=sface to move on."
            if choice
            else "Until someone registers, each start tries the hub again.",
        )
    return load_model(shelf, choice or "dlib")


def look_at(model: FaceModel, pixels: Pixels) -> Glimpse | Verdict:
    """The speaker's face, or why there is none."""
    face = speaker(model.detect(pixels), pixels.shape[1])
    return face if isinstance(face, Verdict) else Glimpse(model, pixels, face)


def looks_of_one(model: FaceModel, pictures: Sequence[bytes], limits: Thresholds) -> Vector:
    """The faces to register. Were two people mixed in one record, each would be told the other's life."""
    check_count("The number of frames", len(pictures), FRAMES_AT_ONCE)
    seen = [look_at(model, decode(picture).pixels) for picture in pictures]
    usable = [glimpse.look for glimpse in seen if not isinstance(glimpse, Verdict) and glimpse.is_clear]
    if not usable:
        if Verdict.AMBIGUOUS in seen:
            raise Invalid("Several faces are in the frame. Send one of the person alone.", code="ambiguous")
        raise Invalid(
            "No usable face was found. Face the camera, close, still and in good light.", code="no_face"
        )
    looks = np.stack(usable)
    alike = looks @ looks.T >= min(limits.same_sitting, limits.familiar)
    if not np.linalg.matrix_power(alike, len(looks)).all():  # each leads to every other, by like faces
        raise Invalid("The frames do not all show the same person. Send only theirs.", code="mixed_faces")
    return looks
