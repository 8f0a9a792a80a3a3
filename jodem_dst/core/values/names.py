"""The `name` and `list` kinds: any words, of which some values are known."""

from random import Random

from jodem_dst.core.values.base import NO_CONTEXT, Context, Range, Sample, ValueKind, find_literally
from jodem_dst.core.values.lexicon import Lexicon
from jodem_dst.core.values.words import without_overlaps


class Names(ValueKind):
    """Gives a known name its own spelling, and keeps a new one in lower case."""

    takes = "a name"

    def __init__(self, lexicon: Lexicon, values: list[str]) -> None:
        self._lexicon, self._values = lexicon, values

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        return self._lexicon.normalise(text)

    def find(self, text: str, value: str) -> list[Range]:
        return without_overlaps([*self._lexicon.find(text, value), *find_literally(text, value)])

    def sample(self, like: str, rng: Random) -> Sample | None:
        if not self._values:
            return None
        value = rng.choice(self._values)
        return rng.choice((value, value.title())), value


class Lists(Names):
    """Reads one item at a time, as a name."""

    takes = "a list of items"
