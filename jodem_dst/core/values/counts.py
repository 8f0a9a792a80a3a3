"""Whole numbers, typed in digits or in words."""

import re
from collections.abc import Mapping

from jodem_dst.core.values import numbers
from jodem_dst.core.values.base import NO_CONTEXT, Context, ValueKind
from jodem_dst.core.values.words import form_of

_COUNT = re.compile(
    rf"(?<![\w:])(?<!\d\.)(?:x?([0-9]{{1,4}})(?![0-9]|[:.][0-9]| ?[ap]\.?m\b)|({numbers.SPOKEN}))"
)


class Counts(ValueKind):
    """Reads the first number in a span."""

    takes = "a whole number"
    has_choices = True

    def __init__(self, aliases: Mapping[str, list[str]]) -> None:
        self._aliases = {form_of(name): v for v, names in aliases.items() for name in names}

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        match = _COUNT.search(numbers.lower(text)) or _COUNT.search(numbers.fix_typos(text))
        return self._aliases.get(form_of(text)) or (_value(match) if match else None)

    def find(self, text: str, value: str) -> list[tuple[int, int]]:
        return [m.span() for m in _COUNT.finditer(numbers.lower(text)) if _value(m) == value]


def _value(match: re.Match[str]) -> str:
    return str(numbers.read(match[1] or match[2]))
