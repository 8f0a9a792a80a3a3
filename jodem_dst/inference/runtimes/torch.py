"""The network in torch, as it is defined: the reference for the faster runtimes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jodem_dst.errors import JodemError
from jodem_dst.inference.probabilities import Floats
from jodem_dst.inference.runtimes.base import Memory, Runtime
from jodem_dst.inference.runtimes.gpu import exclusive
from jodem_dst.model.descriptions import SchemaIndex
from jodem_dst.model.inputs import Chunk
from jodem_dst.model.network import DescribedNetwork, Network, Past
from jodem_dst.model.scores import AnyScores, within

LONGEST_IN_BULK = 1024
"""In tokens. Attention over a whole dialogue is quadratic, so a longer one goes turn by turn."""


def flat(scores: AnyScores[Tensor]) -> Tensor:
    """Join all the scores, so that one transfer can copy them."""
    return torch.cat([score.flatten().float() for score in scores])


def to_host(scores: AnyScores[Tensor], joined: Tensor | None = None) -> AnyScores[Floats]:
    parts = (flat(scores) if joined is None else joined).cpu().split([s.numel() for s in scores])
    arrays: list[Any] = [p.view(s.shape).numpy() for p, s in zip(parts, scores, strict=True)]
    return type(scores)(*arrays)  # type: ignore[return-value]


def row_of(scores: AnyScores[Any], index: Any) -> AnyScores[Any]:
    return type(scores)(*(score[index] for score in scores))


class TorchRuntime(Runtime):
    def __init__(self, network: Network) -> None:
        super().__init__(network.config.window)
        self.network = network
        self.device = network.like.device
        self.batch_size = 32 if self.device.type == "cpu" else 256

    @torch.inference_mode()
    def encode_schema(self, texts: Sequence[Chunk], index: SchemaIndex[NDArray[np.int64]]) -> Any:
        network = self.network
        assert isinstance(network, DescribedNetwork)
        with exclusive(self.device):
            packing = network.pack(texts)
            return network.describe(*network.read(packing.rows), *packing.schema(texts, index))

    @torch.inference_mode()
    def score(self, chunk: Chunk, memory: Memory) -> tuple[AnyScores[Floats], Tensor]:
        with exclusive(self.device):
            past = self.network.no_past(1)
            if memory.chunks:
                turn, role = torch.from_numpy(memory.tokens()).to(self.device)
                past = Past(torch.cat(memory.caches, 1), turn, role, past.domain)
            if memory.domain is not None:
                past.domain.copy_(torch.from_numpy(memory.domain))
            tokens = torch.from_numpy(np.stack([chunk.ids, chunk.roles, chunk.shapes])[:, None])
            scores, cache = self.network.step(tokens.to(self.device), past, self.schema)
            return row_of(to_host(scores), (0, 0)), cache

    @torch.inference_mode()
    def score_all(self, dialogues: Sequence[Sequence[Chunk]]) -> list[list[AnyScores[Floats]]]:
        sizes = [sum(len(chunk.ids) for chunk in dialogue) for dialogue in dialogues]
        short = [i for i, size in enumerate(sizes) if 0 < size <= LONGEST_IN_BULK]
        short.sort(key=sizes.__getitem__)
        together = 4 if self.device.type == "cpu" else max(1, len(dialogues) // 4)
        results = {}
        for at in range(0, len(short), together):
            members = short[at : at + together]
            try:
                with exclusive(self.device):
                    scores = to_host(self._score_together([dialogues[i] for i in members]))
            except torch.OutOfMemoryError:
                raise JodemError(
                    f"The GPU ran out of memory on {len(dialogues)} dialogues at once. "
                    "Lower --batch-size, which is `batch_size` in `Tracker.track`."
                ) from None
            for row, i in enumerate(members):
                results[i] = list(self._by_turn(row_of(scores, row), dialogues[i]))
        return [results.get(i) or list(self.steps(d)) for i, d in enumerate(dialogues)]

    def _score_together(self, dialogues: Sequence[Sequence[Chunk]]) -> AnyScores[Tensor]:
        network = self.network
        packing = network.pack(chunk for dialogue in dialogues for chunk in dialogue)
        batch = packing.batch(dialogues)
        if isinstance(network, DescribedNetwork):
            past = network.no_past(len(dialogues))
            return network.decide(*network.read(packing.rows), batch, past, self.schema)[0]
        return network.score(network.encode_rows(packing.rows), batch)

    def _by_turn(
        self, scores: AnyScores[Floats], chunks: Sequence[Chunk]
    ) -> Iterator[AnyScores[Floats]]:
        """Cut a dialogue's scores into turns, each with the pointers of its own window."""
        edges = np.cumsum([0, *(len(chunk.ids) for chunk in chunks)])
        for index in range(len(chunks)):
            window = slice(edges[max(0, index - self.window)], edges[index + 1])
            yield within(row_of(scores, index), window)
