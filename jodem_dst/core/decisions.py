"""What the network concludes from one turn, before any of it is read as a value."""

from dataclasses import dataclass

from jodem_dst.core.state import Evidence, How, Key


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
    """The whole utterance in which `evidence` lies. For a copy or a deletion, the user's."""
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
