"""The network whose slots are learned, so that it tracks only the schema it was trained on."""

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from jodem_dst.core.schema import Schema
from jodem_dst.model.config import NetworkConfig
from jodem_dst.model.network.backbone import Backbone, Past
from jodem_dst.model.network.batch import Batch
from jodem_dst.model.network.heads import LinearHeads, QueryHeads
from jodem_dst.model.scores import HOWS, MASKED, Scores


class LearnedNetwork(Backbone):
    """Domain update and decision heads. Training, tracking and the export all run `decide`."""

    how_mask: Tensor
    value_mask: Tensor
    source_mask: Tensor

    def __init__(
        self, encoder: PreTrainedModel, config: NetworkConfig, schema: Schema, dropout: float = 0
    ) -> None:
        super().__init__(encoder, config, dropout)
        hidden, width, window = encoder.config.hidden_size, config.width, config.window
        self.heads: LinearHeads | QueryHeads
        if config.heads == "query":
            self.heads = QueryHeads(schema, hidden, width, window, dropout)
        else:
            self.heads = LinearHeads(schema, hidden)
        self.domain = nn.Linear(hidden, len(schema.domains))
        self.carried_domains = len(schema.domains)
        self.cache_sizes = [2 * width if self.context else 0, self.heads.keys.out_features]

        keys, choices = schema.keys, {key: schema.choices(key) for key in schema.keys}
        allowed = {
            "how_mask": [config.closed_values or how != "value" for how in HOWS],
            "value_mask": [[v in choices[key] for v in schema.closed_values] for key in keys],
            "source_mask": [[other != key for other in (*keys, None)] for key in keys],
        }
        for name, mask in allowed.items():
            self.register_buffer(name, ~torch.tensor(mask) * MASKED, persistent=False)

    def decide(
        self, hidden: Tensor, turn: Tensor, role: Tensor, first: Tensor, past: Past
    ) -> tuple[Scores[Tensor], Tensor]:
        """Score new turns, and return their tokens' cache too.

        `first` is [dialogues, turns]: where each [CLS] is. See `contextualise` for the rest.
        """
        rows = first[..., None].expand(-1, -1, hidden.shape[-1])
        plain_summary = hidden.gather(1, rows)
        hidden, view, cache = self.contextualise(hidden, turn, role, first.shape[1], past)
        summary = hidden.gather(1, rows)
        cache.append(self.heads.keys(hidden))
        keys = torch.cat([past.cache[..., self.cache_sizes[0] :], cache[-1]], 1)
        heads = self.heads(summary, keys, view)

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

    def step(
        self, tokens: Tensor, past: Past, schema: None = None
    ) -> tuple[Scores[Tensor], Tensor]:
        """Score one new turn. `tokens` is its ids and its roles, each [1, tokens]."""
        ids, role = tokens[0], tokens[1]
        turn = torch.zeros_like(ids)
        return self.decide(self.encode(ids, role), turn, role, turn[:, :1], past)

    def score(self, encoded: Tensor, batch: Batch) -> Scores[Tensor]:
        """Score whole dialogues at once, from what `encode_rows` gave."""
        hidden = nn.functional.embedding(batch.gather, encoded)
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
