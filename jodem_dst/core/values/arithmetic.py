"""Relative changes of a count or an amount: "two more", "knock one off", "double it"."""

import re
from decimal import Decimal
from typing import NamedTuple

from jodem_dst.core.values.base import Context
from jodem_dst.core.values.numbers import SPOKEN

_FACTORS = {
    "double|twice as many|twice as much|twice that": "2",
    "triple|treble": "3",
    "halve|half(?= of| that| as m| it|$)": "0.5",
}
_LEAVES = (
    r"(?:dropped|pulled|backed|chickened) out|cancell?ed|bailed|quit"
    r"|(?:can'?t|cannot|won'?t) (?:come|make it)|(?:isn'?t|aren'?t|not) (?:coming|going|staying)"
)
_JOINS = r"joining|joined|also coming|(?:coming|come|comes) (?:too|along|as well)|wants? in"
_LESS = re.compile(
    r"\b(?:fewer|less|minus|shorter|smaller|lower|cheaper|cooler|colder|earlier|sooner|younger|narrower|back|down|off|remove[ds]?"
    r"|subtract|reduce[ds]?|decrease[ds]?|drop(?:ped|s)?(?: out)?|lose|knock|cut|without"
    rf"|(?:sit|sitting|is|are|take) out|take away|{_LEAVES})\b"
)
_MORE = re.compile(
    r"\b(?:more|extra|additional|another|further|add(?:ed|ing)?|longer|bigger|higher|warmer|up"
    r"|later|older|wider|taller|larger"
    rf"|increase[ds]?|raise|extend(?:ed)?|on top|for (?:me|him|her) (?:too|as well)|{_JOINS})\b"
    r"|^(?:plus\b|\+)"
)
_FILLER = re.compile(
    r"\b(?:by|take|make|go(?= up| down)|put|bump|squeeze in|it|that|just|has|have|is|are|wants? to"
    r"|will be|please|than (?:that|before))\b|'s\b"
)
_NO_CHANGE = re.compile(r"\b(?:to|or|no|not|than|at)\b")
"""As in "up to 4", "4 or more" and "no more than 4"."""
_BEFORE = re.compile(
    r"\b(?:add|another|an (?:extra|additional)|a further|remove|minus|(?:up|down) by"
    r"|(?:increase|reduce|extend|raise|lower|cut) (?:\w+ ){0,2}by) $"
)
_AFTER = re.compile(
    r" (?:(?:more|fewer|less|extra|additional)|\w+ (?:fewer|less|longer|shorter))\b"
)
_WHO = r"(?: of (?:us|them)| [a-z]+s| people| children)?(?:'s| (?:is|are|has|have|will|be|just))*"
_SO = rf"(?: (?!{SPOKEN})[a-z']+){{0,6}},? so"
_TOLD = {
    -1: re.compile(rf"{_WHO} (?:{_LEAVES})\b|{_SO} (?:take|knock|leave) th\w+ (?:off|out)\b"),
    1: re.compile(rf"{_WHO} (?:{_JOINS})\b|{_SO} add (?:for )?th(?:em|ose)\b"),
}
"""What follows a number that is the size of a change, as in "two have dropped out"."""
_TOTAL = re.compile(r"\b(?:make (?:it|that)|to|now|only|all|of|we'?re|we are) (?:the )?$")


class Step(NamedTuple):
    """The new value is `factor * old + sign * size`, where `size` is the words that are left."""

    factor: Decimal = Decimal(1)
    sign: int = 0
    size: str = ""


def step(text: str, context: Context) -> Step | None:
    """Read `text`, whose numbers are in digits, as a change. Return None if it is none."""
    for words, factor in _FACTORS.items():
        rest = r"(?: (?:it|that|them|up|of (?:it|that|them|us)|as \w+|(?:the|that) \w+))?"
        if re.fullmatch(rf"(?:make it )?(?:{words}){rest}", text):
            return Step(Decimal(factor))
    text = re.sub(r"\bone's\b", "1", text)
    # In "another 2-star hotel", the number describes what is another.
    is_adjective = re.search(r"\d(?:-[a-z]+| star)$", text)
    if context.old and not is_adjective and not (_LESS.search(text) or _MORE.search(text)):
        before, after = _BEFORE.search(context.before.lower()), _AFTER.match(context.after.lower())
        if not before and not after and (told := _told(context)):
            return Step(sign=told, size=text)
        text = f"{before[0] if before else ''}{text}{after[0] if after else ''}"
    if not (sign := -1 if _LESS.search(text) else 1 if _MORE.search(text) else 0):
        return None
    size = " ".join(_FILLER.sub(" ", _MORE.sub(" ", _LESS.sub(" ", text))).split())
    size = re.sub(r"\b(?:him|her|me)$", "1", size) if size.count(" ") == 0 else size
    if text.startswith("another") and not re.search(r"\d|couple|half", size):
        size = f"a {size}".strip()
    return None if _NO_CHANGE.search(size) else Step(sign=sign, size=size)


def _told(context: Context) -> int:
    """Return the sign of the change that the words after a number tell of, or 0."""
    if _TOTAL.search(context.before[-30:].lower()):
        return 0
    return next((sign for sign, words in _TOLD.items() if words.match(context.after.lower())), 0)
