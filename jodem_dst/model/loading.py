"""Builds the torch network that a model folder describes."""

import torch
from transformers import AutoConfig, AutoModel

from jodem_dst.model.folder import WEIGHTS, Folder, ModelConfig
from jodem_dst.model.integrity import damaged
from jodem_dst.model.network import Network, make_network
from jodem_dst.model.weights import Weights


def new_network(config: ModelConfig) -> Network:
    """Build a network with random weights, and leave the caller's random numbers alone."""
    with torch.random.fork_rng([]):
        encoder = AutoModel.from_config(AutoConfig.for_model(**config.encoder))
        return make_network(encoder, config.network, config.slot_schema)


def load_network(folder: Folder) -> Network:
    """Build a folder's network on the CPU, ready to track."""
    network = new_network(folder.config)
    weights = Weights(folder.path / WEIGHTS)
    try:
        network.load_state_dict({n: torch.from_numpy(weights.in_floats(n)) for n in weights.names})
    except RuntimeError:
        raise damaged(folder.path / WEIGHTS, "the weights do not fit the config") from None
    return network.eval()
