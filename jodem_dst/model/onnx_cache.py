"""The exported graphs on disk. They derive from the config, so bad ones are simply rebuilt."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from jodem_dst.utils.files import atomic_path, cache_folder
from jodem_dst.utils.terminal import say

if TYPE_CHECKING:
    from jodem_dst.model.folder import Folder, ModelConfig

VERSIONS = {"graph": 1, "encode": 1, "describe": 1, "decide": 1}
"""Raise one whenever its part of the network or the export changes, and stored ones go stale."""
_DOC_STRING = b"\x32\x40"
"""How protobuf begins a model's `doc_string` of 64 bytes, so a sealed graph is still ONNX."""


def sealed_graphs(config: ModelConfig, folders: Sequence[Path] = ()) -> dict[str, bytes]:
    """Return a network's graphs, each ending in a checksum of itself and of its origin.

    An export takes up to a minute, so graphs that suit the config are taken from `folders`.
    """
    graphs = _stored(config, folders)
    if len(graphs) == len(_names(config)):
        return graphs
    from jodem_dst.model.export import export

    return {name: graph + _seal(graph, name, config) for name, graph in export(config).items()}


def find_graphs(folder: Folder) -> dict[str, bytes]:
    """Return the folder's own graphs, or else ones that are kept in the user's cache."""
    config = folder.config
    graphs = _stored(config, [folder.path])
    if absent := [name for name in _names(config) if name not in graphs]:
        path = folder.path / f"{absent[0]}.onnx"
        say(f"{path} is missing, stale or damaged. Rebuilding it in the cache.")
        graphs = sealed_graphs(config)
        for name, data in graphs.items():
            # Without a cache, the next start rebuilds it too.
            with suppress(OSError), atomic_path(_cached(name, config)) as temporary:
                temporary.write_bytes(data)
    return graphs


def _names(config: ModelConfig) -> list[str]:
    return ["encode", "describe", "decide"] if config.network.is_described else ["graph"]


def _cached(name: str, config: ModelConfig) -> Path:
    return cache_folder() / "graphs" / f"{_origin(name, config)}.onnx"


def _stored(config: ModelConfig, folders: Sequence[Path]) -> dict[str, bytes]:
    graphs = {}
    for name in _names(config):
        length = len(_seal(b"", name, config))
        for path in (_cached(name, config), *(folder / f"{name}.onnx" for folder in folders)):
            with suppress(OSError):
                data = path.read_bytes()
                if data[-length:] == _seal(data[:-length], name, config):
                    graphs[name] = data
    return graphs


def is_sealed(path: Path, config: ModelConfig) -> bool:
    """Say whether the file is a whole graph that was made from this config."""
    data = path.read_bytes() if path.is_file() else b""
    length = len(_seal(b"", path.stem, config))
    return data[-length:] == _seal(data[:-length], path.stem, config)


def _origin(name: str, config: ModelConfig) -> str:
    schema = config.slot_schema
    parts = [VERSIONS[name], config.network.model_dump(exclude={"encoder"}), config.encoder]
    if config.network.is_described:
        parts.append(name)
    else:
        choices = [(key, schema.choices(key)) for key in schema.keys]
        parts += [list(schema.domains), schema.requests, choices]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _seal(graph: bytes, name: str, config: ModelConfig) -> bytes:
    digest = hashlib.sha256(graph + _origin(name, config).encode())
    return _DOC_STRING + digest.hexdigest().encode()
