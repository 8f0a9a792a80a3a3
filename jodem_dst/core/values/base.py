"""What every kind of slot can do, and the context in which its words are read."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from random import Random
from typing import ClassVar

Range = tuple[int, int]
"""Characters `start:end` of a text."""
Sample = tuple[str, str]
"""Words as somebody might type them, and the value that they give."""

LONGEST_SPAN = 200
"""In characters. Longer text is no time, count, date or amount."""


@dataclass(frozen=True)
class Context:
    """What is known besides a span's own words."""

    before: str = ""
    """The utterance up to the span."""
    after: str = ""
    """The utterance from the span's end."""
    old: str | None = None
    """The slot's value so far, from which a relative change counts."""
    related: tuple[str, ...] = ()
    """The values of the other slots of this kind."""
    now: datetime | None = None
    is_repeat: bool = False
    """Whether the words are from an earlier turn, so that a relative change is made already."""
    snap: bool = True
    """Whether a slot that opts in may take a misspelt name for a known one."""

    def around(self, text: str, start: int, end: int) -> "Context":
        """Return the context of characters `start:end` of `text`."""
        return replace(self, before=text[:start], after=text[end:])

    def after_skipping(self, count: int) -> "Context":
        """Return the context of a span that is `count` characters longer."""
        return replace(self, after=self.after[count:])


NO_CONTEXT = Context()


@dataclass(frozen=True)
class Bounds:
    """The least and the most that a number may be. Its text follows "a number" in an error."""

    least: float | None = None
    most: float | None = None

    def __contains__(self, number: Decimal) -> bool:
        is_low = self.least is not None and float(number) < self.least
        return not is_low and (self.most is None or float(number) <= self.most)

    def __str__(self) -> str:
        ends = ((" from", self.least), (" up to", self.most))
        return "".join(f"{word} {end:.15g}" for word, end in ends if end is not None)


UNBOUNDED = Bounds()


class ValueKind(ABC):
    """One slot's values: how they are read, found in a text, made up and recognised in labels."""

    takes: str
    """What the slot takes, to follow "Give" in an error."""
    has_choices: ClassVar[bool] = False
    """Whether the network may name a known value without pointing at it."""

    @abstractmethod
    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        """Return the value that the whole of `text` means, or None if it means none."""

    def find(self, text: str, value: str) -> list[Range]:
        """Return the whole mentions in `text` that could give `value`, in reading order."""
        return find_literally(text, value)

    def sample(self, like: str, rng: Random) -> Sample | None:
        """Make up a value of the same sort as `like`, or return None if that cannot be done."""
        return None

    @classmethod
    def recognises(cls, label: str) -> bool:
        """Say whether a label's form suggests this kind."""
        return False

    def allows(self, words: str, value: str, context: Context = NO_CONTEXT) -> bool:
        """Say whether `words`, which `normalise` cannot read, may be a paraphrase of `value`."""
        return True

    def confirm(self, words: str | None, value: str, context: Context = NO_CONTEXT) -> str | None:
        """Check a value that the network named against the words that it pointed at, if any."""
        if not words:
            return value
        read = self.normalise(words, context)
        return read or (value if self.allows(words, value, context) else None)

    def needs_now(self, text: str) -> bool:
        """Say whether `text` may hold a value that cannot be written without the present time."""
        return False

    def is_same(self, one: str, other: str) -> bool:
        """Say whether two values are one, so that ruling one out rules out the other."""
        return one.casefold() == other.casefold()

    def similar(self, text: str) -> list[str]:
        """Return the known values for which `text` may be a slip of the fingers."""
        return []


def find_literally(text: str, phrase: str) -> list[Range]:
    """Find `phrase` in any case and spacing, but not inside a longer word or number."""
    if not (words := phrase.split()):
        return []
    left = r"(?<!\w)(?<!\d[.,:/])" if words[0][0].isdigit() else r"(?<!\w)"
    right = r"(?!\w|[.,:/]\d)" if words[-1][-1].isdigit() else r"(?!\w)"
    pattern = left + r"\s+".join(map(re.escape, words)) + right
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
