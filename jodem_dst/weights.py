"""Weights on disk, in full precision or in 8 bits with a scale for each row."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from jodem_dst.folder import damaged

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


def read_weights(path: Path) -> dict[str, Floats]:
    """Return the weights in full precision, however they were stored."""
    try:
        stored = load_file(path)
    except SafetensorError as error:
        raise damaged(path, error) from None
    return {
        name: weight * stored[name + _SCALE] if name + _SCALE in stored else weight
        for name, weight in stored.items()
        if not name.endswith(_SCALE)
    }
