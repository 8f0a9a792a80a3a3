"""The network in 8 bits on ONNX Runtime. It starts without importing torch."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jodem_dst.inference.probabilities import Floats
from jodem_dst.inference.runtimes.base import Memory, Runtime
from jodem_dst.inference.runtimes.onnx_graph import Graph, work_alone
from jodem_dst.model.descriptions import SchemaIndex
from jodem_dst.model.folder import WEIGHTS, Folder
from jodem_dst.model.inputs import Chunk, Role
from jodem_dst.model.onnx_cache import find_graphs
from jodem_dst.model.scores import AnyScores, DescribedScores, Scores
from jodem_dst.model.weights import Weights
from jodem_dst.utils.cpu import usable_cores

_TEXTS_A_CALL = 16
"""Descriptions of like length share a call to the encoder."""


class _Int8Runtime(Runtime):
    """Activations are scaled for each turn alone, so bulk and live results are the same."""

    def __init__(self, folder: Folder, turn_graph: str) -> None:
        super().__init__(folder.config.network.window)
        weights = Weights(folder.path / WEIGHTS)
        self._graphs = {
            name: Graph(name, data, weights) for name, data in find_graphs(folder).items()
        }
        self._no_cache = np.zeros((1, 0, self._graphs[turn_graph].width("cache")), np.float32)
        self.batch_size = 64 * usable_cores()

    def score_all(self, dialogues: Sequence[Sequence[Chunk]]) -> Iterator[list[AnyScores[Floats]]]:
        """A dialogue for each core is quicker than all cores on each turn."""
        with ThreadPoolExecutor(usable_cores(), initializer=work_alone) as pool:
            # The caller decodes each dialogue while the later ones are still being scored.
            yield from pool.map(lambda chunks: list(self.steps(chunks)), dialogues)

    def _past(self, memory: Memory) -> tuple[Floats, NDArray[np.int64]]:
        return np.concatenate([self._no_cache, *memory.caches], 1), memory.tokens()


class OnnxRuntime(_Int8Runtime):
    """For learned slots: one graph takes a turn from its ids to its scores."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder, "graph")
        self._no_domain = np.zeros(len(folder.config.slot_schema.domains), np.float32)

    def score(self, chunk: Chunk, memory: Memory) -> tuple[Scores[Floats], Floats]:
        domain = self._no_domain if memory.domain is None else memory.domain
        tokens = np.array([[chunk.ids], [chunk.roles]])
        *scores, cache = self._graphs["graph"](tokens, *self._past(memory), domain[None])
        return Scores(*scores), cache


class DescribedOnnxRuntime(_Int8Runtime):
    """For described slots: turns and schemas share the encoder's graph."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder, "decide")

    def encode_schema(self, texts: Sequence[Chunk], index: SchemaIndex[NDArray[np.int64]]) -> Any:
        order = sorted(range(len(texts)), key=lambda number: len(texts[number].ids))
        places = np.full((len(texts), len(texts[order[-1]].ids) - 2), -1, np.int64)
        encoded, offset = [], 0
        for at in range(0, len(order), _TEXTS_A_CALL):
            members = order[at : at + _TEXTS_A_CALL]
            tokens = np.zeros((2, len(members), len(texts[members[-1]].ids)), np.int64)
            tokens[1] = Role.PADDING
            for row, number in enumerate(members):
                size = len(texts[number].ids)
                tokens[:, row, :size] = texts[number].ids, texts[number].roles
                places[number, : size - 2] = offset + np.arange(1, size - 1)
                offset += tokens.shape[2]
            encoded.append(self._graphs["encode"](tokens))
        hidden, words = map(np.concatenate, zip(*encoded, strict=True))
        return self._graphs["describe"](hidden, words, places, *index)

    def score(self, chunk: Chunk, memory: Memory) -> tuple[DescribedScores[Floats], Floats]:
        encoded = self._graphs["encode"](np.array([[chunk.ids], [chunk.roles]]))
        marks = np.array([[chunk.roles], [chunk.shapes]])
        *scores, cache = self._graphs["decide"](*encoded, marks, *self._past(memory), *self.schema)
        return DescribedScores(*scores), cache
