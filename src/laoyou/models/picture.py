"""Pictures and Chinese or English texts as vectors of one space, by SigLIP 2."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from zlib import crc32

import numpy as np
from PIL import Image
from sentencepiece import SentencePieceProcessor

from laoyou.models.catalog import PICTURE_VOCABULARY, PICTURE_WEIGHTS
from laoyou.models.network import Network, Vector, unit
from laoyou.models.shelf import Shelf

SIDE, PATCH, TOKENS = 224, 16, 64
_PADDING, _END = 0, 1


class PictureModel:
    """Each tower loads on first use: a search needs the one, and taking in a file the other."""

    name = "siglip2-base"
    width = 768

    def __init__(self, shelf: Shelf, threads: int = 1) -> None:
        def convert(folder: Path, weights: Path) -> None:
            from laoyou.models.convert import siglip

            siglip.write(weights, folder)

        self._shelf, self._vocabulary = shelf, shelf.fetch(PICTURE_VOCABULARY)
        self.folder, self._threads = shelf.converted(self.name, [PICTURE_WEIGHTS], convert), threads

    @cached_property
    def _pictures(self) -> Network:
        return Network(self.folder / "pictures.onnx", threads=self._threads)

    @cached_property
    def _texts(self) -> tuple[SentencePieceProcessor, Vector, Network]:
        return (
            SentencePieceProcessor(model_proto=self._vocabulary.read_bytes()),
            np.load(self.folder / "words.npy", mmap_mode="r"),
            Network(self.folder / "texts.onnx", threads=self._threads),
        )

    def see(self, picture: Image.Image) -> Vector:
        """The whole of it, squeezed into a square as in training."""
        small = picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=3)
        grid = (np.asarray(small, np.float32) / 127.5 - 1).reshape(SIDE // PATCH, PATCH, -1, PATCH, 3)
        return unit(self._pictures(grid.transpose(0, 2, 4, 1, 3).reshape(1, -1, self.width)).ravel())

    def imagine(self, text: str) -> Vector:
        """It was trained on lower case, padded to a fixed length, and does badly on anything else."""
        pieces, words, network = self._texts
        tokens = [*pieces.encode(text[: 8 * TOKENS].lower())[: TOKENS - 1], _END, *[_PADDING] * TOKENS]
        return unit(network(words[tokens[:TOKENS]].astype(np.float32)[None]).ravel())

    def imagine_once(self, texts: Sequence[str]) -> Vector:
        """For a fixed list of laoyou's own, whose vectors are kept beside the model."""

        def make(target: Path) -> None:
            np.save(partial := target.with_suffix(".part.npy"), [self.imagine(text) for text in texts])
            partial.replace(target)

        vectors: Vector = np.load(self._shelf.obtain(f"{self.name}.{crc32(str(texts).encode()):x}.npy", make))
        return vectors
