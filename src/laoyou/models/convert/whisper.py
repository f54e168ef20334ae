"""Whisper, in CTranslate2's format, by way of that library's own description of it."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

HEAD_WIDTH = 64


def write(weights: Path, tokenizer: Path, generation: Path, folder: Path) -> None:
    tensors = {name.removeprefix("model."): values for name, values in load_file(weights).items()}
    words = tensors["decoder.embed_tokens.weight"]
    heads = words.shape[1] // HEAD_WIDTH
    depths = [
        sum(name.startswith(side) and name.endswith("fc1.weight") for name in tensors)
        for side in ("encoder", "decoder")
    ]
    spec = WhisperSpec(depths[0], heads, depths[1], heads)

    def linear(target: Any, *names: str) -> None:
        parts = [tensors.pop(f"{name}.weight") for name in names]
        zeros = np.zeros(len(parts[0]), parts[0].dtype)  # keys have no bias
        target.weight = np.concatenate(parts)
        target.bias = np.concatenate([tensors.get(f"{name}.bias", zeros) for name in names])

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = tensors[f"{name}.weight"], tensors[f"{name}.bias"]

    def attention(target: Any, name: str, groups: tuple[str, ...]) -> None:
        norm(target.layer_norm, f"{name}_layer_norm")
        for each, group in zip(target.linear, groups, strict=True):
            linear(each, *(f"{name}.{part}_proj" for part in group.split()))

    for side in ("encoder", "decoder"):
        half = getattr(spec, side)
        half.position_encodings.encodings = tensors[f"{side}.embed_positions.weight"]
        norm(half.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(half.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", ("q k v", "out"))
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ("q", "k v", "out"))
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = words

    known = Tokenizer.from_file(str(tokenizer)).get_vocab()
    times = [f"<|{step * 0.02:.2f}|>" for step in range(len(words) - len(known))]
    spec.register_vocabulary([*sorted(known, key=known.__getitem__), *times])
    rules = json.loads(generation.read_bytes())
    spec.config.suppress_ids = rules["suppress_tokens"]
    spec.config.suppress_ids_begin = rules["begin_suppress_tokens"]
    spec.config.alignment_heads = rules["alignment_heads"]
    spec.config.lang_ids = sorted(rules["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    shutil.copyfile(tokenizer, folder / "tokenizer.json")
