"""A batch's labels as tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from jodem_dst.core.schema import Schema
from jodem_dst.model.scores import INTENTS
from jodem_dst.training.labels import Example

IGNORED = -100


class Targets(NamedTuple):
    """Unless marked, each is [dialogues, turns, slots]."""

    known: Tensor
    changed: Tensor
    empty: Tensor
    delete: Tensor
    value: Tensor  # an index, or IGNORED
    value_weight: Tensor
    sources: Tensor  # [dialogues, turns, slots, slots + 1]: weights
    spans: Tensor  # [mentions, 6]: dialogue, turn, slot, role, start, end
    span_weight: Tensor  # [mentions]
    domain: Tensor  # [dialogues, turns]: an index, or IGNORED
    acts: Tensor  # [dialogues, turns, acts]
    acts_known: Tensor  # [dialogues, turns]
    omission: Tensor  # [dialogues, 1, 1]


def make_targets(examples: Sequence[Example], schema: Schema, device: torch.device) -> Targets:
    turns = len(examples), max(len(example.chunks) for example in examples)
    shape = *turns, len(schema.keys)
    known, changed, empty = (np.zeros(shape, bool) for _ in range(3))
    delete, value_weight = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    value, domain = np.full(shape, IGNORED), np.full(turns, IGNORED)
    sources = np.zeros((*shape, len(schema.keys) + 1), np.float32)
    acts = np.zeros((*turns, len(schema.requests) + len(INTENTS)), np.float32)
    acts_known = np.zeros(turns, bool)
    spans: list[tuple[int, ...]] = []
    span_weight: list[float] = []
    for row, example in enumerate(examples):
        known[row, example.labelled] = empty[row, example.labelled] = True
        for at, index in example.domains.items():
            domain[row, at] = index
        for at, flags in example.acts.items():
            acts[row, at], acts_known[row, at] = flags, True
        for label in example.slots:
            cell = row, label.chunk, label.slot
            known[cell], changed[cell], empty[cell] = label.known, label.changed, False
            delete[cell], value_weight[cell] = label.delete, label.value_weight
            value[cell] = IGNORED if label.value is None else label.value
            sources[cell][list(label.sources)] = list(label.sources.values())
            spans += [(*cell, m.role, m.start, m.end) for m in label.spans]
            span_weight += label.spans.values()
    arrays = (
        *(known, changed, empty, delete, value, value_weight, sources),
        *(np.array(spans, np.int64).reshape(-1, 6), np.array(span_weight, np.float32)),
        *(domain, acts, acts_known),
        np.array([example.omission for example in examples], np.float32)[:, None, None],
    )
    return Targets(*(torch.from_numpy(array).to(device) for array in arrays))
