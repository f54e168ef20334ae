"""The meaning of a Chinese or English text, as a unit vector."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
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
        def convert(folder: Path, weights: Path) -> None:
            from laoyou.models.convert import granite  # needs the onnx package, which nothing else loads

            granite.write(weights, folder)

        # The `tokenizers` package gives the same pieces, in four times the memory.
        self._pieces = SentencePieceProcessor(model_proto=shelf.fetch(TEXT_VOCABULARY).read_bytes())
        folder = shelf.converted(self.name, [TEXT_WEIGHTS], convert)
        self._words = np.asarray(np.load(folder / "words.npy", mmap_mode="r"))
        self._encoder = Network(folder / "encoder.onnx")

    def pieces(self, text: str) -> list[int]:
        """XLM-R numbers its pieces one above SentencePiece, and moves "unknown" from 0 to 3."""
        return [piece + 1 if piece else _UNKNOWN for piece in self._pieces.encode(text)]

    def spelt(self, word: str) -> list[tuple[int, str]]:
        """The pieces of a word, each with the word that it belongs to. In Chinese a piece is a word."""
        spellings = [spelling.strip("▁") for spelling in self._pieces.encode(word, out_type=str)]
        pieces = zip(self.pieces(word), spellings, strict=True)
        return [(piece, word if word.isascii() else spelling) for piece, spelling in pieces if spelling]

    def piece_vectors(self, pieces: Sequence[int] | NDArray[np.int32]) -> Vector:
        """What each means alone. It is a look-up, and still puts “puppy” near “dog” and 狗."""
        # A bfloat16 is the upper half of a float32.
        vectors: Vector = np.left_shift(self._words[pieces], 16, dtype=np.uint32).view(np.float32)
        return vectors

    def embed(self, texts: Sequence[str]) -> Vector:
        """One text at a time: in a batch, int8 scaling would let each text sway the others' vectors."""
        vectors = np.empty((len(texts), self.width), np.float32)
        for row, text in enumerate(texts):
            pieces = self.pieces(text[: 8 * MOST_TOKENS])[: MOST_TOKENS - 2]
            vectors[row] = self._encoder(self.piece_vectors([_START, *pieces, _END])[None])[0, 0]
        return unit(vectors)
