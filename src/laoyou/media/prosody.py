"""How speech sounds, whatever its words and its volume: its pitch, and how bright it is."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from laoyou.models.network import Vector
from laoyou.models.speech import RATE

HOP, FRAME, PADDED = 320, 768, 1_024
SHORTEST, LONGEST = RATE // 600, RATE // 65
"""Periods, in samples."""
PERIODIC = 0.2
"""YIN's measure of how badly a frame repeats, below which it is voiced."""
LEAST_VOICED = 8


def track(samples: Vector) -> Vector:
    """For each hop, the pitch in semitones and the brightness in decibels. NaN where there is no voice."""
    values = np.full((len(samples) // HOP, 2), np.nan, np.float32)
    frames = sliding_window_view(np.pad(samples, (FRAME // 2, FRAME)), FRAME)[::HOP][: len(values)]
    for start in range(0, len(frames), 500):
        values[start : start + 500] = _measured(frames[start : start + 500])
    return values


def _measured(frames: Vector) -> Vector:
    width = FRAME - LONGEST
    products = fft.irfft(fft.rfft(frames, PADDED) * fft.rfft(frames[:, :width], PADDED).conj())[:, 1:LONGEST]
    energy = np.cumsum(frames**2, axis=1)
    difference = energy[:, width - 1 : width] + energy[:, width:-1] - energy[:, : LONGEST - 1] - 2 * products
    relative = (difference * np.arange(1, LONGEST) / (np.cumsum(difference, axis=1) + 1e-9))[:, SHORTEST:]
    dips = (relative[:, :-1] < PERIODIC) & (relative[:, :-1] <= relative[:, 1:])
    pitch = 12 * np.log2(RATE / (dips.argmax(axis=1) + SHORTEST + 1))
    power = np.abs(fft.rfft(frames * np.hanning(FRAME).astype(np.float32), PADDED)) ** 2
    low, high = (
        power[:, a * PADDED // RATE : b * PADDED // RATE].sum(axis=1) for a, b in ((60, 1000), (1000, 4000))
    )
    values = np.column_stack([pitch, 10 * np.log10((high + 1e-12) / (low + 1e-12))]).astype(np.float32)
    values[~dips.any(axis=1) | (energy[:, -1] < 1e-6)] = np.nan
    return values


def of_stretch(values: Vector, start: float, end: float) -> Vector | None:
    """None where there is too little voice to tell."""
    within = values[round(start * RATE / HOP) : round(end * RATE / HOP)].astype(np.float32)
    voiced = within[~np.isnan(within[:, 0])]
    return np.percentile(voiced, 70, axis=0).astype(np.float32) if len(voiced) >= LEAST_VOICED else None
