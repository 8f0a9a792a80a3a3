"""The `closed` kind: one of a list of values."""

from random import Random

from jodem_dst.core.values.base import NO_CONTEXT, Context, Range, Sample, ValueKind
from jodem_dst.core.values.lexicon import Lexicon


class Choices(ValueKind):
    """Reads a known value or its alias, and forgives a slip of the fingers."""

    has_choices = True

    def __init__(self, lexicon: Lexicon, values: list[str]) -> None:
        self._lexicon, self._values = lexicon, values
        self.takes = f"one of dontcare, {', '.join(values[:30])}"

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        return self._lexicon.normalise(text)

    def find(self, text: str, value: str) -> list[Range]:
        return self._lexicon.find(text, value)

    def sample(self, like: str, rng: Random) -> Sample | None:
        value = rng.choice(self._values)
        return (
            None
            if value.lower() in ("yes", "no", "true", "false")
            else (value.replace("_", " "), value)
        )
