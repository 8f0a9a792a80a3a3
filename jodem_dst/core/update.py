"""Algorithm 1: the one pure step from (previous state, decisions) to (new state, changes)."""

from collections.abc import Mapping
from dataclasses import dataclass

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Change, Evidence, How, Key, State


@dataclass(frozen=True)
class Decision:
    """What the network would do to one slot.

    `text` is the span's words or the closed value. It is None for a span on [CLS], as
    `evidence.source` is for a copy of none. `fallback` serves if `text` is no value of the slot.
    """

    key: Key
    gate: float
    how: How
    evidence: Evidence
    text: str | None = None
    fallback: str | None = None
    confidence: float = 1.0
    context: str = ""
    """The whole utterance in which `evidence` lies."""
    words: str | None = None
    """For a closed value, the words that the network pointed at, if any."""
    items: tuple[str, ...] = ()
    """For a list, the words of each item to add."""
    alternatives: tuple[tuple[str, float], ...] = ()
    """The next likeliest spans or closed values, with their probabilities."""


@dataclass(frozen=True)
class Rejection:
    """A value that the user rules out. `fallback` serves if `text` is no value of the slot."""

    key: Key
    text: str | None
    evidence: Evidence
    fallback: str | None = None
    confidence: float = 1.0
    context: str = ""


@dataclass(frozen=True)
class Decisions:
    """All that the network concludes from one turn. Slots that are left out stay as they are."""

    domains: dict[str, float]
    slots: tuple[Decision, ...] = ()
    requests: tuple[tuple[Key, float], ...] = ()
    intents: tuple[str, ...] = ()
    acts: tuple[str, ...] = ()
    rejections: tuple[Rejection, ...] = ()

    @property
    def domain(self) -> str:
        return max(self.domains, key=self.domains.__getitem__)


def apply(
    previous: State,
    decisions: Decisions,
    schema: Schema,
    *,
    threshold: float = 0.5,
    limit_to_domain: bool = False,
    edited: Mapping[Key, int] | None = None,
) -> tuple[dict[Key, str], list[Change]]:
    """Return the new state and its differences from `previous`.

    `edited` gives, for slots that were set by hand, the first turn whose words may change them.
    """
    state, changes = dict(previous), []
    for decision in decisions.slots:
        key = decision.key
        if decision.gate < threshold or (limit_to_domain and key[0] != decisions.domain):
            continue
        if edited and decision.evidence.turn < edited.get(key, 0):
            continue
        new = None if decision.how == "delete" else _value(decision, previous, schema)
        is_vetoed = new is None and decision.how != "delete"
        if is_vetoed or new == previous.get(key):
            continue
        if new is None:
            del state[key]
        else:
            state[key] = new
        how, confidence, evidence = decision.how, decision.confidence, decision.evidence
        changes.append(
            Change(*key, previous.get(key), new, how, confidence, evidence, decision.gate)
        )
    return state, changes


def _value(decision: Decision, previous: State, schema: Schema) -> str | None:
    source = decision.evidence.source
    text = previous.get(source) if source else decision.text
    if text is None:
        return None
    return schema.normalise(decision.key, text) or decision.fallback
