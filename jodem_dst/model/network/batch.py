"""Whole dialogues as tensors, with little padding."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from jodem_dst.model.inputs import Chunk, Role


class Batch(NamedTuple):
    """Turns grouped by length for the encoder, and the way to lay them end to end again."""

    groups: list[tuple[Tensor, Tensor]]  # ids and roles, each [turns, tokens]
    gather: Tensor  # [dialogues, tokens]: positions in the flattened groups
    turn: Tensor  # [dialogues, tokens]
    role: Tensor  # [dialogues, tokens]
    first: Tensor  # [dialogues, turns]


def collate(dialogues: Sequence[Sequence[Chunk]], device: torch.device) -> Batch:
    """Batch dialogues, each of at least one chunk."""

    def pad(rows: Sequence[np.ndarray], filler: int = 0) -> Tensor:
        tensors = [torch.from_numpy(row) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=filler).to(device)

    chunks = sorted((p for dialogue in dialogues for p in dialogue), key=lambda p: -len(p.ids))
    groups, places, offset = [], {}, 0
    # Another encoder call costs about as much as this many tokens of padding.
    for group in _by_length(chunks, waste=48 if device.type == "cpu" else 8192):
        groups.append((pad([p.ids for p in group]), pad([p.roles for p in group], Role.PADDING)))
        for chunk in group:
            places[id(chunk)] = offset + np.arange(len(chunk.ids))
            offset += len(group[0].ids)
    lengths = [np.array([len(chunk.ids) for chunk in dialogue]) for dialogue in dialogues]
    return Batch(
        groups,
        gather=pad([np.concatenate([places[id(p)] for p in dialogue]) for dialogue in dialogues]),
        turn=pad([np.arange(len(sizes)).repeat(sizes) for sizes in lengths]),
        role=pad([np.concatenate([p.roles for p in d]) for d in dialogues], Role.PADDING),
        first=pad([sizes.cumsum() - sizes for sizes in lengths]),
    )


def _by_length(chunks: list[Chunk], waste: int) -> Iterator[list[Chunk]]:
    group: list[Chunk] = []
    padding = 0
    for chunk in chunks:
        padding += len(group[0].ids) - len(chunk.ids) if group else 0
        if padding > waste:
            yield group
            group, padding = [], 0
        group.append(chunk)
    yield group
