"""The network whose slots come from their descriptions, so that the schema is an input."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from jodem_dst.model.config import NetworkConfig
from jodem_dst.model.descriptions import SchemaIndex
from jodem_dst.model.inputs import SHAPES, Role
from jodem_dst.model.network.backbone import Backbone, Past
from jodem_dst.model.network.batch import Batch, Rows
from jodem_dst.model.network.described_heads import DescribedHeads
from jodem_dst.model.network.matching import Describer, EncodedSchema, Present, Screen, unit
from jodem_dst.model.scores import HOWS, MASKED, DescribedScores

ACTIVE_SLOTS = 16
"""The heads decide on this many slots in a turn, however large the schema."""


class DescribedNetwork(Backbone):
    """A light screen scores every slot, domain and request. The heads take the likeliest slots."""

    how_mask: Tensor

    def __init__(self, encoder: PreTrainedModel, config: NetworkConfig, dropout: float = 0) -> None:
        super().__init__(encoder, config, dropout)
        hidden, width = encoder.config.hidden_size, config.width
        self.shapes = nn.ParameterDict({"table": torch.zeros(SHAPES, hidden)})
        # A way past the encoder for each word's own embedding. The heads learn cue words from it.
        self.shortcut = nn.ParameterDict({"table": torch.zeros(hidden)})
        self.describer = Describer(hidden, width)
        self.screen = Screen(hidden, width)
        self.slots = DescribedHeads(hidden, width, config.window, dropout)
        self.cache_sizes = [2 * width if self.context else 0, self.slots.keys.out_features]
        allowed = torch.tensor([config.closed_values or how != "value" for how in HOWS])
        self.register_buffer("how_mask", ~allowed * MASKED, persistent=False)

    def read(self, rows: Rows) -> tuple[Tensor, Tensor]:
        """Return the flattened rows' encodings, and their embeddings as unit vectors."""
        words = self.encoder.get_input_embeddings()(rows.ids.flatten())
        return self.encode_rows(rows), unit(words)

    def describe(
        self, hidden: Tensor, words: Tensor, texts: Tensor, index: SchemaIndex[Tensor]
    ) -> EncodedSchema:
        """Encode a schema. `texts` is [texts, tokens]: rows of `hidden` and `words`, or -1."""
        places, is_word = texts.clamp(min=0), (texts >= 0)[..., None]
        own = (functional.embedding(places, x) * is_word for x in (hidden, words))
        encoded: EncodedSchema = self.describer(*own, index)
        return encoded

    def decide(
        self,
        hidden: Tensor,
        words: Tensor,
        batch: Batch,
        past: Past,
        schema: EncodedSchema,
        wanted: Tensor | None = None,
        is_noisy: Tensor | None = None,
    ) -> tuple[DescribedScores[Tensor], Tensor]:
        """Score new turns, and return their tokens' cache too.

        `hidden` and `words` are [positions, hidden size], and `batch.gather` points into them.
        In training, `wanted` is [dialogues, turns, slots]: the slots that must be active, and
        `is_noisy` marks the dialogues whose labels have habits that tracking should not copy.
        """
        shortcut = words * (self.shortcut["table"] * words.shape[-1] ** 0.5)
        tokens = functional.embedding(batch.gather, hidden + shortcut)
        tokens = tokens + functional.embedding(batch.shape % SHAPES, self.shapes["table"])
        mixed, view, cache = self.contextualise(
            tokens, batch.turn, batch.role, batch.own.shape[1], past
        )
        cache.append(self.slots.keys(mixed))
        keys = torch.cat([past.cache[..., self.cache_sizes[0] :], cache[-1]], 1)

        own = batch.own.clamp(min=0)
        row = torch.arange(own.shape[0], device=own.device)
        flat = own + row[:, None, None] * batch.turn.shape[1]
        places = batch.gather.flatten()[flat]
        turn_tokens = functional.embedding(places, unit(hidden))
        turn_words = functional.embedding(places, words)
        in_view = torch.arange(keys.shape[1], device=own.device) - past.turn.shape[1]
        present = Present(
            mixed=functional.embedding(flat, mixed.flatten(0, 1)),
            tokens=turn_tokens,
            words=turn_words,
            role=batch.role.flatten()[flat].where(batch.own >= 0, int(Role.PADDING)),
            price=batch.shape.flatten()[flat] // SHAPES,
            likeness=(turn_tokens @ schema.mean.T).transpose(2, 3),
            spelling=(turn_words @ schema.word_mean.T).transpose(2, 3),
            place=((own[..., None] == in_view) & (batch.own >= 0)[..., None]).to(keys.dtype),
        )
        relevance = self.screen(present, schema)
        slots = schema.values.shape[0]
        rank = relevance[..., :slots].detach().float()
        rank = rank if wanted is None else rank - MASKED * wanted
        active = rank.topk(torch.sym_min(slots, ACTIVE_SLOTS), -1).indices
        scores = self.slots(present, keys, view, schema, active, relevance, is_noisy)
        return scores._replace(how=scores.how + self.how_mask), torch.cat(cache, -1)

    def decide_one(
        self,
        hidden: Tensor,
        words: Tensor,
        role: Tensor,
        shape: Tensor,
        past: Past,
        schema: EncodedSchema,
    ) -> tuple[DescribedScores[Tensor], Tensor]:
        """Score one new turn of one dialogue. `role` and `shape` are [1, tokens]."""
        order = torch.arange(role.shape[1], device=role.device)[None]
        batch = Batch(order, torch.zeros_like(role), role, shape, order[None])
        return self.decide(hidden, words, batch, past, schema)

    def step(
        self, tokens: Tensor, past: Past, schema: EncodedSchema
    ) -> tuple[DescribedScores[Tensor], Tensor]:
        """Score one new turn. `tokens` is its ids, roles and shapes, each [1, tokens]."""
        return self.decide_one(
            *self.read(Rows(tokens[0], tokens[1])), tokens[1], tokens[2], past, schema
        )
