"""Stand-ins for a network's layers, which export as ONNX Runtime's 8-bit and fused operators."""

import torch
from torch import Tensor, nn
from transformers.models.bert.modeling_bert import BertSelfAttention

from jodem_dst.model.network import Network
from jodem_dst.model.network.attention import onnx_attention
from jodem_dst.model.weights import is_large_matrix


def swap_layers(network: Network) -> None:
    """Replace layers in place. Weights keep their names."""
    for name, layer in list(network.named_modules()):
        kind = {nn.Linear: _Int8Linear, nn.Embedding: _Int8Embedding}.get(type(layer))
        if kind and name != "domain" and is_large_matrix(layer.weight.detach().numpy()):
            network.set_submodule(name, kind(layer))
    for name, layer in list(network.named_modules()):
        if type(layer) is BertSelfAttention and isinstance(layer.query, _Int8Linear):
            network.set_submodule(name, _SelfAttention(layer))


class _Int8Layer(nn.Module):
    """Holds the shapes of a quantised matrix. The values come when the graph is loaded."""

    weight: Tensor
    scale: Tensor

    def __init__(self, layer: nn.Linear | nn.Embedding) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros_like(layer.weight, dtype=torch.int8))
        self.register_buffer("scale", torch.ones(len(layer.weight), 1))
        self.bias = getattr(layer, "bias", None)


class _Int8Embedding(_Int8Layer):
    def forward(self, ids: Tensor) -> Tensor:
        rows = nn.functional.embedding(ids, self.weight)
        return rows.float() * nn.functional.embedding(ids, self.scale)


class _Int8Linear(_Int8Layer):
    def forward(self, x: Tensor) -> Tensor:
        return _product(x, self.weight, self.scale, self.bias)


class _SelfAttention(nn.Module):
    """One product gives the queries, keys and values. The runtime joins its weights on loading."""

    def __init__(self, layer: BertSelfAttention) -> None:
        super().__init__()
        self.query, self.key, self.value = layer.query, layer.key, layer.value
        self._heads = layer.num_attention_heads

    def forward(self, hidden: Tensor, attention_mask: Tensor, **_: object) -> tuple[Tensor, None]:
        weight, scale, bias = (
            torch.cat([getattr(layer, name) for layer in (self.query, self.key, self.value)])
            for name in ("weight", "scale", "bias")
        )
        query, key, value = _product(hidden, weight, scale, bias).chunk(3, -1)
        mask = attention_mask.expand(-1, -1, hidden.shape[1], -1)
        return onnx_attention(query, key, value, mask, self._heads), None


def _product(x: Tensor, weight: Tensor, scale: Tensor, bias: Tensor | None) -> Tensor:
    return torch.onnx.ops.symbolic(
        "com.microsoft::DynamicQuantizeMatMul",
        (x, weight.T, scale[:, 0], None, bias),
        dtype=x.dtype,
        shape=(*x.shape[:-1], len(weight)),
        version=1,
    )
