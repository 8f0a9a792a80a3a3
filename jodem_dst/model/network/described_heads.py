"""The decision heads of slots that are known only by their descriptions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from jodem_dst.core.state import ACTS
from jodem_dst.model.inputs import Role
from jodem_dst.model.network.attention import HEADS, DistanceBias, View, attend, feed_forward
from jodem_dst.model.network.heads import KEEP_BIAS, POINTER_WIDTH, pointable
from jodem_dst.model.network.matching import GAIN, EncodedSchema, Matcher, Present, for_texts
from jodem_dst.model.network.picks import Picker
from jodem_dst.model.scores import HOWS, MASKED, DescribedScores

POINTERS = 4
"""The start and the end of a value to set, then those of a value to reject."""


class TokenAttention(nn.Module):
    """Each query reads the tokens in view."""

    def __init__(self, width: int, window: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.out = nn.Linear(width, width)
        self.bias = DistanceBias(window, HEADS)
        with torch.no_grad():
            self.query.weight.mul_(0.5).add_(0.5 * torch.eye(width))

    def forward(
        self, query: Tensor, key: Tensor, value: Tensor, view: View, match: Tensor
    ) -> Tensor:
        """`match` is [dialogues, heads, turns, queries, tokens]."""
        bias = (self.bias(view).to(match.dtype)[:, :, :, None] + match).flatten(2, 3)
        read = attend(self.query(self.norm(query)).flatten(1, 2), key, value, bias)
        mixed: Tensor = query + self.out(read).view_as(query)
        return mixed


class SlotAttention(nn.Module):
    """A turn's queries read one another, so that slots compete for a span."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.inputs = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.relations = nn.ParameterDict({"table": torch.ones(HEADS, 1, 1)})
        self.feed_forward = feed_forward(width, dropout)

    def forward(self, query: Tensor, same_domain: Tensor) -> Tensor:
        """`same_domain` is [dialogues × turns, 1, queries, queries]."""
        asks, key, value = self.inputs(self.norms[0](query)).flatten(0, 1).chunk(3, -1)
        read = attend(asks, key, value, same_domain * self.relations["table"])
        query = query + self.out(read).view_as(query)
        mixed: Tensor = query + self.feed_forward(self.norms[1](query))
        return mixed


