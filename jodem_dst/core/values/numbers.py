"""English number words from zero to ninety-nine."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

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
_MENDABLE = [*_SMALL, *_TENS, *"half quarter past noon clock morning afternoon evening".split()]
_SLIPS = {slip: f"{x}m" for x in "ap" for slip in (f"{x}{x}m", f"{x}mm", f"m{x}")}
_OTHER_WORDS = set(
    "night right might light fine give live mine line nice none hour your tour then teen town "
    "last fast part soon even there these done once sixth".split()
)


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


def fix_typos(span: str) -> str:
    """Lower a span that should hold a number or a time, and mend a slip in each of its words."""

    def nearest(match: re.Match[str]) -> str:
        word = match[0]
        if word in _SLIPS:
            return _SLIPS[word]
        near = process.extract(word, _MENDABLE, scorer=OSA.distance, score_cutoff=1)
        return near[0][0] if len(near) == 1 and len(word) > 3 and word not in _OTHER_WORDS else word

    return re.sub("[a-z]+", nearest, lower(span))
