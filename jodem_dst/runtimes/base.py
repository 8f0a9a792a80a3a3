"""What every runtime does, and the bounded memory that it keeps for a dialogue."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jodem_dst.decode import Floats, softmax
from jodem_dst.scores import Scores
from jodem_dst.tokens import Piece


@dataclass(frozen=True)
class Memory:
    """The latest pieces and their cached encodings. A new turn makes a new memory."""

    pieces: tuple[Piece, ...] = ()
    caches: tuple[Any, ...] = ()  # each [1, tokens, cache width], in the runtime's own type
    domain: Floats | None = None

    def tokens(self) -> NDArray[np.int64]:
        """Return [2, 1, tokens]: each token's turn, counted back from -1, and its role."""
        turns = np.arange(-len(self.pieces), 0).repeat([len(piece.ids) for piece in self.pieces])
        roles = np.concatenate([np.zeros(0, np.int64), *(piece.roles for piece in self.pieces)])
        return np.stack([turns, roles])[:, None]


class Runtime(ABC):
    """Scores pieces, one at a time or in bulk."""

    batch_size = 32
    """How many dialogues `score_all` should be given at once."""

    def __init__(self, window: int) -> None:
        self.window = window

    @abstractmethod
    def score(self, piece: Piece, memory: Memory) -> tuple[Scores[Floats], Any]:
        """Return a piece's scores and its cache."""

    @abstractmethod
    def score_all(self, dialogues: Sequence[Sequence[Piece]]) -> Iterable[list[Scores[Floats]]]:
        """Score whole dialogues, as `step` would."""

    def step(self, piece: Piece, memory: Memory) -> tuple[Scores[Floats], Memory]:
        scores, cache = self.score(piece, memory)
        kept = slice(max(0, len(memory.pieces) + 1 - self.window), None)
        pieces, caches = (*memory.pieces, piece)[kept], (*memory.caches, cache)[kept]
        return scores, Memory(pieces, caches, softmax(scores.domain))

    def steps(self, pieces: Sequence[Piece]) -> Iterator[Scores[Floats]]:
        memory = Memory()
        for piece in pieces:
            scores, memory = self.step(piece, memory)
            yield scores
