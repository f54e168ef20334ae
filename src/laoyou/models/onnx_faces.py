"""Face models in ONNX: SFace, the default, and any ArcFace-style network. YuNet finds the faces for both."""

import hashlib
from pathlib import Path

import numpy as np

from laoyou.domain.errors import Unavailable
from laoyou.models.catalog import AURAFACE, INSIGHTFACE_PACKS, SFACE, ModelFile
from laoyou.models.faces import Face, Pixels, placed
from laoyou.models.network import Network, Vector, unit
from laoyou.models.shelf import Shelf
from laoyou.models.yunet import YuNet

CHIP_SIDE = 112
# Where these networks expect the eyes, the nose and the corners of the mouth, as x + yj.
_PLACES = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)


class OnnxFaces(YuNet):
    has_quick_look = True

    def __init__(self, shelf: Shelf, choice: str) -> None:
        super().__init__(shelf)
        self._is_sface = choice == "sface"
        path = shelf.fetch(SFACE) if self._is_sface else _arcface(shelf, choice)
        # The entry lets a block-quantised network be unpacked once, and not at every face.
        self._network = Network(path, {"session.disable_quant_qdq": "1"})
        self.name = choice
        if not self._is_sface:
            if self._network.shape[1:] != [3, CHIP_SIDE, CHIP_SIDE]:
                raise Unavailable(f"{path} does not take 3×112×112 faces. Choose an ArcFace-style model.")
            with path.open("rb") as content:  # other weights under the same name are another model
                self.name = f"arcface-{hashlib.file_digest(content, 'sha256').hexdigest()[:12]}"

    def embed(self, pixels: Pixels, face: Face, *, quick: bool = False) -> Vector:
        """Unless `quick`, the mean of the face and its mirror image, which evens out side light and pose."""
        turn, shift = np.polyfit(face.points[:, 0] + 1j * face.points[:, 1], _PLACES, 1)
        chip = placed(pixels, turn, shift, CHIP_SIDE).transpose(2, 0, 1)[None].astype(np.float32)
        chip = chip if self._is_sface else chip / np.float32(127.5) - 1
        vector = unit(self._network(chip).ravel())
        return vector if quick else unit(vector + unit(self._network(chip[..., ::-1]).ravel()))


def _arcface(shelf: Shelf, choice: str) -> Path:
    if choice == "auraface":
        return shelf.fetch(AURAFACE)
    within = f"{choice}/{INSIGHTFACE_PACKS[choice]}" if choice in INSIGHTFACE_PACKS else choice
    for folder in filter(None, [shelf.folder, Path.home() / ".insightface/models"]):
        if (folder / within).is_file():  # an absolute path stands for itself
            return folder / within
    owner, repository, path = [*choice.split("/", 2), "", ""][:3]
    if owner and repository and path.endswith(".onnx") and not Path(choice).is_absolute():
        return shelf.fetch(ModelFile(choice.replace("/", "--"), f"{owner}/{repository}", path, None))
    raise Unavailable(f"The face model {within} is not in the folder that LAOYOU_MODELS names. Put it there.")
