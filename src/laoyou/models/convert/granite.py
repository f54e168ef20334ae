"""The text model. Its table of words, nine tenths of the weights, stays outside the graph to be mapped."""

from pathlib import Path

import numpy as np

from laoyou.models.convert.graph import INPUT, Graph, tensor

LAYERS, HEADS, WIDTH, EPSILON = 6, 12, 384, 1e-12
FIRST_POSITION = 2  # RoBERTa counts from its padding token


def write(weights: Path, folder: Path) -> None:
    # bfloat16, for which the .npy format has no name
    np.save(folder / "words.npy", tensor(weights, "embeddings.word_embeddings.weight").view(np.uint16))
    graph = Graph(weights)
    positions = graph.weight("embeddings.position_embeddings.weight")[FIRST_POSITION:]
    positions = positions + graph.weight("embeddings.token_type_embeddings.weight")[0]
    length = graph.node("Shape", INPUT, start=1, end=2)
    hidden = graph.node("Add", INPUT, graph.node("Slice", positions, np.zeros(1, np.int64), length))
    hidden = graph.node("LayerNormalization", hidden, *graph.pair("embeddings.LayerNorm"), epsilon=EPSILON)
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        parts = [graph.dense(hidden, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = graph.node("com.microsoft.MultiHeadAttention", *parts, num_heads=HEADS)
        hidden = _residual(graph, attended, hidden, f"{layer}.attention.output")
        wide = graph.node("com.microsoft.Gelu", graph.dense(hidden, f"{layer}.intermediate.dense"))
        hidden = _residual(graph, wide, hidden, f"{layer}.output")
    graph.save(hidden, WIDTH, folder / "encoder.onnx")


def _residual(graph: Graph, values: str, skip: str, name: str) -> str:
    inputs = (graph.dense(values, f"{name}.dense"), skip, *graph.pair(f"{name}.LayerNorm"))
    return graph.node("com.microsoft.SkipLayerNormalization", *inputs, epsilon=EPSILON)
