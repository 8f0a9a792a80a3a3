"""English number words from zero to ninety-nine."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()

SPOKEN = (
    rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(reversed(_SMALL))})"
    r"(?![a-z])"
)
"""A regular expression for one number in words."""


def spell(number: int) -> str:
    """Write a number below a hundred in words."""
    if number < len(_SMALL):
        return _SMALL[number]
    tens, units = divmod(number, 10)
    return _TENS[tens - 2] + (f" {_SMALL[units]}" if units else "")


_BY_WORDS = {spell(number): number for number in range(100)}


def read(text: str) -> int:
    """Read digits, or a lower-case match of `SPOKEN`."""
    return int(text) if text.isdigit() else _BY_WORDS[text.replace("-", " ")]


def lower(text: str) -> str:
    """Lower the case of ASCII letters alone, so that character offsets stay as they were."""
    return re.sub("[A-Z]+", lambda match: match[0].lower(), text)
