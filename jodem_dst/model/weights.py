"""Weights on disk, in full precision or in 8 bits with a scale for each row."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from jodem_dst.model.integrity import damaged

Floats = NDArray[np.float32]
LARGEST = 63
"""Processors without VNNI add two products of a weight and an 8-bit activation in 16 bits, and
saturate. With weights this small they cannot: 2 × 255 × 63 < 2¹⁵."""
_SCALE = ":scale"
_SMALLEST_QUANTISED = 2**15
"""Smaller tensors stay as they are: they take little room, and many of them are sensitive."""


def is_large_matrix(weight: np.ndarray) -> bool:
    return weight.ndim == 2 and weight.size >= _SMALLEST_QUANTISED


def quantise(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Return whole numbers within ±`LARGEST`, and each row's scale as [rows, 1]."""
    scale = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / LARGEST
    return np.rint(matrix / scale).astype(np.int8), scale.astype(np.float32)


def write_weights(path: Path, weights: Mapping[str, Floats], *, in_8_bits: bool) -> None:
    stored: dict[str, np.ndarray] = dict(weights)
    for name, weight in weights.items():
        if in_8_bits and is_large_matrix(weight):
            stored[name], stored[name + _SCALE] = quantise(weight)
    path.write_bytes(save(stored))


class Weights:
    """A weights file, whose tensors can be had in either precision, however they were stored."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._stored = load_file(path)
        except SafetensorError as error:
            raise damaged(path, error) from None
        self.names = [name for name in self._stored if not name.endswith(_SCALE)]

    def in_floats(self, name: str) -> Floats:
        weight = self._stored[name]
        return weight * self._stored[name + _SCALE] if name + _SCALE in self._stored else weight

    def in_8_bits(self, name: str) -> tuple[NDArray[np.int8], Floats]:
        if name + _SCALE in self._stored:
            return self._stored[name], self._stored[name + _SCALE]
        return quantise(self._stored[name])
