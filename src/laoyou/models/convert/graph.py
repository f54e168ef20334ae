"""An int8 ONNX transformer, written out from onnxruntime's fused operators."""

from pathlib import Path

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from laoyou.models.network import Vector

LEVELS = 63  # seven bits: with eight, x86 processors without VNNI overflow as they multiply
BLOCK = 128
INPUT = "input"


def tensor(weights: Path, name: str) -> NDArray[np.generic]:
    with safe_open(weights, "numpy") as tensors:
        values: NDArray[np.generic] = tensors.get_tensor(name)
        return values


class Graph:
    def __init__(self, weights: Path) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def weight(self, name: str) -> Vector:
        return tensor(self._weights, name).astype(np.float32)

    def pair(self, name: str) -> tuple[Vector, Vector]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def dense(self, values: str, name: str) -> str:
        weight, bias = self.pair(name)
        scale = np.abs(weight).max(axis=1) / LEVELS + 1e-12
        levels = np.round(weight.T / scale).astype(np.int8)
        zero = np.zeros(len(scale), np.int8)
        return self.node("com.microsoft.DynamicQuantizeMatMul", values, levels, scale, zero, bias)

    def blockwise(self, values: str, weight: Vector, bias: Vector) -> str:
        """Slower than `dense`, for inputs with a few huge values, which under one scale flatten the rest."""
        outputs, inputs = weight.shape
        blocks = weight.reshape(outputs, -1, BLOCK)
        scale = np.abs(blocks).max(axis=2, keepdims=True) / 127 + 1e-12
        levels = (np.round(blocks / scale) + 128).astype(np.uint8)
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        return self.node(
            "Add", self.node("com.microsoft.MatMulNBits", values, levels, scale[..., 0], **shape), bias
        )

    def node(self, operator: str, *inputs: str | NDArray[np.generic], **attributes: float) -> str:
        domain, _, name = operator.rpartition(".")
        output = f"value{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(name, names, [output], None, None, domain, None, **attributes))
        return output

    def _constant(self, values: NDArray[np.generic]) -> str:
        self._constants.append(numpy_helper.from_array(values, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def save(self, output: str, width: int, target: Path) -> None:
        first, last = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, f"{name} tokens", width])
            for name in (INPUT, output)
        )
        model = helper.make_model(
            helper.make_graph(self._nodes, "encoder", [first], [last], self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=8,
        )
        onnx.save(model, target)
