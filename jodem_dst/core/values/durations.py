"""Lengths of time, and moves of a time or a date by one."""

import re
from decimal import Decimal
from typing import NamedTuple

from jodem_dst.core.values.base import Context
from jodem_dst.core.values.numbers import NUMBER

DAY = 24 * 3600


class Duration(NamedTuple):
    """Months are kept apart, since they differ in length."""

    seconds: Decimal = Decimal(0)
    months: Decimal = Decimal(0)


_SPELLINGS = {
    "second": "seconds?|secs?",
    "minute": "minutes?|mins?|m",
    "hour": "hours?|hrs?|h",
    "day": "days?",
    "night": "nights?|nites?|nts?",
    "week": "weeks?|wks?",
    "fortnight": "fortnights?",
    "month": "months?|mths?",
    "year": "years?|yrs?",
    "decade": "decades?",
}
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "night": DAY}
_SECONDS |= {"week": 7 * DAY, "fortnight": 14 * DAY}
_MONTHS = {"month": 1, "year": 12, "decade": 120}
UNITS = {name: Duration(seconds=Decimal(n)) for name, n in _SECONDS.items()}
UNITS |= {name: Duration(months=Decimal(n)) for name, n in _MONTHS.items()}

_QUANTITIES = {
    "(?:(?:a )?half|1/2)(?: of)?(?: an?)?": "0.5",
    "(?:(?:a |1 )?quarter|1/4)(?: of)?(?: an?)?": "0.25",
    "(?:3 quarters|3/4)(?: of)?(?: an?)?": "0.75",
    "(?:a )?(?:couple|pair)(?: of)?": "2",
    "an?|the": "1",
}
_QUANTITY = rf"{NUMBER}|{'|'.join(_QUANTITIES)}"
_UNIT = "|".join(_SPELLINGS.values())
_PART = re.compile(
    rf"(?:({_QUANTITY})[ -]?)?(?:(?:full|whole) )?({_UNIT})(?![a-z])( and a (?:half|quarter)\b)?"
    r"(?:,? and |,? )?"
)

_LATER = (
    "later|after(?:wards)?|back|push(?:ed)?|delay(?:ed)?|postponed?|extend(?:ed)?|add|another"
    "|extra|longer|more|plus|late|next|following|on$"
)
_EARLIER = (
    "earlier|sooner|before(?:hand)?|b4|early|forward|ahead|preponed?|shorter|less|minus|prior"
    "|previous"
)
_MOVE_FILLER = re.compile(
    r"\b(?:make|move|bring|put|shift|slide|give|it|us|that|this|then|than|by|about|around|like"
    r"|just|please|what i said|of that|planned|instead)\b"
)
_OWN_ANCHOR = re.compile(r"\W*$|\s*[^\w\s]| (?:that|this|it|then|what|please|pls|instead|and)\b")


def unit_of(word: str) -> str | None:
    """Return the unit of time that `word` names."""
    return next((name for name, typed in _SPELLINGS.items() if re.fullmatch(typed, word)), None)


def read(text: str) -> Duration | None:
    """Read the whole of `text`, whose numbers are in digits, as a length of time."""
    text = re.sub(r"^(\d+ ?(?:hours?|hrs?|h)) ?(\d\d)$", r"\1 \2 min", text)
    seconds, months, at = Decimal(0), Decimal(0), 0
    while match := _PART.match(text, at):
        typed, at = match[1] or "1", match.end()
        if not match[1] and (len(match[2]) == 1 or match[2].endswith("s")):
            return None
        size = Decimal(next((n for q, n in _QUANTITIES.items() if re.fullmatch(q, typed)), typed))
        size += Decimal("0.5" if "half" in match[3] else "0.25") if match[3] else 0
        unit = UNITS[unit_of(match[2]) or ""]
        seconds, months = seconds + size * unit.seconds, months + size * unit.months
    return Duration(seconds, months) if text and at == len(text) else None


def from_now(text: str) -> Duration | None:
    """Read "in 15 minutes", "two days from now" or "a week ago"."""
    text = re.sub(r"\b(?:about|around|roughly|exactly|like|more) ", "", text)
    ahead = r"in (.+?)(?:'? time| from now)?|(.+?)(?: from now|'? time| hence)"
    if match := re.fullmatch(ahead, text):
        return read((match[1] or match[2]).replace("'", ""))
    past = read(text.removesuffix(" ago")) if text.endswith(" ago") else None
    return past and Duration(-past.seconds, -past.months)


def move(text: str, context: Context) -> Duration | None:
    """Read "half an hour later" or "push it back a day" as a signed change of the old value."""
    rest = re.sub(rf"\b(?:{_LATER}|{_EARLIER})\b", " ", _MOVE_FILLER.sub(" ", text).strip())
    if not (length := read(" ".join(rest.split()))):
        return None
    # "An hour before the show" counts from the show, whose time is not known here.
    after = context.after.lower()
    if re.search(r"\b(?:before|after)$", text) and not _OWN_ANCHOR.match(after):
        return None
    beside = re.match(r" (?:later|earlier|sooner|longer|more)\b", after)
    clause = re.split(r"[.,;!?]", context.before.lower())[-1]
    verb = re.search(r"\b(?:back|forward|push|delay|postpone|extend|add|another)\b.{0,25}", clause)
    for words in (text, beside[0] if beside else "", verb[0] if verb else ""):
        if re.search(rf"\b(?:{_EARLIER})\b", words):
            return Duration(-length.seconds, -length.months)
        if re.search(rf"\b(?:{_LATER})\b", words):
            return length
    return None
