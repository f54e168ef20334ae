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

_SIGLIP = "google/siglip2-base-patch16-224"
_SIGLIP_REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
PICTURE_WEIGHTS = ModelFile(
    "siglip2-base.safetensors",
    _SIGLIP,
    "model.safetensors",
    "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
    _SIGLIP_REVISION,
)
PICTURE_VOCABULARY = ModelFile(
    "siglip2-base.spm",
    _SIGLIP,
    "tokenizer.model",
    "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
    _SIGLIP_REVISION,
)

_WHISPER_SMALL = {
    "model.safetensors": "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
    "generation_config.json": "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
}
_WHISPER_SMALL_REVISION = "973afd24965f72e36ca33b3055d56a652f456b4d"


def whisper(name: str) -> list[ModelFile]:
    """Its weights, its tokenizer, and its rules of generation."""
    is_default = name == "whisper-small"
    return [
        ModelFile(
            f"{name}.{path}",
            f"openai/{name}",
            path,
            sha256 if is_default else None,
            _WHISPER_SMALL_REVISION if is_default else "main",
        )
        for path, sha256 in _WHISPER_SMALL.items()
    ]


SEGMENTATION = ModelFile(
    "segmentation.onnx",
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    "733a93b6473d019a773298e08cefa686894b1854",
)
VOICE = ModelFile(
    "campplus.onnx",
    "csukuangfj/speaker-embedding-models",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    None,
)
