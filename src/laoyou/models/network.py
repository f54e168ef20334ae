from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from laoyou.domain.errors import Unavailable

Vector = NDArray[np.float32]


def unit(vectors: Vector) -> Vector:
    scaled: Vector = vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-12)[..., None]
    return scaled


class Network:
    """An ONNX model with one input. By default it runs on the caller's thread: requests share the cores."""

    def __init__(self, path: Path, entries: dict[str, str] | None = None, threads: int = 1) -> None:
        import onnxruntime
        from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidGraph, InvalidProtobuf

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        for name, value in (entries or {}).items():
            options.add_session_config_entry(name, value)
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except (Fail, InvalidGraph, InvalidProtobuf):
            raise Unavailable(f"{path} is not a whole ONNX model. Delete or replace it.") from None
        self._input: str = self._session.get_inputs()[0].name
        self.shape: list[int | str | None] = self._session.get_inputs()[0].shape

    def __call__(self, values: Vector) -> Vector:
        output: Vector = self._session.run(None, {self._input: values})[0]
        return output
