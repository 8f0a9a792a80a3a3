"""What every runtime does, and the bounded memory that it keeps for a dialogue."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from jodem_dst.inference.probabilities import Floats, softmax
from jodem_dst.model.descriptions import SchemaIndex
from jodem_dst.model.inputs import Chunk
from jodem_dst.model.scores import AnyScores, Scores


@dataclass(frozen=True)
class Memory:
    """The latest chunks and their cached encodings. A new turn makes a new memory."""

    chunks: tuple[Chunk, ...] = ()
    caches: tuple[Any, ...] = ()  # each [1, tokens, cache width], in the runtime's own type
    domain: Floats | None = None

    def tokens(self) -> NDArray[np.int64]:
        """Return [2, 1, tokens]: each token's turn, counted back from -1, and its role."""
        turns = np.arange(-len(self.chunks), 0).repeat([len(chunk.ids) for chunk in self.chunks])
        roles = np.concatenate([np.zeros(0, np.int64), *(chunk.roles for chunk in self.chunks)])
        return np.stack([turns, roles])[:, None]


class Runtime(ABC):
    """Scores chunks, one at a time or in bulk."""

    batch_size = 32
    """How many dialogues `score_all` should be given at once."""

    def __init__(self, window: int) -> None:
        self.window = window
        self.schema: Any = None
        """For described slots, the encoded schema, in the runtime's own type."""

    def with_schema(self, texts: Sequence[Chunk], index: SchemaIndex[NDArray[np.int64]]) -> Self:
        """Return a runtime for another schema, which shares this one's weights."""
        other = copy.copy(self)
        other.schema = self.encode_schema(texts, index)
        return other

    def encode_schema(self, texts: Sequence[Chunk], index: SchemaIndex[NDArray[np.int64]]) -> Any:
        raise TypeError("Only described slots are encoded.")

    @abstractmethod
    def score(self, chunk: Chunk, memory: Memory) -> tuple[AnyScores[Floats], Any]:
        """Return a chunk's scores and its cache."""

    @abstractmethod
    def score_all(self, dialogues: Sequence[Sequence[Chunk]]) -> Iterable[list[AnyScores[Floats]]]:
        """Score whole dialogues, as `step` would."""

    def step(self, chunk: Chunk, memory: Memory) -> tuple[AnyScores[Floats], Memory]:
        scores, cache = self.score(chunk, memory)
        kept = slice(max(0, len(memory.chunks) + 1 - self.window), None)
        chunks, caches = (*memory.chunks, chunk)[kept], (*memory.caches, cache)[kept]
        domain = softmax(scores.domain) if isinstance(scores, Scores) else None
        return scores, Memory(chunks, caches, domain)

    def steps(self, chunks: Sequence[Chunk]) -> Iterator[AnyScores[Floats]]:
        memory = Memory()
        for chunk in chunks:
            scores, memory = self.step(chunk, memory)
            yield scores
