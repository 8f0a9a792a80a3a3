"""Whole dialogues and schemas as tensors, with little padding."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jodem_dst.model.descriptions import SchemaIndex
from jodem_dst.model.inputs import Chunk, Role

ROW = 64
"""In tokens. Wider rows are fuller, but attention within a row is quadratic."""


class Rows(NamedTuple):
    """The encoder's input, each [rows, tokens]. A chunk begins wherever `position` is 0."""

    ids: Tensor
    role: Tensor
    position: Tensor | None = None


class Batch(NamedTuple):
    """The way to lay encoded chunks end to end again, a dialogue in each row."""

    gather: Tensor  # [dialogues, tokens]: positions in the flattened rows
    turn: Tensor  # [dialogues, tokens]
    role: Tensor  # [dialogues, tokens]
    shape: Tensor  # [dialogues, tokens]
    own: Tensor  # [dialogues, turns, tokens of a turn]: positions in the dialogue, or -1

    @property
    def first(self) -> Tensor:
        """Return [dialogues, turns]: where each [CLS] is."""
        return self.own[..., 0].clamp(min=0)


class Packing:
    """Chunks side by side in the rows of one encoder call, or one to a row unless `shared`."""

    def __init__(self, chunks: Iterable[Chunk], device: torch.device, *, shared: bool) -> None:
        self._device = device
        distinct = sorted({id(c): c for c in chunks}.values(), key=lambda chunk: -len(chunk.ids))
        width = max(len(distinct[0].ids), ROW if shared else 0)
        used: list[int] = []
        self._places = {}
        for chunk in distinct:
            size = len(chunk.ids)
            fits = (row for row, taken in enumerate(used) if shared and taken + size <= width)
            if (row := next(fits, len(used))) == len(used):
                used.append(0)
            self._places[id(chunk)] = row * width + used[row] + np.arange(size)
            used[row] += size
        flat = np.zeros((3, len(used) * width), np.int64)
        flat[1] = Role.PADDING
        for chunk in distinct:
            flat[:, self._places[id(chunk)]] = chunk.ids, chunk.roles, np.arange(len(chunk.ids))
        self.rows = Rows(*torch.from_numpy(flat.reshape(3, -1, width)).to(device))

    def batch(self, dialogues: Sequence[Sequence[Chunk]]) -> Batch:
        """Lay out dialogues, each of at least one chunk."""
        lengths = [np.array([len(chunk.ids) for chunk in dialogue]) for dialogue in dialogues]
        sizes = self._pad(lengths)[..., None]
        within = torch.arange(max(sizes.max() for sizes in lengths), device=self._device)
        return Batch(
            gather=self._pad([np.concatenate([self._places[id(c)] for c in d]) for d in dialogues]),
            turn=self._pad([np.arange(len(own)).repeat(own) for own in lengths]),
            role=self._pad([np.concatenate([c.roles for c in d]) for d in dialogues], Role.PADDING),
            shape=self._pad([np.concatenate([c.shapes for c in d]) for d in dialogues]),
            own=(sizes.cumsum(1) - sizes + within).where(within < sizes, -1),
        )

    def schema(
        self, texts: Sequence[Chunk], index: SchemaIndex[NDArray[np.int64]]
    ) -> tuple[Tensor, SchemaIndex[Tensor]]:
        """Return [texts, tokens], the positions of the texts' words padded with -1, and `index`."""
        places = self._pad([self._places[id(chunk)][1:-1] for chunk in texts], -1)
        return places, SchemaIndex(*(torch.from_numpy(x).to(self._device) for x in index))

    def _pad(self, rows: Sequence[np.ndarray], filler: int = 0) -> Tensor:
        padded = np.full((len(rows), max(map(len, rows))), filler, np.int64)
        for target, row in zip(padded, rows, strict=True):
            target[: len(row)] = row
        return torch.from_numpy(padded).to(self._device)
