"""Which face model a store sees with, and what it sees in a picture."""

import logging
from collections.abc import Sequence

import numpy as np

from laoyou.domain.errors import Invalid, Unavailable
from laoyou.domain.faces import Verdict
from laoyou.domain.limits import FRAMES_AT_ONCE, check_count
from laoyou.identity.frames import decode
from laoyou.identity.matching import THRESHOLDS, speaker
from laoyou.models.faces import FaceModel
from laoyou.models.network import Vector
from laoyou.models.shelf import Shelf

log = logging.getLogger(__name__)


def choose_model(shelf: Shelf, in_use: str | None) -> FaceModel:
    """No face image is kept to enrol again from, so a store stays with the model that made its templates."""
    if in_use != "dlib":
        from laoyou.models.sface import SFace

        try:
            return SFace(shelf)
        except Unavailable as error:
            if in_use:
                raise
            log.warning("%s", error)
    from laoyou.models.dlib_faces import Dlib

    log.warning(
        "Using dlib's face weights, which are weaker: people will be asked their name more often. %s",
        "This store stays with them, as people have registered."
        if in_use
        else "Until someone registers, each start tries the hub again.",
    )
    return Dlib()


def look_at(model: FaceModel, picture: bytes) -> Vector | Verdict:
    """The speaker's face, or why there is none."""
    pixels = decode(picture).pixels
    face = speaker(model.detect(pixels))
    return face if isinstance(face, Verdict) else model.embed(pixels, face)


def looks_of_one(model: FaceModel, pictures: Sequence[bytes]) -> Vector:
    """The faces to register. Were two people mixed in one record, each would be told the other's life."""
    check_count("The number of frames", len(pictures), FRAMES_AT_ONCE)
    seen = [look_at(model, picture) for picture in pictures]
    usable = [look for look in seen if not isinstance(look, Verdict)]
    if not usable:
        if Verdict.AMBIGUOUS in seen:
            raise Invalid("Several faces are in the frame. Send one of the person alone.", code="ambiguous")
        raise Invalid("No usable face was found. Face the camera, closer and in good light.", code="no_face")
    looks = np.stack(usable)
    limits = THRESHOLDS[model.name]
    alike = looks @ looks.T >= min(limits.same_sitting, limits.familiar)
    if not np.linalg.matrix_power(alike, len(looks)).all():  # each leads to every other, by like faces
        raise Invalid("The frames do not all show the same person. Send only theirs.", code="mixed_faces")
    return looks
