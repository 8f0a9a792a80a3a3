"""The whole network. Training, live tracking and the exported graph all run `decide`."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from jodem_dst.core.schema import Schema
from jodem_dst.model.config import NetworkConfig
from jodem_dst.model.inputs import Role
from jodem_dst.model.network.attention import Context, View
from jodem_dst.model.network.batch import Batch
from jodem_dst.model.network.heads import LinearHeads, QueryHeads
from jodem_dst.model.scores import HOWS, MASKED, Scores


class Past(NamedTuple):
    """What later turns need of earlier ones. It holds encodings of text, and never the state."""

    cache: Tensor  # [dialogues, tokens, cache width]
    turn: Tensor  # [dialogues, tokens]: -1 for the latest turn, -2 for the one before
    role: Tensor  # [dialogues, tokens]
    domain: Tensor  # [dialogues, domains]: the latest turn's distribution, or zeros


class Network(nn.Module):
    """Encoder, context layer, domain update and decision heads."""

    how_mask: Tensor
    value_mask: Tensor
    source_mask: Tensor

    def __init__(
        self, encoder: PreTrainedModel, config: NetworkConfig, schema: Schema, dropout: float = 0
    ) -> None:
        super().__init__()
        if hasattr(encoder, "pooler"):
            encoder.register_module("pooler", None)
        self.encoder, self.config = encoder, config
        hidden, width, window = encoder.config.hidden_size, config.width, config.window
        self.has_segments = getattr(encoder.config, "type_vocab_size", 0) > 1
        self.context = None
        if config.attention != "none":
            self.context = Context(config.attention, hidden, width, window, dropout)
        self.heads: LinearHeads | QueryHeads
        if config.heads == "query":
            self.heads = QueryHeads(schema, hidden, width, window, dropout)
        else:
            self.heads = LinearHeads(schema, hidden)
        self.domain = nn.Linear(hidden, len(schema.domains))
        self.cache_sizes = [2 * width if self.context else 0, self.heads.keys.out_features]

        keys, choices = schema.keys, {key: schema.choices(key) for key in schema.keys}
        allowed = {
            "how_mask": [config.closed_values or how != "value" for how in HOWS],
            "value_mask": [[v in choices[key] for v in schema.closed_values] for key in keys],
            "source_mask": [[other != key for other in (*keys, None)] for key in keys],
        }
        for name, mask in allowed.items():
            self.register_buffer(name, ~torch.tensor(mask) * MASKED, persistent=False)

    def no_past(self, dialogues: int, tokens: int = 0) -> Past:
        """Return the past of dialogues that have not begun, as `tokens` of padding."""
        like = self.domain.weight
        padding = torch.full((dialogues, tokens), int(Role.PADDING), device=like.device)
        cache = like.new_zeros(dialogues, tokens, sum(self.cache_sizes))
        return Past(cache, -padding, padding, like.new_zeros(dialogues, self.domain.out_features))

    def encode(self, ids: Tensor, role: Tensor) -> Tensor:
        """Eq. 1: read each row of [turns, tokens] alone."""
        extra = {"token_type_ids": (role == int(Role.USER)).long()} if self.has_segments else {}
        # A ready [turns, 1, 1, tokens] mask spares the encoder a check that waits for the device.
        mask = ((role == int(Role.PADDING)) * MASKED).to(self.domain.weight.dtype)[:, None, None]
        hidden: Tensor = self.encoder(ids, attention_mask=mask, **extra).last_hidden_state
        return hidden

    def decide(
        self, hidden: Tensor, turn: Tensor, role: Tensor, first: Tensor, past: Past
    ) -> tuple[Scores[Tensor], Tensor]:
        """Score new turns, and return their tokens' cache too.

        `hidden` is [dialogues, tokens, hidden size], with the turns of a dialogue end to end.
        `turn` numbers them from 0, and `first` is [dialogues, turns]: where each [CLS] is.
        """
        now = torch.arange(first.shape[1], device=first.device)
        age = now[:, None] - torch.cat([past.turn, turn], 1)[:, None]
        roles = torch.cat([past.role, role], 1)[:, None]
        visible = (age >= 0) & (age <= self.config.window) & (roles != int(Role.PADDING))
        view = View(age, roles, visible)
        old_context, old_heads = past.cache.split(self.cache_sizes, -1)

        rows = first[..., None].expand(-1, -1, hidden.shape[-1])
        plain_summary = hidden.gather(1, rows)
        cache = []
        if self.context:
            cache.append(self.context.key_value(hidden))
            owner = (turn[..., None] == now).to(hidden.dtype)
            hidden = self.context(hidden, torch.cat([old_context, cache[0]], 1), owner, role, view)
        summary = hidden.gather(1, rows)
        cache.append(self.heads.keys(hidden))
        heads = self.heads(summary, torch.cat([old_heads, cache[-1]], 1), view)

        has_memory = self.config.attention == "memory"
        scores = Scores(
            domain=self._domain(summary if has_memory else plain_summary, past.domain),
            gate=heads.gate,
            how=heads.how + self.how_mask,
            value=heads.value + self.value_mask,
            source=heads.source + self.source_mask,
            start=heads.pointers[0],
            end=heads.pointers[1],
            acts=heads.acts,
        )
        return scores, torch.cat(cache, -1)

    def step(self, ids: Tensor, role: Tensor, past: Past) -> tuple[Scores[Tensor], Tensor]:
        """Score one new turn of each dialogue."""
        turn = torch.zeros_like(ids)
        return self.decide(self.encode(ids, role), turn, role, turn[:, :1], past)

    def forward(self, batch: Batch) -> Scores[Tensor]:
        """Score whole dialogues at once."""
        encoded = [self.encode(ids, role).flatten(0, 1) for ids, role in batch.groups]
        hidden = nn.functional.embedding(batch.gather, torch.cat(encoded))
        past = self.no_past(len(hidden))
        return self.decide(hidden, batch.turn, batch.role, batch.first, past)[0]

    def _domain(self, summary: Tensor, last: Tensor) -> Tensor:
        """Eq. 2, before its softmax."""
        logits: Tensor = self.domain(summary)
        if not self.config.carry_domain:
            return logits
        scaled = []
        for turn in logits.unbind(1):
            scaled.append((last + 1) * turn)
            last = scaled[-1].detach().softmax(-1)
        return torch.stack(scaled, 1)
