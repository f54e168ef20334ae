"""The meaning of a Chinese or English text, as a unit vector."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor

from laoyou.models.catalog import TEXT_VOCABULARY, TEXT_WEIGHTS
from laoyou.models.network import Network, Vector, unit
from laoyou.models.shelf import Shelf

MOST_TOKENS = 256
_START, _END, _UNKNOWN = 0, 2, 3


class TextModel:
    name = "granite-107m"
    width = 384

    def __init__(self, shelf: Shelf) -> None:
        def convert(target: Path) -> None:
            from laoyou.models import convert  # needs the onnx package, which nothing else loads

            write = convert.write_words if target.suffix == ".npy" else convert.write_encoder
            write(shelf.fetch(TEXT_WEIGHTS), target)

        # The `tokenizers` package gives the same pieces, in four times the memory.
        self._pieces = SentencePieceProcessor(model_proto=shelf.fetch(TEXT_VOCABULARY).read_bytes())
        self._words = np.load(shelf.obtain(f"{self.name}.words.npy", convert), mmap_mode="r")
        self._encoder = Network(shelf.obtain(f"{self.name}.int8.onnx", convert))

    def embed(self, texts: Sequence[str]) -> Vector:
        """One text at a time: in a batch, int8 scaling would let each text sway the others' vectors."""
        vectors = np.empty((len(texts), self.width), np.float32)
        for row, text in enumerate(texts):
            pieces = self._pieces.encode(text[: 8 * MOST_TOKENS])[: MOST_TOKENS - 2]
            # XLM-R numbers its words one above SentencePiece, and moves "unknown" from 0 to 3.
            ids = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
            vectors[row] = self._encoder(self._words[ids].astype(np.float32)[None])[0, 0]
        return unit(vectors)
