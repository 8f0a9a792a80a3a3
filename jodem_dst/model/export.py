"""Exports the network's live step as ONNX graphs in 8 bits, which take their weights as inputs."""

import logging
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import onnxscript.optimizer
import torch
from onnxscript import ir
from torch import Tensor, nn

from jodem_dst.model.descriptions import SchemaIndex
from jodem_dst.model.folder import ModelConfig
from jodem_dst.model.inputs import GRAPH_INPUTS
from jodem_dst.model.loading import new_network
from jodem_dst.model.network import DescribedNetwork, LearnedNetwork, Network, Past
from jodem_dst.model.network.batch import Rows
from jodem_dst.model.network.matching import SCREEN_WIDTH, EncodedSchema
from jodem_dst.model.onnx_layers import swap_layers

_SIZES = {"t": 5, "p": 7, "e": 29, "u": 31, "s": 19, "l": 11, "v": 13}
"""Example sizes of: new and past tokens, entries, texts, slots, a text's tokens, and choices."""


class _Part(nn.Module):
    """One function of the network, with plain tensors for arguments and results."""

    def __init__(self, network: Network, function: Callable[..., Iterable[Tensor]]) -> None:
        super().__init__()
        self.network, self._function = network, function

    def forward(self, *tensors: Tensor) -> list[Tensor]:
        return list(self._function(self.network, *tensors))


def _step(
    network: LearnedNetwork, tokens: Tensor, cache: Tensor, past: Tensor, domain: Tensor
) -> list[Tensor]:
    scores, new_cache = network.step(tokens, Past(cache, past[0], past[1], domain))
    return [*(score[0, 0] for score in scores), new_cache]


def _encode(network: DescribedNetwork, tokens: Tensor) -> Iterable[Tensor]:
    return network.read(Rows(tokens[0], tokens[1]))


def _describe(network: DescribedNetwork, *tensors: Tensor) -> Iterable[Tensor]:
    hidden, words, places, *index = tensors
    return (x.clone() for x in network.describe(hidden, words, places, SchemaIndex(*index)))


def _decide(network: DescribedNetwork, *tensors: Tensor) -> list[Tensor]:
    hidden, words, marks, cache, past, *schema = tensors
    earlier = Past(cache, past[0], past[1], cache.new_zeros(1, 0))
    scores, new_cache = network.decide_one(
        hidden, words, marks[0], marks[1], earlier, EncodedSchema(*schema)
    )
    return [*(score[0, 0] for score in scores), new_cache]


def _examples(network: Network) -> dict[str, tuple[Callable[..., Any], list[str]]]:
    """Give each graph's function and its inputs' shapes. A letter is a size that varies."""
    past = [f"f 1 p {sum(network.cache_sizes)}", "i 2 1 p"]
    if isinstance(network, LearnedNetwork):
        return {"graph": (_step, ["i 2 1 t", *past, f"f 1 {network.carried_domains}"])}
    hidden = network.encoder.config.hidden_size
    encoded = [f"f t {hidden}"] * 2
    schema = [f"f e {network.config.width}", f"f e {SCREEN_WIDTH}", "i e", "i e"]
    schema += [*[f"f u {hidden}"] * 2, *[f"f s l {hidden}"] * 2, "f s l", "i s v"]
    return {
        "encode": (_encode, ["i 2 u t"]),
        "describe": (_describe, [*encoded, "i u l", "i e", "i e", "i e", "i s v"]),
        "decide": (_decide, [*encoded, "i 2 1 t", *past, *schema]),
    }


def export(config: ModelConfig) -> dict[str, bytes]:
    """Return the graphs of a network by name."""
    network = new_network(config)
    swap_layers(network)
    return {
        name: _export(_Part(network, function).eval(), GRAPH_INPUTS[name], shapes)
        for name, (function, shapes) in _examples(network).items()
    }


def _export(part: _Part, names: list[str], shapes: list[str]) -> bytes:
    example, varying = [], []
    for kind, *sizes in map(str.split, shapes):
        shape = [_SIZES.get(size) or int(size) for size in sizes]
        example.append(torch.zeros(shape, dtype=torch.int64 if kind == "i" else torch.float32))
        varying.append({at: torch.export.Dim.DYNAMIC for at, s in enumerate(sizes) if s in _SIZES})
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            part,
            tuple(example),
            input_names=names,
            dynamic_shapes=(tuple(varying),),
            opset_version=20,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model
    # As inputs, the weights cannot be folded into the graph, so it suits any values of them.
    for name in part.network.state_dict():
        if weight := model.graph.initializers.pop(f"network.{name}", None):
            weight.name, weight.const_value = name, None
            model.graph.inputs.append(weight)
    onnxscript.optimizer.optimize(model)
    ir.passes.common.ClearMetadataAndDocStringPass()(model)  # They hold this machine's paths.
    for value in (*model.graph.inputs, *(v for node in model.graph for v in node.outputs)):
        value.metadata_props.clear()
    return bytes(ir.to_proto(model).SerializeToString())
