"""Attention over the tokens of this turn and of earlier ones."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from jodem_dst.model.inputs import Role
from jodem_dst.model.scores import MASKED

HEADS = 8


class View(NamedTuple):
    """How each new turn sees each token, past or new."""

    age: Tensor  # [dialogues, turns, tokens]: 0 for the turn's own tokens
    role: Tensor  # [dialogues, 1, tokens]
    visible: Tensor  # [dialogues, turns, tokens]


class DistanceBias(nn.Module):
    """A learned bias for a token's speaker and its distance in turns, which also masks."""

    def __init__(self, window: int, heads: int) -> None:
        super().__init__()
        self.window = window
        # Heads start with different reaches, from the present turn alone to the whole window.
        slopes = torch.logspace(1, -6, heads, base=2) if heads > 2 else torch.ones(heads) / 2
        ages = torch.arange(window + 1).repeat_interleave(len(Role))
        self.table = nn.Parameter(-ages[:, None] * slopes)

    def forward(self, view: View) -> Tensor:
        """Return [dialogues, heads, turns, tokens]."""
        index = view.age.clamp(0, self.window) * len(Role) + view.role
        bias = nn.functional.embedding(index, self.table)
        return bias.masked_fill(~view.visible[..., None], MASKED).permute(0, 3, 1, 2)


def onnx_attention(query: Tensor, key: Tensor, value: Tensor, bias: Tensor, heads: int) -> Tensor:
    """ONNX Runtime's fused attention, which stands for some fifteen nodes of an exported graph."""
    return torch.onnx.ops.symbolic(
        "com.microsoft::MultiHeadAttention",
        (query, key, value, None, None, bias),
        {"num_heads": heads},
        dtype=query.dtype,
        shape=query.shape,
        version=1,
    )


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
    """Multi-head attention on [dialogues, length, width] tensors."""
    if torch.onnx.is_in_onnx_export():
        return onnx_attention(query, key, value, bias.to(query.dtype), HEADS)
    query, key, value = (x.unflatten(-1, (HEADS, -1)).transpose(1, 2) for x in (query, key, value))
    bias = bias.to(query.dtype).contiguous()  # A fused kernel needs a last stride of 1.
    if query.requires_grad and query.is_cpu:  # There, the library's backward pass is slower.
        mixed = (query * query.shape[-1] ** -0.5 @ key.mT + bias).softmax(-1) @ value
    else:
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, bias)
    return mixed.transpose(1, 2).flatten(2)


def feed_forward(width: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width), nn.Dropout(dropout)
    )


class Context(nn.Module):
    """The layer above the encoder: the memory, or Eq. 3, or Table 3's self-attention."""

    def __init__(self, mode: str, hidden: int, width: int, window: int, dropout: float) -> None:
        super().__init__()
        self.mode = mode
        self.query = nn.Linear(hidden, width)
        self.key_value = nn.Linear(hidden, 2 * width)
        self.out = nn.Linear(width, hidden)
        self.norm = nn.LayerNorm(hidden)
        if mode == "memory":
            self.bias = DistanceBias(window, HEADS)
            self.feed_forward = feed_forward(hidden, dropout)
            self.last_norm = nn.LayerNorm(hidden)

    def forward(
        self, hidden: Tensor, keys: Tensor, owner: Tensor, role: Tensor, view: View
    ) -> Tensor:
        """Mix `keys` into the new tokens. `owner` is [dialogues, new tokens, turns], one-hot."""
        key, value = keys.chunk(2, -1)
        mixed = attend(self.query(hidden), key, value, self._bias(owner, role, view))
        hidden = self.norm(hidden + self.out(mixed))
        if self.mode == "memory":
            hidden = self.last_norm(hidden + self.feed_forward(hidden))
        return hidden

    def _bias(self, owner: Tensor, role: Tensor, view: View) -> Tensor:
        if self.mode == "memory":
            return owner[:, None] @ self.bias(view)
        same_turn = owner @ (view.visible & (view.age == 0)).to(owner.dtype) > 0
        if self.mode == "user":
            allowed = view.role == int(Role.USER)
        else:
            allowed = (view.role == role[..., None]) | (role[..., None] == int(Role.CLS))
        return (~(same_turn & allowed))[:, None] * MASKED
