"""English numbers: from words to digits, and back."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from text_to_num import alpha2digit

from jodem_dst.core.values.base import Context

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
WORDS = [*_SMALL, *_TENS, *"hundred thousand million dozen half quarter".split()]

SPOKEN = (
    rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(reversed(_SMALL))})"
    r"(?![a-z])"
)
"""A regular expression for one number below a hundred, in words."""
NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)"
"""A regular expression for one number in the output of `in_digits`."""

_SCALE = "(?:hundred|thousand|million|billion|dozen)"
MENTION = re.compile(
    rf"""(?<![^\W\dx])(?<![a-z]x)(?:
        (?:(?<![\w:-])-)?\d+(?:[.,:/]\d+)*(?:[ ]{_SCALE}\b)*
      | \b(?:(?:half[ ]a|a|{SPOKEN})[ -])?{_SCALE}\b(?:(?:[ ]and)?[ -](?:{SPOKEN}|{_SCALE}\b))*
      | \b{SPOKEN}
    )(?:[ ]and[ ]a[ ]half\b)?""",
    re.VERBOSE,
)
"""A whole number as typed, in lower case. It takes in a time or a decimal, so as not to cut one."""

_FACTORS = {"half a": "0.5", "half": "0.5", "quarter of a": "0.25", "couple of": "2", "couple": "2"}
_FACTORS |= {"quarter": "0.25", "3 quarters of a": "0.75"}
_SCALED = re.compile(
    rf"(?<![\w.:])(?:(?:a )?({'|'.join(_FACTORS)}) |({NUMBER}) |a )?"
    r"(100|1000|10{6}|10{9}|dozen)(?![\w:]|\.\d)"
)


def spell(number: int) -> str:
    """Write a number below a million in words."""
    if number < len(_SMALL):
        return _SMALL[number]
    if number < 100:
        tens, units = divmod(number, 10)
        return _TENS[tens - 2] + (f" {_SMALL[units]}" if units else "")
    size, name = (100, "hundred") if number < 1000 else (1000, "thousand")
    head, rest = divmod(number, size)
    tail = f"{' and' if rest < 100 else ''} {spell(rest)}" if rest else ""
    return f"{spell(head)} {name}{tail}"


def ordinal(number: int) -> str:
    """Write 1 as "1st"."""
    is_plain = number % 10 > 3 or number % 100 in (11, 12, 13)
    return f"{number}{'th' if is_plain else ('th', 'st', 'nd', 'rd')[number % 10]}"


def lower(text: str) -> str:
    """Lower the case of ASCII letters alone, so that character offsets stay as they were."""
    return text.lower() if text.isascii() else re.sub("[A-Z]+", lambda m: m[0].lower(), text)


def plain(number: Decimal) -> str:
    """Write a number with no exponent and no trailing zeros."""
    return f"{number.normalize():f}"


@lru_cache(maxsize=2**12)
def in_digits(text: str) -> str:
    """Put a span in lower case, with single spaces, and with its numbers in ungrouped digits."""
    text = unicodedata.normalize("NFKC", text.replace("½", " and a half")).lower()
    text = re.sub("[‐-―−]", "-", re.sub("[’‘`´]", "'", " ".join(text.split())))
    text = re.sub(r"(?<=[a-z])-(?=[a-z])", " ", text)
    text = re.sub(rf"(\d|\b(?:{'|'.join(WORDS)}|noon))-?ish\b", r"\1 ish", text)
    text = re.sub(r"(?<![a-z])o['\"]? ?clock", "oclock", text.replace("tennish", "ten ish"))
    text = re.sub(rf"\b(?:a|one) ({_SCALE}) and a half\b", r"1.5 \1", text)
    text = re.sub(r"(?<!half )(?<!of )\ba (?=hundred|thousand|million)", "one ", text)
    text = re.sub(r"\b(a|one|1) second\b(?= from|$)", "1 sec", text)
    text = re.sub(r"\b(?:a )?baker'?s dozen\b", "13", alpha2digit(text, "en", 0))
    text = re.sub(r"(?<![\d.,])\d{1,3}(?:,\d\d)*(?:,\d{3})+(?!,?\d)", _ungroup, text)
    text = re.sub(r"(?<![\d.:])(\d+) and a half\b", r"\1.5", text)
    return _SCALED.sub(_multiply, text).strip(' ,;:!?"“”()[]').rstrip(". ")


def _ungroup(match: re.Match[str]) -> str:
    return match[0].replace(",", "")


def _multiply(match: re.Match[str]) -> str:
    factor = Decimal(match[2] or _FACTORS.get(match[1], "1"))
    return plain(factor * (12 if match[3] == "dozen" else int(match[3])))


def widen(text: str, context: Context, mention: re.Pattern[str]) -> tuple[str, Context]:
    """Extend a span over each `mention` that it cuts short."""
    before, after = context.before[-60:], context.after[:60]
    if not before and not after:
        return text, context
    whole, start, end = before + text + after, len(before), len(before) + len(text)
    for left, right in [match.span() for match in mention.finditer(lower(whole))]:
        if left < end and start < right:
            start, end = min(start, left), max(end, right)
    whole, shift = context.before + text + context.after, len(context.before) - len(before)
    return whole[shift + start : shift + end], context.around(whole, shift + start, shift + end)
