"""The network's inputs, in a form that needs no torch."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from jodem_dst.core.state import Speaker

SHAPES = 10
"""Special, lower case, capitalised, upper case or other, each with or without a space before."""
_ENCODED_SCHEMA = "identity probe text domain mean word_mean tokens words telling values".split()
GRAPH_INPUTS = {
    "graph": ["tokens", "cache", "past", "domain"],
    "encode": ["tokens"],
    "describe": ["hidden", "embedded", "places", "text", "domain", "kind", "values"],
    "decide": ["hidden", "embedded", "marks", "cache", "past", *_ENCODED_SCHEMA],
}
"""The exported graphs. Learned slots have the first, and described slots the other three."""


class Role(IntEnum):
    """Whose token this is. A [SEP] belongs to the speaker before it."""

    CLS = 0
    SYSTEM = 1
    USER = 2
    PADDING = 3


class Price(IntEnum):
    """Marks where the extremes begin, among the prices that one utterance gives."""

    NONE = 0
    LOWEST = 1
    HIGHEST = 2


SPEAKERS: dict[int, Speaker] = {Role.SYSTEM: "system", Role.USER: "user"}


@dataclass(frozen=True)
class Chunk:
    """`[CLS] system [SEP] user [SEP]` for a turn, or for a part of one that is too long."""

    turn: int
    system: str
    user: str
    ids: NDArray[np.int64]  # [tokens]
    roles: NDArray[np.int64]  # [tokens]
    shapes: NDArray[np.int64]  # [tokens]: case and spacing, plus `SHAPES` times a `Price`
    offsets: list[tuple[int, int]]
    """Each token's characters in its speaker's utterance."""
    edges: NDArray[np.bool_]  # [2, tokens]: whether a word starts here, and whether one ends here

    def text(self, role: int) -> str:
        return self.user if role == Role.USER else self.system
