"""The paper's loss, with one label a head, and the one that sums over all right decisions."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from jodem_dst.model.inputs import Role
from jodem_dst.model.network.batch import Batch
from jodem_dst.model.scores import HOWS, MASKED, Scores
from jodem_dst.training.targets import IGNORED, Targets

POINTER_WEIGHT = 0.1
VALUE_WEIGHT = 0.3
DOMAIN_WEIGHT = 0.3
_SPEAKERS = (Role.USER, Role.SYSTEM)
"""In the order of `HOWS`."""


def _nll(probability: Tensor, where: Tensor) -> Tensor:
    return -((probability + 1e-12).log() * where).sum()


def _cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(logits.flatten(0, -2), labels.flatten(), reduction="sum")


def _by_speaker(logits: Tensor, batch: Batch, role: Role) -> Tensor:
    """Limit pointers to one speaker's tokens and [CLS]."""
    allowed = (batch.role == int(role)) | (batch.role == int(Role.CLS))
    return logits + (~allowed * MASKED)[:, None, None]


def _span_mass(start: Tensor, end: Tensor, spans: Tensor, weight: Tensor) -> Tensor:
    """Sum, for each slot, the probability of its spans times their weight."""
    row, turn, slot, _, first, last = spans.unbind(1)
    mass = start[row, turn, slot, first] * end[row, turn, slot, last] * weight
    return start.new_zeros(start.shape[:3]).index_put((row, turn, slot), mass, accumulate=True)


def _hardmax(logits: Tensor, dim: int) -> Tensor:
    return (logits == logits.amax(dim, keepdim=True)).float()


def _right_mass(
    scores: Scores[Tensor],
    batch: Batch,
    targets: Targets,
    choose: Callable[[Tensor, int], Tensor] = torch.softmax,
) -> Tensor:
    """Return [dialogues, turns, slots, HOWS]: the chance that each type yields the label."""
    mass = []
    for role in _SPEAKERS:
        start, end = (choose(_by_speaker(x, batch, role), -1) for x in (scores.start, scores.end))
        weight = targets.span_weight * (targets.spans[:, 3] == int(role))
        mass.append(_span_mass(start, end, targets.spans, weight))
    # The items of a list have a loss of their own, so pointing is all that is asked here.
    mass = [spans.where(~targets.listed, 1) for spans in mass]
    copy = (choose(scores.source, -1) * targets.sources).sum(-1)
    value = choose(scores.value, -1).gather(-1, targets.value.clamp(min=0)[..., None])[..., 0]
    return torch.stack([*mass, copy, targets.delete, value * targets.value_weight], -1)


def marginal_loss(scores: Scores[Tensor], batch: Batch, targets: Targets) -> Tensor:
    """The negative log of the summed probability of every decision that yields the label."""
    right = (scores.how.softmax(-1) * _right_mass(scores, batch, targets)).sum(-1)
    gate, keep = scores.gate.sigmoid(), (-scores.gate).sigmoid()
    # Where the labels may omit a value, an update that they lack is not certainly wrong.
    if_unchanged = keep + gate * (right + targets.omission * (1 - right))
    loss = _nll(torch.where(targets.changed, gate * right, if_unchanged), targets.known)

    # Pointers learn from every slot: where its value was said, or [CLS] if it has none.
    start, end = scores.start.softmax(-1), scores.end.softmax(-1)
    ones = torch.ones_like(targets.span_weight)
    is_mentioned = _span_mass(torch.ones_like(start), torch.ones_like(end), targets.spans, ones) > 0
    weight = is_mentioned * (POINTER_WEIGHT + VALUE_WEIGHT * targets.changed)
    loss += _nll(_span_mass(start, end, targets.spans, ones), weight)
    cls = batch.first[:, :, None, None].expand(*start.shape[:3], 1)
    on_cls = start.gather(-1, cls)[..., 0].clamp(min=1e-6) * end.gather(-1, cls)[..., 0]
    loss += POINTER_WEIGHT / 4 * _nll(on_cls, targets.empty)

    values = targets.value.where(targets.changed, IGNORED)
    loss += VALUE_WEIGHT * _cross_entropy(scores.value, values)
    return loss + DOMAIN_WEIGHT * _cross_entropy(scores.domain, targets.domain)


def labels_loss(scores: Scores[Tensor], batch: Batch, targets: Targets) -> Tensor:
    """A cross-entropy for each head, under the golden-label rule of Algorithm 1."""
    counted = targets.known & ~is_golden(scores, batch, targets)
    moved = targets.changed & counted
    gates = functional.binary_cross_entropy_with_logits(
        scores.gate, moved.float(), reduction="none"
    )
    loss = (gates * counted).sum() + _cross_entropy(scores.domain, targets.domain)

    available = []
    row, turn, slot, roles, first, last = targets.spans.unbind(1)
    for role in _SPEAKERS:
        usable = (roles == int(role)) & (targets.span_weight > 0) & moved[row, turn, slot]
        cells = ((row * moved.shape[1] + turn) * moved.shape[2] + slot)[usable]
        for logits, places in ((scores.start, first), (scores.end, last)):
            # The latest mention is the label. A slot with none points at [CLS].
            label = batch.first[..., None].expand_as(moved).flatten()
            label = label.scatter_reduce(0, cells, places[usable], "amax", include_self=False)
            label = label.view_as(moved).where(counted, IGNORED)
            loss += _cross_entropy(_by_speaker(logits, batch, role), label)
        available.append(moved.new_zeros(moved.numel()).index_fill(0, cells, True).view_as(moved))
    available += [targets.sources.any(-1), targets.delete > 0, targets.value_weight > 0]
    how = torch.stack(available, -1).int().argmax(-1).where(moved, IGNORED)
    none = targets.sources.shape[-1] - 1
    source = targets.sources.argmax(-1).where(how == HOWS.index("copy"), none)
    return (
        loss
        + _cross_entropy(scores.how, how)
        + _cross_entropy(scores.source, source.where(counted, IGNORED))
        + _cross_entropy(scores.value, targets.value.where(moved, IGNORED))
    )


@torch.no_grad()
def is_golden(scores: Scores[Tensor], batch: Batch, targets: Targets) -> Tensor:
    """Mark the slots that the network would set to the value that they already, rightly, hold."""
    right = _right_mass(scores, batch, targets, _hardmax)
    chosen = right.gather(-1, scores.how.argmax(-1, keepdim=True))[..., 0]
    return (scores.gate > 0) & (chosen > 0) & ~targets.changed


def acts_loss(scores: Scores[Tensor], targets: Targets) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(
        scores.acts, targets.acts, reduction="none"
    )
    return (losses * targets.acts_known).sum()
