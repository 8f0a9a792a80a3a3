"""The dialogue state, and what one turn does to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

Key = tuple[str, str]
"""A (domain, slot) pair."""

State = Mapping[Key, str]
"""The filled slots. Users see it nested by domain."""

Speaker = Literal["user", "system"]
How = Literal["user", "system", "copy", "delete", "value"]

Value = TypeVar("Value")

DONTCARE = "dontcare"
ACTS = ("yes", "no", "go", "another", "cancel", "restart", "thank", "bye", "other")
"""What a user can do in a turn, besides giving values and asking for them."""


@dataclass(frozen=True)
class Evidence:
    """Where a value came from: characters `start:end` of an utterance, or the slot `source`."""

    turn: int
    speaker: Speaker | None = None
    start: int | None = None
    end: int | None = None
    source: Key | None = None


@dataclass(frozen=True)
class Change:
    """One slot that a turn moved. `old` and `new` are None for an empty slot."""

    domain: str
    slot: str
    old: str | None
    new: str | None
    how: How
    confidence: float
    evidence: Evidence
    gate: float


@dataclass(frozen=True)
class Update:
    """The result of one user turn. Later turns do not change it."""

    turn: int
    state: dict[str, dict[str, str]]
    changes: list[Change]
    requests: list[Key]
    intents: list[str]
    domain: str
    domain_probabilities: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        """Return the update as the data that `jodem track --json` prints."""
        changes = [{**vars(c), "evidence": dict(vars(c.evidence))} for c in self.changes]
        return {
            "turn": self.turn,
            "state": self.state,
            "changes": changes,
            "requests": [list(key) for key in self.requests],
            "intents": self.intents,
            "domain": self.domain,
        }


def nest(state: Mapping[Key, Value]) -> dict[str, dict[str, Value]]:
    """Group a state by domain."""
    nested: dict[str, dict[str, Value]] = {}
    for (domain, slot), value in state.items():
        nested.setdefault(domain, {})[slot] = value
    return nested


def flatten(nested: Mapping[str, Mapping[str, str | None]]) -> dict[Key, str]:
    """Undo `nest`, leaving out empty slots."""
    return {
        (domain, slot): value
        for domain, slots in nested.items()
        for slot, value in slots.items()
        if value
    }


def label(key: Key) -> str:
    """Name a slot as `domain-slot`."""
    return "-".join(key)