class DescribedHeads(nn.Module):
    """Slots read the tokens and one another, point, and decide with what they found in view.

    One more query, the last, stands for the turn and gives its acts.
    """

    def __init__(self, hidden: int, width: int, window: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.keys = nn.Linear(hidden, 2 * width + 2 * POINTER_WIDTH)
        self.summary = nn.Linear(hidden, width)
        self.matcher = Matcher(width, HEADS + POINTERS)
        self.extra = nn.ParameterDict({"table": torch.randn(2, width) * torch.tensor([[1], [0]])})
        self.reads = nn.ModuleList(TokenAttention(width, window) for _ in range(2))
        self.talks = nn.ModuleList(SlotAttention(width, dropout) for _ in range(3))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.point = nn.Linear(width, POINTERS * POINTER_WIDTH)
        self.pointer_bias = DistanceBias(window, 2)
        self.picker = Picker(hidden, width)
        self.pointed = nn.Linear(2 * (width + 4), width)
        self.decide = nn.Linear(width, 2 + len(HOWS) + 1)
        self.source = nn.Linear(width, width)
        self.value = nn.Linear(width, hidden)
        self.reject_value = nn.Linear(width, hidden)
        self.value_weights = nn.Linear(width, 2 * 4)
        self.acts = nn.Linear(width, len(ACTS))

    def forward(
        self,
        present: Present,
        keys: Tensor,
        view: View,
        schema: EncodedSchema,
        active: Tensor,
        relevance: Tensor,
        is_noisy: Tensor | None,
    ) -> DescribedScores[Tensor]:
        key, value, pointer_keys = keys.split([self.width, self.width, 2 * POINTER_WIDTH], -1)
        choices = functional.embedding(active, schema.values)
        is_choice, choices = choices >= 0, choices.clamp(min=0)
        likeness, spelling = (
            for_texts(x, choices) * is_choice[..., None]
            for x in (present.likeness, present.spelling)
        )
        match, matched = self.matcher(present, schema, active, (likeness, spelling))
        match = functional.pad(match, (0, 0, 0, 0, 0, 1)).permute(0, 3, 1, 2, 4)

        turn_query, habits = self.extra["table"]
        query = functional.embedding(active, schema.identity) + matched
        query = torch.cat([query, turn_query.expand_as(query[:, :, :1])], 2)
        query = query + self.summary(present.mixed[:, :, :1])
        if is_noisy is not None:
            query = query + is_noisy[:, None, None, None] * habits
        domain = functional.pad(schema.domain[active], (0, 1), value=-1).flatten(0, 1)
        same_domain = (domain[:, :, None] == domain[:, None])[:, None].to(key.dtype)
        for read, talk in zip(self.reads, self.talks, strict=False):
            query = talk(read(query, key, value, view, match[:, :HEADS]), same_domain)

        asking = self.norms[0](query)
        pointers = self._pointers(asking, pointer_keys, view) + match[:, HEADS:]
        picked = self.picker(present, asking, pointers[:, 0]).permute(0, 3, 1, 2, 4)
        pointers = (pointers.unflatten(1, (2, 2)) + picked[:, :, None]).flatten(1, 2)
        starts = pointers[:, ::2].softmax(-1).to(value.dtype)
        query = self.talks[-1](query + self._found(starts, value, view, query), same_domain)
        query = self.norms[1](query)

        slots, pointers = query[:, :, :-1], pointers[:, :, :, :-1]
        gate, reject, how, no_source = self.decide(slots).split([1, 1, len(HOWS), 1], -1)
        sources = schema.identity[: schema.values.shape[0]]
        is_own = active[..., None] == torch.arange(sources.shape[0], device=active.device)
        source = self.source(slots) @ sources.T * self.width**-0.5 + is_own * MASKED

        # A choice scores by the query, by the words pointed at, and by the user's likest word.
        here = starts[:, :, :, :-1].permute(0, 2, 3, 1, 4).flatten(2, 3) @ present.place.mT
        here = here.unflatten(2, (active.shape[2], 2))
        is_user = (present.role == int(Role.USER))[:, :, None, None]
        clues = [here @ x.mT for x in (likeness, spelling)]
        clues += [
            (x * is_user).amax(-1)[:, :, :, None].expand_as(clues[0]) for x in (likeness, spelling)
        ]
        weights = 1 + self.value_weights(slots).unflatten(-1, (2, 1, 4))
        asks = torch.stack([self.value(slots), self.reject_value(slots)], 3)
        values = (asks @ schema.mean.T).gather(-1, choices[:, :, :, None].expand_as(clues[0]))
        values = 2 * values + GAIN * (torch.stack(clues, -1) * weights).sum(-1)
        values = values + ~is_choice[:, :, :, None] * MASKED
        return DescribedScores(
            relevance=relevance,
            active=active,
            gate=gate[..., 0] - KEEP_BIAS / 2,
            how=how,
            value=values[:, :, :, 0],
            source=torch.cat([source, no_source], -1),
            start=pointers[:, 0],
            end=pointers[:, 1],
            reject=reject[..., 0] - KEEP_BIAS,
            reject_value=values[:, :, :, 1],
            reject_start=pointers[:, 2],
            reject_end=pointers[:, 3],
            acts=self.acts(query[:, :, -1]) - KEEP_BIAS / 2,
        )

    def _pointers(self, query: Tensor, keys: Tensor, view: View) -> Tensor:
        """Return [dialogues, POINTERS, turns, queries, tokens]."""
        asks = self.point(query).flatten(1, 2).unflatten(-1, (2, 2, -1)).permute(0, 2, 3, 1, 4)
        keys = keys.unflatten(-1, (2, -1)).permute(0, 2, 3, 1)[:, None]
        logits = (asks @ keys * POINTER_WIDTH**-0.5).unflatten(3, query.shape[1:3])
        bias = self.pointer_bias(view)[:, None, :, :, None] + pointable(view)[:, None, None]
        pointers: Tensor = (logits + bias).flatten(1, 2)
        return pointers

    def _found(self, starts: Tensor, value: Tensor, view: View, query: Tensor) -> Tensor:
        """Tell the gates what the pointers found, how surely, and whether in this turn."""
        weights = starts.permute(0, 2, 3, 1, 4).flatten(2, 3)
        found = (weights.flatten(1, 2) @ value).unflatten(1, weights.shape[1:3])
        roles = (Role.CLS, Role.SYSTEM, Role.USER)
        now = torch.stack([(view.age == 0) & (view.role == int(role)) for role in roles], -1)
        parts = [found, weights @ now.to(weights.dtype), weights.amax(-1, keepdim=True)]
        pointed: Tensor = self.pointed(torch.cat(parts, -1).view(*query.shape[:3], -1))
        return pointed
