"""The live turn on CUDA: padded to one of a few shapes, each replayed as a CUDA graph."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jodem_dst.inference.probabilities import Floats
from jodem_dst.inference.runtimes.base import Memory
from jodem_dst.inference.runtimes.gpu import exclusive
from jodem_dst.inference.runtimes.torch import TorchRuntime, flat, row_of, to_host
from jodem_dst.model.descriptions import SchemaIndex
from jodem_dst.model.inputs import Chunk, Role
from jodem_dst.model.network import Network, Past
from jodem_dst.model.scores import AnyScores, within

_FEWEST_TOKENS, _FEWEST_PAST_TOKENS = 64, 256


def _room(size: int, least: int) -> int:
    """Round up to a power of two, so that few shapes occur."""
    return max(least, 1 << (size - 1).bit_length())


class _PaddedStep:
    """`Network.step` on buffers of a fixed size. On a CPU it runs uncaptured, for the tests."""

    def __init__(self, network: Network, schema: Any, tokens: int, past_tokens: int) -> None:
        self.tokens, self.past_tokens = tokens, past_tokens
        empty = network.no_past(1, past_tokens)
        # Ids, roles and shapes of the new tokens, then turns and roles of the past: one transfer.
        self._numbers = empty.role.new_zeros(3, 1, tokens + past_tokens)
        turns, old_roles, _ = self._numbers[..., tokens:]
        self._past = Past(empty.cache, turns, old_roles, empty.domain)
        self._carries_domain = network.config.carry_domain and not network.config.is_described
        self._run: Callable[[], object] = partial(self._compute, network, schema)
        if empty.cache.is_cuda:
            self._run = captured(self._run)

    def _compute(self, network: Network, schema: Any) -> None:
        tokens = self._numbers[..., : self.tokens]
        scores, self._cache = network.step(tokens, self._past, schema)
        self._scores: AnyScores[Tensor] = scores
        self._flat = flat(self._scores)

    def __call__(self, chunk: Chunk, memory: Memory) -> tuple[AnyScores[Floats], Tensor]:
        past, new = memory.tokens(), len(chunk.ids)
        old = past.shape[-1]
        numbers = np.zeros(self._numbers.shape, np.int64)
        numbers[1] = Role.PADDING
        numbers[:, 0, :new] = chunk.ids, chunk.roles, chunk.shapes
        numbers[:2, :, self.tokens : self.tokens + old] = past
        self._numbers.copy_(torch.from_numpy(numbers))
        if memory.caches:
            torch.cat(memory.caches, 1, out=self._past.cache[:, :old])
        if self._carries_domain:
            self._past.domain.copy_(torch.as_tensor(0 if memory.domain is None else memory.domain))
        self._run()
        cache = self._cache[:, :new].clone()
        scores = row_of(to_host(self._scores, self._flat), (0, 0))
        return within(scores, np.r_[:old, self.past_tokens : self.past_tokens + new]), cache


def captured(run: Callable[[], object]) -> Callable[[], object]:
    """Return a replay of `run` as a CUDA graph or, with a warning, `run` itself."""
    try:
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):  # Libraries allocate on first use, which a capture forbids.
                run()
        torch.cuda.current_stream().wait_stream(stream)
        graph = torch.cuda.CUDAGraph()
        # A capture that fails does not restore the current stream, so the outer context does.
        with (
            torch.cuda.stream(stream),
            torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"),
        ):
            run()
    except RuntimeError as error:
        warnings.warn(
            f"No CUDA graph could be captured, so turns are slower: {error}", stacklevel=2
        )
        return run
    return graph.replay


class CudaRuntime(TorchRuntime):
    """Bulk scoring is the eager runtime's. Live turns share buffers, so they go one at a time."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._steps: dict[tuple[int, int], _PaddedStep] = {}

    def with_schema(self, texts: Sequence[Chunk], index: SchemaIndex[NDArray[np.int64]]) -> Self:
        other = super().with_schema(texts, index)
        other._steps = {}
        return other

    @torch.inference_mode()
    def score(self, chunk: Chunk, memory: Memory) -> tuple[AnyScores[Floats], Tensor]:
        shape = (
            min(_room(len(chunk.ids), _FEWEST_TOKENS), self.network.config.max_tokens),
            _room(sum(len(earlier.ids) for earlier in memory.chunks), _FEWEST_PAST_TOKENS),
        )
        with exclusive(self.device, even_on_cpu=True):
            if shape not in self._steps:
                self._steps[shape] = _PaddedStep(self.network, self.schema, *shape)
            return self._steps[shape](chunk, memory)
