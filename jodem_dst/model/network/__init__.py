"""The network: from token ids to scores. It knows nothing of files, text or the state."""

from transformers import PreTrainedModel

from jodem_dst.core.schema import Schema
from jodem_dst.model.config import NetworkConfig
from jodem_dst.model.network.backbone import Past
from jodem_dst.model.network.described import DescribedNetwork
from jodem_dst.model.network.learned import LearnedNetwork

__all__ = ["DescribedNetwork", "LearnedNetwork", "Network", "Past", "make_network"]

Network = LearnedNetwork | DescribedNetwork


def make_network(
    encoder: PreTrainedModel, config: NetworkConfig, schema: Schema, dropout: float = 0
) -> Network:
    """Put the heads that `config` names on an encoder."""
    if config.is_described:
        return DescribedNetwork(encoder, config, dropout)
    return LearnedNetwork(encoder, config, schema, dropout)
