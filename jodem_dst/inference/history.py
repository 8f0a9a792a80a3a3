"""What the network has read of a dialogue, as text from which its memory can be rebuilt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.runtimes.base import Memory
from jodem_dst.model.inputs import Chunk

Exchange = tuple[str, str]
"""What the system said, and the user's turn after it."""


@dataclass(frozen=True)
class History:
    """Under one model and schema, equal histories have equal memories."""

    turn: int = 0
    """The number of turns read."""
    recent: tuple[Exchange, ...] = ()
    domain: tuple[float, ...] | None = None
    """The last turn's distribution over domains, if the network carries it on (Eq. 2)."""


def extend(predictor: Predictor, history: History, exchange: Exchange, memory: Memory) -> History:
    """Add a turn, which has left `memory`, and forget the text that no longer bears on it."""
    recent = (*history.recent, exchange)
    # A whole window of turns lies before the oldest one in memory, since each has a chunk.
    oldest = memory.chunks[0].turn if memory.chunks else history.turn + 1
    kept = history.turn + 1 - oldest + predictor.runtime.window
    domain = memory.domain if predictor.config.network.carry_domain else None
    return History(
        history.turn + 1,
        recent[max(0, len(recent) - kept) :],
        None if domain is None else tuple(domain.tolist()),
    )


def recall(predictor: Predictor, history: History) -> Memory:
    """Rebuild the memory exactly. It takes two windows of chunks at most, however long the text."""
    memory = Memory()
    for chunk in _last_chunks(predictor, history):
        _, memory = predictor.runtime.step(chunk, memory)
    return replace(memory, domain=np.array(history.domain, np.float32) if history.domain else None)


def _last_chunks(predictor: Predictor, history: History) -> Sequence[Chunk]:
    # The cache of the oldest chunk in the window depends on a whole window before it.
    needed = 2 * predictor.runtime.window
    chunks: list[Chunk] = []
    for age, exchange in enumerate(reversed(history.recent), 1):
        if len(chunks) >= needed:
            break
        chunks[:0] = predictor.tokenize(history.turn - age, *exchange)
    return chunks[max(0, len(chunks) - needed) :]
