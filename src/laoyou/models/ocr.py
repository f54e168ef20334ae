"""Chinese and English writing in a picture, by PaddleOCR's networks, which come with RapidOCR."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

LONGEST_SIDE = 1_120
"""Lines are found at this size, and read from the picture at its own."""
_NETWORKS = {"Det": "*det*.onnx", "Cls": "*cls*.onnx", "Rec": "*rec*.onnx"}


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    top: float
    right: float
    bottom: float


class OcrModel:
    def __init__(self, threads: int = 1) -> None:
        from rapidocr import RapidOCR

        # Given no paths, it would fetch from a host of its own whatever it thought was missing.
        folder = Path(str(files("rapidocr") / "models"))
        self._engine: Any = RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_preprocess_img": False,
                "Global.text_score": 0.7,
                "Det.limit_type": "max",
                "Det.limit_side_len": LONGEST_SIDE,
                "Rec.rec_batch_num": 1,  # in a batch, each line is padded to the longest
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
                "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
                **{f"{part}.model_path": str(min(folder.glob(name))) for part, name in _NETWORKS.items()},
            }
        )

    def has_writing(self, picture: Image.Image) -> bool:
        return self._engine(_bgr(picture), use_cls=False, use_rec=False).boxes is not None

    def read(self, picture: Image.Image) -> list[Line]:
        found = self._engine(_bgr(picture), use_cls=True, use_rec=True)
        return [
            Line(text, *box.min(axis=0).tolist(), *box.max(axis=0).tolist())
            for text, box in (zip(found.txts, found.boxes, strict=True) if found.txts else ())
        ]


def _bgr(picture: Image.Image) -> np.ndarray:
    """The networks need 32 pixels each way."""
    pixels = np.asarray(picture)[..., ::-1]
    rows, columns = (max(64, max(picture.size) // 16) - side for side in pixels.shape[:2])
    return np.pad(pixels, ((0, max(rows, 0)), (0, max(columns, 0)), (0, 0)), mode="edge")
