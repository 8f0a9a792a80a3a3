"""The network's outputs, in a form that needs no torch."""

from typing import Generic, NamedTuple, TypeVar

from jodem_dst.core.state import How

Array = TypeVar("Array")

HOWS: tuple[How, ...] = ("user", "system", "copy", "delete", "value")
"""The update types: the paper's U, S, C and N, and a closed value."""
INTENTS = ("thank", "bye")
MASKED = -1e4
"""A logit that softmax turns into zero, and that half precision can hold."""


class Scores(NamedTuple, Generic[Array]):
    """Logits for one turn. In a batch, each has the leading dimensions [dialogues, turns]."""

    domain: Array  # [domains]
    gate: Array  # [slots]
    how: Array  # [slots, HOWS]
    value: Array  # [slots, closed values]
    source: Array  # [slots, slots + 1]; the last is "none"
    start: Array  # [slots, tokens]
    end: Array  # [slots, tokens]
    acts: Array  # [requests + INTENTS]
