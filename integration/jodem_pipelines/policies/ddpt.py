"""Importing this fits DDPT's stored action embeddings to the corpus. It changes no file.

ConvLab ships one embedding for each part of the official MultiWOZ's acts, and takes them by
position. With a copy of the corpus that has fewer acts, the policy raises on its first turn.
"""

import json
from pathlib import Path
from typing import Any

from convlab.policy.vector.vector_nodes import VectorNodes
from convlab.policy.vtrace_DPT.transformer_model import action_embedder

__all__ = ["VectorNodes"]
"""A config names it here, so that the trainer imports this module before it builds the policy."""

_load = action_embedder.ActionEmbedder.create_action_embeddings_roberta


def _load_by_name(embedder: Any, node_embedder: Any) -> None:
    _load(embedder, node_embedder)
    listing = f"small_action_dict_{embedder.dataset_name}.txt"
    stored = Path(action_embedder.__file__).with_name(listing).read_text().splitlines()
    rows = [stored.index(json.dumps(name)) for name in embedder.small_action_dict]
    embedder.action_embeddings = embedder.action_embeddings[rows]


action_embedder.ActionEmbedder.create_action_embeddings_roberta = _load_by_name
