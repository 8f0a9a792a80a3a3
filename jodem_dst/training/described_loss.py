"""What described slots learn besides their decisions: the screen, lists and rejections."""

import torch
from torch import Tensor
from torch.nn import functional

from jodem_dst.core.schema import Schema
from jodem_dst.model.scores import DescribedScores, Scores
from jodem_dst.training.targets import Targets

SCREEN_WEIGHT = 0.3
MISSED_SLOT = 3.0
"""A slot that the screen misses cannot move, while one too many only costs time."""


def as_scores(scores: DescribedScores[Tensor], schema: Schema) -> Scores[Tensor]:
    """Give the active slots' scores the form that the losses of learned slots take."""
    sizes = [len(schema.keys), len(schema.domains), len(schema.requests)]
    _, domain, requests = scores.relevance.split(sizes, -1)
    shared = (getattr(scores, name) for name in Scores._fields[1:-1])
    return Scores(domain, *shared, torch.cat([requests, scores.acts], -1))  # type: ignore[call-arg]


def screen_loss(scores: DescribedScores[Tensor], targets: Targets) -> Tensor:
    """`targets` are those of every slot."""
    moves = targets.changed | targets.rejected
    logits = scores.relevance[..., : moves.shape[-1]]
    weight = SCREEN_WEIGHT * targets.known * (1 + (MISSED_SLOT - 1) * moves)
    return functional.binary_cross_entropy_with_logits(
        logits, moves.float(), weight, reduction="sum"
    )


def items_loss(scores: DescribedScores[Tensor], targets: Targets) -> Tensor:
    """Pointers share their weight among the items to add, and among the values to reject."""
    row, turn, slot, is_rejected, first, last, item = targets.items.unbind(1)
    chance = torch.ones_like(item, dtype=torch.float32)
    for pair, place in (
        ((scores.start, scores.reject_start), first),
        ((scores.end, scores.reject_end), last),
    ):
        added, rejected = (logits[row, turn, slot] for logits in pair)
        chosen = rejected.where(is_rejected[:, None] > 0, added)
        chance = chance * chosen.softmax(-1).gather(1, place[:, None])[:, 0]
    mass = torch.zeros_like(targets.item_weight).index_add(0, item, chance)
    is_active = torch.zeros_like(mass).index_fill(0, item, 1)
    return -((mass + 1e-12).log() * targets.item_weight * is_active).sum()


def rejection_loss(scores: DescribedScores[Tensor], targets: Targets) -> Tensor:
    gates = functional.binary_cross_entropy_with_logits(
        scores.reject, targets.rejected.float(), targets.rejected_weight, reduction="sum"
    )
    values = scores.reject_value.flatten(0, -2), targets.rejected_value.flatten()
    return gates + 0.5 * functional.cross_entropy(*values, reduction="sum")
