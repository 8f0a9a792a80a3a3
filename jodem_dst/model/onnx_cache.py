"""The exported graph on disk. It is derived from the config, so a bad one is simply rebuilt."""

import hashlib
import json
from contextlib import suppress

from jodem_dst.model.folder import GRAPH, Folder, ModelConfig
from jodem_dst.utils.files import atomic_path, cache_folder
from jodem_dst.utils.terminal import say

VERSION = 1
"""Raise it whenever the network or the export changes, and every stored graph becomes stale."""
_DOC_STRING = b"\x32\x40"
"""How protobuf begins a model's `doc_string` of 64 bytes, so a sealed graph is still ONNX."""


def sealed_graph(config: ModelConfig) -> bytes:
    """Export a graph, and end it with a checksum of itself and of what it was made from."""
    from jodem_dst.model.export import export

    graph = export(config)
    return graph + _seal(graph, config)


def find_graph(folder: Folder) -> bytes:
    """Return the folder's own graph, or else one that is kept in the user's cache."""
    cached = cache_folder() / "graphs" / f"{_origin(folder.config)}.onnx"
    length = len(_seal(b"", folder.config))
    for path in (folder.path / GRAPH, cached):
        with suppress(OSError):
            data = path.read_bytes()
            if data[-length:] == _seal(data[:-length], folder.config):
                return data
    say(f"{folder.path / GRAPH} is missing, stale or damaged. Rebuilding it in the cache.")
    data = sealed_graph(folder.config)
    # Without a cache, the next start rebuilds it too.
    with suppress(OSError), atomic_path(cached) as temporary:
        temporary.write_bytes(data)
    return data


def _origin(config: ModelConfig) -> str:
    schema = config.slot_schema
    parts = [VERSION, config.network.model_dump(exclude={"encoder"}), config.encoder]
    parts += [list(schema.domains), schema.requests, [(k, schema.choices(k)) for k in schema.keys]]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _seal(graph: bytes, config: ModelConfig) -> bytes:
    return _DOC_STRING + hashlib.sha256(graph + _origin(config).encode()).hexdigest().encode()
