"""A network to start from: a pretrained encoder with new heads, or an existing model."""

from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from jodem_dst.core.schema import Schema
from jodem_dst.errors import JodemError
from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.model.config import Config
from jodem_dst.model.folder import Folder
from jodem_dst.model.inputs import Role
from jodem_dst.model.loading import load_network
from jodem_dst.model.network import Network, make_network
from jodem_dst.model.network.heads import Named


def build(config: Config, schema: Schema, start: Folder | None) -> tuple[Network, TurnTokenizer]:
    old = load_network(start) if start else None
    encoder, tokenizer = (old.encoder, start.tokenizer()) if old and start else _pretrained(config)
    tokenize = TurnTokenizer(tokenizer, config.network.max_tokens)
    positions = getattr(encoder.config, "max_position_embeddings", config.network.max_tokens)
    if config.network.max_tokens > positions:
        raise JodemError(f"The encoder reads {positions} tokens at most. Lower network.max_tokens.")
    network = make_network(encoder, config.network, schema, config.training.dropout)
    _check_encoder(network, tokenize)
    if old:
        _inherit(network, old)
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = config.training.dropout
    return network, tokenize


def encoder_settings(network: Network) -> dict[str, Any]:
    settings: dict[str, Any] = network.encoder.config.to_diff_dict()
    return {name: value for name, value in settings.items() if not name.startswith("_")}


def _pretrained(config: Config) -> tuple[Any, Tokenizer]:
    name = config.network.encoder
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        encoder = AutoModel.from_pretrained(name, dtype=torch.float32)
        tokenizer = Tokenizer.from_str(
            AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str()
        )
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise JodemError(
            f"Cannot load the encoder {name!r}: {reason} "
            "Check the connection, or set network.encoder to a folder in a --config file."
        ) from None
    return encoder, tokenizer


@torch.no_grad()
def _check_encoder(network: Network, tokenize: TurnTokenizer) -> None:
    """Raise unless the network's masked call to its encoder gives what a plain call does."""
    chunks = [*tokenize(0, "which day", "on a monday"), *tokenize(1, "", "a")]
    packing = network.pack(chunks)
    network.eval()
    try:
        ours = network.encode_rows(packing.rows)[packing.batch([chunks[-1:]]).gather]
        ids, roles = torch.tensor([chunks[-1].ids.tolist(), chunks[-1].roles.tolist()])[:, None]
        extra = {"token_type_ids": (roles == Role.USER).long()} if network.has_segments else {}
        is_same = torch.allclose(ours, network.encoder(ids, **extra).last_hidden_state, atol=1e-3)
    except (RuntimeError, TypeError, ValueError, IndexError):
        is_same = False
    if not is_same:
        raise JodemError(
            f"A {network.encoder.config.model_type} encoder does not take JoDeM's attention mask, "
            "and would read wrongly. Set network.encoder to a BERT, ELECTRA or RoBERTa model."
        )


@torch.no_grad()
def _inherit(network: Network, old: Network) -> None:
    """Take every weight that fits. Those of slots and values go by name, so schemas may differ."""
    fresh, known = network.state_dict(), old.state_dict()
    for path, module in network.named_modules():
        if isinstance(module, Named):
            earlier = old.get_submodule(path)
            assert isinstance(earlier, Named)
            table = known.pop(f"{path}.table")
            for row, name in enumerate(module.names):
                if name in earlier.names:
                    module.table[row] = table[earlier.names.index(name)]
    fitting = {
        name: w for name, w in known.items() if name in fresh and w.shape == fresh[name].shape
    }
    network.load_state_dict(fitting, strict=False)
