"""The picture model's two towers: one takes a picture's patches, and one a text's word vectors."""

from pathlib import Path

import numpy as np

from laoyou.models.convert.graph import INPUT, Graph, tensor

LAYERS, HEADS, WIDTH, EPSILON = 12, 12, 768, 1e-6


def write(weights: Path, folder: Path) -> None:
    words = tensor(weights, "text_model.embeddings.token_embedding.weight")
    np.save(folder / "words.npy", words.astype(np.float16))
    del words
    _write_pictures(Graph(weights), folder / "pictures.onnx")
    _write_texts(Graph(weights), folder / "texts.onnx")


def _write_pictures(graph: Graph, target: Path) -> None:
    patches, bias = graph.pair("vision_model.embeddings.patch_embedding")
    positions = graph.weight("vision_model.embeddings.position_embedding.weight") + bias
    hidden = graph.node("Add", graph.node("MatMul", INPUT, patches.reshape(WIDTH, -1).T.copy()), positions)
    for layer in range(LAYERS):
        hidden = _layer(graph, hidden, f"vision_model.encoder.layers.{layer}")
    hidden = _normal(graph, hidden, "vision_model.post_layernorm")
    # One learned query attends to all the patches.
    head = "vision_model.head"
    weights, biases = (
        np.split(graph.weight(f"{head}.attention.in_proj_{part}"), 3) for part in ("weight", "bias")
    )
    query = graph.weight(f"{head}.probe") @ weights[0].T + biases[0]
    keys, values = (graph.blockwise(hidden, weights[part], biases[part]) for part in (1, 2))
    pooled = graph.node("com.microsoft.MultiHeadAttention", query, keys, values, num_heads=HEADS)
    pooled = graph.blockwise(pooled, *graph.pair(f"{head}.attention.out_proj"))
    graph.save(_feed(graph, pooled, f"{head}.layernorm", f"{head}.mlp"), WIDTH, target)


def _write_texts(graph: Graph, target: Path) -> None:
    hidden = graph.node("Add", INPUT, graph.weight("text_model.embeddings.position_embedding.weight"))
    for layer in range(LAYERS):
        hidden = _layer(graph, hidden, f"text_model.encoder.layers.{layer}", only_last=layer == LAYERS - 1)
    hidden = _normal(graph, hidden, "text_model.final_layer_norm")
    graph.save(graph.blockwise(hidden, *graph.pair("text_model.head")), WIDTH, target)


def _layer(graph: Graph, hidden: str, name: str, *, only_last: bool = False) -> str:
    everything = asking = _normal(graph, hidden, f"{name}.layer_norm1")
    if only_last:  # a text's vector is its last token's
        hidden, asking = (graph.node("Gather", each, np.array([-1]), axis=1) for each in (hidden, asking))
    inputs = {"q": asking, "k": everything, "v": everything}
    parts = [graph.dense(values, f"{name}.self_attn.{part}_proj") for part, values in inputs.items()]
    attended = graph.node("com.microsoft.MultiHeadAttention", *parts, num_heads=HEADS)
    hidden = graph.node("Add", hidden, graph.dense(attended, f"{name}.self_attn.out_proj"))
    return _feed(graph, hidden, f"{name}.layer_norm2", f"{name}.mlp")


def _feed(graph: Graph, hidden: str, norm: str, name: str) -> str:
    wide = graph.node("com.microsoft.FastGelu", graph.dense(_normal(graph, hidden, norm), f"{name}.fc1"))
    return graph.node("Add", hidden, graph.blockwise(wide, *graph.pair(f"{name}.fc2")))


def _normal(graph: Graph, values: str, name: str) -> str:
    return graph.node("LayerNormalization", values, *graph.pair(name), epsilon=EPSILON)
