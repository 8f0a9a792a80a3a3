"""Exports the network's live step as an ONNX graph in 8 bits, which takes its weights as inputs."""

import logging
import warnings

import onnxscript.optimizer
import torch
from onnxscript import ir
from torch import Tensor, nn

from jodem_dst.model.folder import ModelConfig
from jodem_dst.model.inputs import GRAPH_INPUTS
from jodem_dst.model.loading import new_network
from jodem_dst.model.network import Network, Past
from jodem_dst.model.weights import is_large_matrix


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
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (x, self.weight.T, self.scale[:, 0], None, self.bias),
            dtype=x.dtype,
            shape=(*x.shape[:-1], len(self.weight)),
            version=1,
        )


class _Step(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, tokens: Tensor, cache: Tensor, past: Tensor, domain: Tensor) -> list[Tensor]:
        earlier = Past(cache, past[0], past[1], domain)
        scores, new_cache = self.network.step(tokens[0], tokens[1], earlier)
        return [*(score[0, 0] for score in scores), new_cache]


def export(config: ModelConfig) -> bytes:
    network = new_network(config)
    for name, layer in list(network.named_modules()):
        kind = {nn.Linear: _Int8Linear, nn.Embedding: _Int8Embedding}.get(type(layer))
        if kind and name != "domain" and is_large_matrix(layer.weight.detach().numpy()):
            network.set_submodule(name, kind(layer))
    past = network.no_past(1, 7)
    example = (
        torch.zeros(2, 1, 5, dtype=torch.int64),
        past.cache,
        torch.stack([past.turn, past.role]),
        past.domain,
    )
    size = torch.export.Dim.DYNAMIC
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Step(network).eval(),
            example,
            input_names=GRAPH_INPUTS,
            dynamic_shapes=({2: size}, {1: size}, {2: size}, {}),
            opset_version=20,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model
    # As inputs, the weights cannot be folded into the graph, so it suits any values of them.
    for name in network.state_dict():
        if weight := model.graph.initializers.pop(f"network.{name}", None):
            weight.name, weight.const_value = name, None
            model.graph.inputs.append(weight)
    onnxscript.optimizer.optimize(model)
    ir.passes.common.ClearMetadataAndDocStringPass()(model)  # They hold this machine's paths.
    for value in (*model.graph.inputs, *(v for node in model.graph for v in node.outputs)):
        value.metadata_props.clear()
    return bytes(ir.to_proto(model).SerializeToString())
