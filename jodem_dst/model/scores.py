"""The network's outputs, in a form that needs no torch."""

from typing import Any, Generic, NamedTuple, TypeVar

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


class DescribedScores(NamedTuple, Generic[Array]):
    """Logits for one turn from described heads, which decide only on the likeliest slots."""

    relevance: Array  # [slots + domains + requests]
    active: Array  # [active slots]: their numbers in the schema
    gate: Array  # [active slots]
    how: Array  # [active slots, HOWS]
    value: Array  # [active slots, choices]
    source: Array  # [active slots, slots + 1]
    start: Array  # [active slots, tokens]
    end: Array  # [active slots, tokens]
    reject: Array  # [active slots]
    reject_value: Array  # [active slots, choices]
    reject_start: Array  # [active slots, tokens]
    reject_end: Array  # [active slots, tokens]
    acts: Array  # [ACTS]


AnyScores = Scores[Array] | DescribedScores[Array]


def within(scores: AnyScores[Any], tokens: Any) -> AnyScores[Any]:
    """Keep only these tokens of every pointer."""
    pointers = (name for name in scores._fields if name.endswith(("start", "end")))
    return scores._replace(**{name: getattr(scores, name)[..., tokens] for name in pointers})
