"""Turn the text model's published weights into an int8 ONNX encoder, with no PyTorch.

The graph is written out here from onnxruntime's fused operators. The table of word vectors, nine tenths of
the weights, stays outside it and is memory-mapped, so that only the words in use take up memory.
"""

from pathlib import Path

import ml_dtypes  # noqa: F401  (teaches NumPy the weights' bfloat16)
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from laoyou.models.network import Vector

LAYERS, HEADS, WIDTH, EPSILON = 6, 12, 384, 1e-12
FIRST_POSITION = 2  # RoBERTa counts from its padding token
LEVELS = 63  # seven bits: with eight, x86 processors without VNNI overflow as they multiply


def write_words(weights: Path, target: Path) -> None:
    partial = target.with_suffix(".part.npy")
    with safe_open(weights, "numpy") as tensors:
        words = tensors.get_tensor("embeddings.word_embeddings.weight")
    np.save(partial, words.view(np.uint16))  # bfloat16, for which the .npy format has no name
    partial.replace(target)


def write_encoder(weights: Path, target: Path) -> None:
    with safe_open(weights, "numpy") as tensors:
        names = [name for name in tensors.keys() if "word_embeddings" not in name]  # noqa: SIM118
        graph = _Graph({name: tensors.get_tensor(name).astype(np.float32) for name in names})
    hidden = graph.embed("words")
    for layer in range(LAYERS):
        hidden = graph.encode(hidden, f"encoder.layer.{layer}")
    shape: list[int | str] = [1, "tokens", WIDTH]
    ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("words", hidden))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", next(ends), next(ends), graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    partial = target.with_suffix(".part.onnx")
    onnx.save(model, partial)
    partial.replace(target)


class _Graph:
    def __init__(self, weights: dict[str, Vector]) -> None:
        self._weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def embed(self, words: str) -> str:
        positions = self._weights["embeddings.position_embeddings.weight"][FIRST_POSITION:]
        positions = positions + self._weights["embeddings.token_type_embeddings.weight"][0]
        length = self._node("Shape", words, start=1, end=2)
        placed = self._node("Add", words, self._node("Slice", positions, np.zeros(1, np.int64), length))
        return self._node("LayerNormalization", placed, *self._pair("embeddings.LayerNorm"), epsilon=EPSILON)

    def encode(self, hidden: str, layer: str) -> str:
        parts = [self._dense(hidden, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._node("com.microsoft.MultiHeadAttention", *parts, num_heads=HEADS)
        hidden = self._residual(attended, hidden, f"{layer}.attention.output")
        wide = self._node("com.microsoft.Gelu", self._dense(hidden, f"{layer}.intermediate.dense"))
        return self._residual(wide, hidden, f"{layer}.output")

    def _residual(self, values: str, skip: str, name: str) -> str:
        inputs = (self._dense(values, f"{name}.dense"), skip, *self._pair(f"{name}.LayerNorm"))
        return self._node("com.microsoft.SkipLayerNormalization", *inputs, epsilon=EPSILON)

    def _dense(self, values: str, name: str) -> str:
        weight, bias = self._pair(name)
        scale = np.abs(weight).max(axis=1) / LEVELS
        levels = np.round(weight.T / scale).astype(np.int8)
        zero = np.zeros(len(scale), np.int8)
        return self._node("com.microsoft.DynamicQuantizeMatMul", values, levels, scale, zero, bias)

    def _pair(self, name: str) -> tuple[Vector, Vector]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _node(self, operator: str, *inputs: str | NDArray[np.generic], **attributes: float) -> str:
        domain, _, name = operator.rpartition(".")
        output = f"value{len(self.nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(name, names, [output], None, None, domain, None, **attributes))
        return output

    def _constant(self, values: NDArray[np.generic]) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return self.constants[-1].name
