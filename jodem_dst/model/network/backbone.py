"""What every network shares: the encoder, and the context layer over this turn and earlier ones."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from jodem_dst.model.config import NetworkConfig
from jodem_dst.model.inputs import Chunk, Role
from jodem_dst.model.network.attention import Context, View
from jodem_dst.model.network.batch import Packing, Rows
from jodem_dst.model.scores import MASKED

_PACKABLE = ("bert", "electra")
"""Encoders that know a token's place by its position id alone, counted from 0."""


class Past(NamedTuple):
    """What later turns need of earlier ones. It holds encodings of text, and never the state."""

    cache: Tensor  # [dialogues, tokens, cache width]
    turn: Tensor  # [dialogues, tokens]: -1 for the latest turn, -2 for the one before
    role: Tensor  # [dialogues, tokens]
    domain: Tensor  # [dialogues, domains]: the latest turn's distribution, or zeros


class Backbone(nn.Module):
    """Encoder and context layer. A subclass adds heads, and sets the two sizes below."""

    cache_sizes: list[int]
    """The widths of what the context layer and the heads keep of each token."""
    carried_domains = 0

    def __init__(self, encoder: PreTrainedModel, config: NetworkConfig, dropout: float) -> None:
        super().__init__()
        if hasattr(encoder, "pooler"):
            encoder.register_module("pooler", None)
        self.encoder, self.config = encoder, config
        self.has_segments = getattr(encoder.config, "type_vocab_size", 0) > 1
        self.packs = encoder.config.model_type in _PACKABLE
        self.context = None
        if config.attention != "none":
            hidden = encoder.config.hidden_size
            self.context = Context(config.attention, hidden, config.width, config.window, dropout)

    @property
    def like(self) -> Tensor:
        """A weight, for its device and precision."""
        return next(self.parameters())

    def no_past(self, dialogues: int, tokens: int = 0) -> Past:
        """Return the past of dialogues that have not begun, as `tokens` of padding."""
        like = self.like
        padding = torch.full((dialogues, tokens), int(Role.PADDING), device=like.device)
        cache = like.new_zeros(dialogues, tokens, sum(self.cache_sizes))
        return Past(cache, -padding, padding, like.new_zeros(dialogues, self.carried_domains))

    def pack(self, chunks: Iterable[Chunk]) -> Packing:
        return Packing(chunks, self.like.device, shared=self.packs)

    def encode(self, ids: Tensor, role: Tensor, position: Tensor | None = None) -> Tensor:
        """Eq. 1: read each chunk alone. Without `position`, a row of [rows, tokens] is a chunk."""
        extra = {"token_type_ids": (role == int(Role.USER)).long()} if self.has_segments else {}
        hidden_from = (role == int(Role.PADDING))[:, None]
        if position is not None and self.packs:
            extra["position_ids"] = position
            chunk = (position == 0).cumsum(1)
            hidden_from = chunk[:, None] != chunk[:, :, None]
        # A ready mask of four dimensions spares the encoder a check that waits for the device.
        mask = (hidden_from * MASKED).to(self.like.dtype)[:, None]
        hidden: Tensor = self.encoder(ids, attention_mask=mask, **extra).last_hidden_state
        return hidden

    def encode_rows(self, rows: Rows) -> Tensor:
        """Return [positions, hidden size] for the flattened rows."""
        return self.encode(*rows).flatten(0, 1)

    def contextualise(
        self, hidden: Tensor, turn: Tensor, role: Tensor, turns: int, past: Past
    ) -> tuple[Tensor, View, list[Tensor]]:
        """Let new tokens read earlier ones. Also return what each turn sees, and the new cache.

        `hidden` is [dialogues, tokens, hidden size], with the turns of a dialogue end to end.
        `turn` numbers them from 0.
        """
        now = torch.arange(turns, device=turn.device)
        age = now[:, None] - torch.cat([past.turn, turn], 1)[:, None]
        roles = torch.cat([past.role, role], 1)[:, None]
        visible = (age >= 0) & (age <= self.config.window) & (roles != int(Role.PADDING))
        view = View(age, roles, visible)
        if not self.context:
            return hidden, view, []
        new = self.context.key_value(hidden)
        keys = torch.cat([past.cache[..., : self.cache_sizes[0]], new], 1)
        owner = (turn[..., None] == now).to(hidden.dtype)
        return self.context(hidden, keys, owner, role, view), view, [new]
