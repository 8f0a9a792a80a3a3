"""One normaliser for each kind of slot: from the words typed to the value that the state holds."""

from typing import Protocol

from jodem_dst.core.values.counts import Counts
from jodem_dst.core.values.lexicon import Lexicon
from jodem_dst.core.values.times import Times

__all__ = ["Counts", "Lexicon", "Normaliser", "Times"]


class Normaliser(Protocol):
    def normalise(self, text: str) -> str | None:
        """Return the value that `text` means, or None if it means none."""

    def find(self, text: str, value: str) -> list[tuple[int, int]]:
        """Return the character ranges of `text` that normalise to `value`."""
