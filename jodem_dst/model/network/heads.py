"""The decision heads: the paper's linear ones, and those with a learned query for each slot."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from jodem_dst.core.schema import Schema
from jodem_dst.model.inputs import Role
from jodem_dst.model.network.attention import HEADS, DistanceBias, View, attend, feed_forward
from jodem_dst.model.scores import HOWS, INTENTS, MASKED

KEEP_BIAS = 4.0
"""Most slots do not move in most turns, so gates start shut."""
POINTER_WIDTH = 64


class HeadScores(NamedTuple):
    """`Scores` before masking, with the leading dimensions [dialogues, turns]."""

    gate: Tensor
    how: Tensor
    value: Tensor
    source: Tensor
    pointers: Tensor  # [2, dialogues, turns, slots, tokens]
    acts: Tensor


def pointable(view: View) -> Tensor:
    """Return 0 for the tokens that a span may use: a turn's own [CLS], and visible words."""
    allowed = view.visible & ((view.role != int(Role.CLS)) | (view.age == 0))
    return (~allowed)[:, :, None] * MASKED


class LinearHeads(nn.Module):
    """Eq. 4 to 6 on [CLS], and a linear span detector on each token."""

    def __init__(self, schema: Schema, hidden: int) -> None:
        super().__init__()
        self.slots = slots = len(schema.keys)
        self.sizes = [1, len(HOWS), len(schema.closed_values), slots + 1]
        self.decide = nn.Linear(hidden, slots * sum(self.sizes))
        self.keys = nn.Linear(hidden, 2 * slots)
        self.acts = nn.Linear(hidden, len(schema.requests) + len(INTENTS))

    def forward(self, summary: Tensor, keys: Tensor, view: View) -> HeadScores:
        logits = self.decide(summary).unflatten(-1, (self.slots, -1))
        gate, how, value, source = logits.split(self.sizes, -1)
        pointers = keys.unflatten(-1, (2, -1)).permute(2, 0, 3, 1)[:, :, None] + pointable(view)
        acts = self.acts(summary) - KEEP_BIAS
        return HeadScores(gate[..., 0] - KEEP_BIAS, how, value, source, pointers, acts)


class Named(nn.Module):
    """Learned vectors, of which those with the same name are shared."""

    index: Tensor

    def __init__(self, names: list[str], width: int, scale: float) -> None:
        super().__init__()
        self.names = list(dict.fromkeys(names))
        self.table = nn.Parameter(torch.randn(len(self.names), width) * scale)
        index = torch.tensor([self.names.index(name) for name in names])
        self.register_buffer("index", index, persistent=False)

    def forward(self) -> Tensor:
        return self.table[self.index]


class QueryHeads(nn.Module):
    """Each slot asks the tokens once, points at a span, and decides with that span in view.

    Each domain has one more query, for its requests, and a last one serves thanks and goodbye.
    """

    asker: Tensor

    def __init__(
        self, schema: Schema, hidden: int, width: int, window: int, dropout: float
    ) -> None:
        super().__init__()
        self.slots, self.width = len(schema.keys), width
        domains = [*schema.domains, ""]
        queries = [*schema.keys, *((domain, "") for domain in domains)]
        acts = [*schema.requests, *(("", intent) for intent in INTENTS)]
        self.domain_part = Named([domain for domain, _ in queries], width, 0.6)
        self.slot_part = Named([slot for _, slot in queries], width, 0.6)
        self.own_part = Named(["-".join(query) for query in queries], width, 0.3)
        self.values = Named(schema.closed_values, width, width**-0.5)
        self.act_names = Named([name for _, name in acts], width, width**-0.5)
        asker = torch.tensor([domains.index(domain) for domain, _ in acts])
        self.register_buffer("asker", asker, persistent=False)

        self.keys = nn.Linear(hidden, 2 * width + 2 * POINTER_WIDTH)
        self.summary = nn.Linear(hidden, width)
        self.bias = DistanceBias(window, HEADS)
        self.out = nn.Linear(width, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.point = nn.Linear(width, 2 * POINTER_WIDTH)
        self.pointer_bias = DistanceBias(window, 2)
        self.pointed = nn.Linear(width, width)
        self.whereabouts = nn.Linear(3, width)
        self.feed_forward = feed_forward(width, dropout)
        self.decide = nn.Linear(width, 1 + len(HOWS) + 1)
        self.source = nn.Linear(width, width)

    def forward(self, summary: Tensor, keys: Tensor, view: View) -> HeadScores:
        key, value, pointer_keys = keys.split([self.width, self.width, 2 * POINTER_WIDTH], -1)
        identity = self.domain_part() + self.slot_part() + self.own_part()  # [queries, width]
        query = identity + self.summary(summary)[:, :, None]  # [dialogues, turns, queries, width]
        bias = self.bias(view)[:, :, :, None].expand(-1, -1, -1, len(identity), -1)
        read = attend(query.flatten(1, 2), key, value, bias.flatten(2, 3)).view_as(query)
        query = self.norms[0](query + self.out(read))

        pointers = self._pointers(query, pointer_keys, view)
        query = self.norms[1](query + self._read_span(pointers[0], value, view))
        query = self.norms[2](query + self.feed_forward(query))

        slots, askers = query[:, :, : self.slots], query[:, :, self.slots :]
        gate, how, no_source = self.decide(slots).split([1, len(HOWS), 1], -1)
        source = self.source(slots) @ identity[: self.slots].T * self.width**-0.5
        return HeadScores(
            gate=gate[..., 0] - KEEP_BIAS,
            how=how,
            value=slots @ self.values().T,
            source=torch.cat([source, no_source], -1),
            pointers=pointers[:, :, :, : self.slots],
            acts=(askers[:, :, self.asker] * self.act_names()).sum(-1) - KEEP_BIAS,
        )

    def _pointers(self, query: Tensor, keys: Tensor, view: View) -> Tensor:
        asks = self.point(query).flatten(1, 2).unflatten(-1, (2, -1)).permute(2, 0, 1, 3)
        logits = asks @ keys.unflatten(-1, (2, -1)).permute(2, 0, 3, 1) * POINTER_WIDTH**-0.5
        bias = self.pointer_bias(view).transpose(0, 1)[:, :, :, None] + pointable(view)
        return logits.unflatten(2, (-1, query.shape[2])) + bias

    def _read_span(self, start: Tensor, value: Tensor, view: View) -> Tensor:
        """Tell the gate what the pointer found, and whether it was said in this turn."""
        weights = start.softmax(-1).to(value.dtype)
        found = (weights.flatten(1, 2) @ value).unflatten(1, (-1, weights.shape[2]))
        roles = (Role.CLS, Role.SYSTEM, Role.USER)
        now = torch.stack([(view.age == 0) & (view.role == int(role)) for role in roles], -1)
        return self.pointed(found) + self.whereabouts(weights @ now.to(weights.dtype))
