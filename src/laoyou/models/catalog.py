"""Every file that laoyou may download."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ModelFile:
    name: str
    """Its name in the cache and in a `LAOYOU_MODELS` folder."""
    repository: str
    path: str
    sha256: str | None
    """Checked after a download, so a mirror need not be trusted."""
    revision: str = "main"


YUNET = ModelFile(
    "yunet.onnx",
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
SFACE = ModelFile(
    "sface.onnx",
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec.onnx",
    "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
)
AURAFACE = ModelFile("auraface.onnx", "fal/AuraFace-v1", "glintr100.onnx", None)
INSIGHTFACE_PACKS = {
    "buffalo_l": "w600k_r50.onnx",
    "buffalo_m": "w600k_r50.onnx",
    "buffalo_s": "w600k_mbf.onnx",
    "buffalo_sc": "w600k_mbf.onnx",
    "antelopev2": "glintr100.onnx",
}
"""The recognition network of each. They are licensed for research only, so laoyou never fetches them."""

_GRANITE = "ibm-granite/granite-embedding-107m-multilingual"
_GRANITE_REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
TEXT_WEIGHTS = ModelFile(
    "granite-107m.safetensors",
    _GRANITE,
    "model.safetensors",
    "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    _GRANITE_REVISION,
)
TEXT_VOCABULARY = ModelFile(
    "granite-107m.spm",
    _GRANITE,
    "sentencepiece.bpe.model",
    "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    _GRANITE_REVISION,
)
