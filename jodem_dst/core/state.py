"""The dialogue state, and what one turn does to it."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

Key = tuple[str, str]
"""A (domain, slot) pair."""

Value = str | list[str]
"""What a slot holds. A list slot holds a list or `dontcare`, and every other slot a string."""

State = Mapping[Key, Value]
"""The filled slots. Users see it nested by domain."""

Speaker = Literal["user", "system"]
How = Literal["user", "system", "copy", "delete", "value"]

_T = TypeVar("_T")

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
    old: Value | None
    new: Value | None
    how: How
    confidence: float
    evidence: Evidence
    gate: float
    alternatives: list[tuple[str, float]] = field(default_factory=list, hash=False)
    """Other values that the words may mean, with their probabilities, likeliest first."""


@dataclass(frozen=True)
class Update:
    """The result of one user turn. Later turns do not change it."""

    turn: int
    state: dict[str, dict[str, Value]]
    changes: list[Change]
    requests: list[Key]
    intents: list[str]
    domain: str
    domain_probabilities: dict[str, float]
    acts: list[str] = field(default_factory=list)
    """Those of `ACTS` that the user did."""
    rejected: list[tuple[str, str, str]] = field(default_factory=list)
    """The (domain, slot, value) of each value that the user ruled out."""

    def to_dict(self) -> dict[str, Any]:
        """Return the update as the data that `jodem track --json` prints."""
        changes = [
            vars(change)
            | {
                "evidence": dict(vars(change.evidence)),
                "alternatives": [list(pair) for pair in change.alternatives],
            }
            for change in self.changes
        ]
        return {
            "turn": self.turn,
            "state": self.state,
            "changes": changes,
            "requests": [list(key) for key in self.requests],
            "intents": self.intents,
            "domain": self.domain,
            "acts": self.acts,
            "rejected": [list(item) for item in self.rejected],
        }


def nest(state: Mapping[Key, _T]) -> dict[str, dict[str, _T]]:
    """Group a state by domain. Lists are copied, so that no two states share one."""
    nested: dict[str, dict[str, _T]] = {}
    for (domain, slot), value in state.items():
        nested.setdefault(domain, {})[slot] = copy(value)
    return nested


def flatten(nested: Mapping[str, Mapping[str, _T | None]]) -> dict[Key, _T]:
    """Undo `nest`, leaving out empty slots."""
    return {
        (domain, slot): copy(value)
        for domain, slots in nested.items()
        for slot, value in slots.items()
        if value
    }


def items_of(value: Value | None) -> list[str]:
    """Return a list's items, or any other value as a list of one."""
    return [] if not value else [value] if isinstance(value, str) else list(value)


def as_text(value: Value | None) -> str:
    """Write a value on one line, with commas between a list's items."""
    return ", ".join(items_of(value))


def as_texts(state: State) -> dict[Key, str]:
    """Write each value of a state on one line."""
    return {key: as_text(value) for key, value in state.items()}


def label(key: Key) -> str:
    """Name a slot as `domain-slot`."""
    return "-".join(key)
