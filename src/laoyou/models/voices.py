"""Who is speaking: where voices start and stop, by pyannote's segmentation, and how each sounds, by CAM++."""

import numpy as np
from numpy.typing import NDArray

from laoyou.models.catalog import SEGMENTATION, VOICE
from laoyou.models.network import Network, Vector, unit
from laoyou.models.shelf import Shelf
from laoyou.models.speech import RATE

SAME_VOICE = 0.68
"""The cosine from which two recordings hold one voice. No two of ten LibriSpeech readers passed 0.61."""
WINDOW = 10 * RATE
FRAME = 270
"""Samples between the segmentation's frames."""
# Its seven classes: nobody, each of three voices, and each pair of them.
_CLASSES = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.bool_)


class VoiceModel:
    name = "campplus"

    def __init__(self, shelf: Shelf, threads: int = 1) -> None:
        self._voice = Network(shelf.fetch(VOICE), threads=threads)
        self._turns = Network(shelf.fetch(SEGMENTATION), threads=threads)

    def turns(self, samples: Vector) -> NDArray[np.bool_]:
        """For each frame of one window, which of up to three voices speak."""
        padded = np.pad(samples, (0, WINDOW - len(samples)))
        speaking: NDArray[np.bool_] = _CLASSES[self._turns(padded[None, None])[0].argmax(axis=1)]
        return speaking[: len(samples) // FRAME]

    def embed(self, samples: Vector) -> Vector:
        import kaldi_native_fbank as kaldi

        options = kaldi.FbankOptions()
        options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
        bank = kaldi.OnlineFbank(options)
        bank.accept_waveform(RATE, samples.tolist())
        bank.input_finished()
        frames = np.stack([bank.get_frame(number) for number in range(bank.num_frames_ready)])
        # Some exports end in a ReLU. With it applied to all, one set of thresholds serves them.
        return unit(np.maximum(self._voice((frames - frames.mean(axis=0))[None]).ravel(), 0))


def likeness(one: bytes, other: bytes) -> float:
    """Of two vectors as they are kept. A missing one is like no other."""
    return float(np.frombuffer(one, np.float32) @ np.frombuffer(other, np.float32)) if one and other else 0
