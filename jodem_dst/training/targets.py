"""A batch's labels as tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from jodem_dst.core.schema import Schema
from jodem_dst.training.labels import Example
from jodem_dst.training.mentions import Mention

IGNORED = -100
UNLABELLED_REJECTION = 0.25
"""The weight of "nothing is rejected" where labels may leave a rejection out."""


class Targets(NamedTuple):
    """Unless marked, each is [dialogues, turns, slots]."""

    known: Tensor
    changed: Tensor
    empty: Tensor
    listed: Tensor
    delete: Tensor
    value: Tensor  # an index, or IGNORED
    value_weight: Tensor
    rejected: Tensor
    rejected_weight: Tensor
    rejected_value: Tensor  # an index, or IGNORED
    sources: Tensor  # [dialogues, turns, slots, slots + 1]: weights
    spans: Tensor  # [mentions, 6]: dialogue, turn, slot, role, start, end
    span_weight: Tensor  # [mentions]
    items: Tensor  # [mentions, 7]: dialogue, turn, slot, 1 if rejected, start, end, item
    item_weight: Tensor  # [items]
    domain: Tensor  # [dialogues, turns]: an index, or IGNORED
    acts: Tensor  # [dialogues, turns, requests + acts]
    acts_known: Tensor  # [dialogues, turns, requests + acts]
    omission: Tensor  # [dialogues, 1, 1]
    is_noisy: Tensor  # [dialogues]

    def of_slots(self, active: Tensor) -> "Targets":
        """Keep the slots of [dialogues, turns, active slots], which has all that move."""
        cells = self._fields[: self._fields.index("sources")]
        order = torch.arange(active.shape[-1], device=active.device).expand_as(active)
        rank = torch.full_like(self.value, -1).scatter(-1, active, order)

        def renumbered(rows: Tensor) -> tuple[Tensor, Tensor]:
            slot = rank[rows[:, 0], rows[:, 1], rows[:, 2]]
            return torch.cat([rows[:, :2], slot[:, None], rows[:, 3:]], 1)[slot >= 0], slot >= 0

        spans, is_kept = renumbered(self.spans)
        return self._replace(
            **{name: getattr(self, name).gather(-1, active) for name in cells},
            sources=self.sources.take_along_dim(active[..., None], 2),
            spans=spans,
            span_weight=self.span_weight[is_kept],
            items=renumbered(self.items)[0],
        )


def make_targets(examples: Sequence[Example], schema: Schema, device: torch.device) -> Targets:
    turns = len(examples), max(len(example.chunks) for example in examples)
    shape = *turns, len(schema.keys)
    known, changed, empty, listed, rejected = (np.zeros(shape, bool) for _ in range(5))
    delete, value_weight, rejected_weight = (np.zeros(shape, np.float32) for _ in range(3))
    value, rejected_value = np.full(shape, IGNORED), np.full(shape, IGNORED)
    domain = np.full(turns, IGNORED)
    sources = np.zeros((*shape, len(schema.keys) + 1), np.float32)
    acts = np.full((*turns, len(next(iter(examples[0].acts.values())))), np.nan, np.float32)
    spans: list[tuple[int, ...]] = []
    span_weight: list[float] = []
    items: list[tuple[int, ...]] = []
    item_weight: list[float] = []

    def add_items(cell: tuple[int, ...], is_rejected: bool, found: list[list[Mention]]) -> None:
        for mentions in found:
            items.extend((*cell, is_rejected, m.start, m.end, len(item_weight)) for m in mentions)
            item_weight.append(len(found) ** -0.5)

    for row, example in enumerate(examples):
        known[row, example.labelled] = empty[row, example.labelled] = True
        rejected_weight[row, example.labelled] = UNLABELLED_REJECTION
        rejected_weight[row, example.rejections_labelled] = 1
        for at, index in example.domains.items():
            domain[row, at] = index
        for at, flags in example.acts.items():
            acts[row, at] = [np.nan if flag is None else flag for flag in flags]
        for label in example.slots:
            cell = row, label.chunk, label.slot
            known[cell], changed[cell], empty[cell] = label.known, label.changed, False
            delete[cell], value_weight[cell] = label.delete, label.value_weight
            value[cell] = IGNORED if label.value is None else label.value
            sources[cell][list(label.sources)] = list(label.sources.values())
            spans += [(*cell, m.role, m.start, m.end) for m in label.spans]
            span_weight += label.spans.values()
            listed[cell] = bool(label.items)
            add_items(cell, False, label.items)
        for refusal in example.rejections:
            cell = row, refusal.chunk, refusal.slot
            rejected[cell], rejected_weight[cell] = True, 1
            rejected_value[cell] = IGNORED if refusal.value is None else refusal.value
            add_items(cell, True, refusal.items)
    arrays = (
        *(known, changed, empty, listed, delete, value, value_weight),
        *(rejected, rejected_weight, rejected_value, sources),
        *(np.array(spans, np.int64).reshape(-1, 6), np.array(span_weight, np.float32)),
        *(np.array(items, np.int64).reshape(-1, 7), np.array(item_weight, np.float32)),
        *(domain, np.nan_to_num(acts), ~np.isnan(acts)),
        np.array([example.omission for example in examples], np.float32)[:, None, None],
        np.array([example.is_noisy for example in examples]),
    )
    return Targets(*(torch.from_numpy(array).to(device) for array in arrays))
