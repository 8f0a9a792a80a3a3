"""The `count` kind: a whole number that is not negative."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from random import Random

from jodem_dst.core.values import arithmetic, calendars, durations, numbers, parties, units
from jodem_dst.core.values.base import (
    LONGEST_SPAN,
    NO_CONTEXT,
    UNBOUNDED,
    Bounds,
    Context,
    Range,
    Sample,
    ValueKind,
)
from jodem_dst.core.values.calendars import MONTH, WEEKDAY
from jodem_dst.core.values.slips import fix_typos
from jodem_dst.core.values.words import form_of

_IN_WORDS = {
    r"none|nil|nobody|no 1|nothing|never|no (?!more\b|idea|thank|problem|clue|pref)[a-z]+(?: 1)?"
    r"|ground(?: floor)?": 0,
    r"once|alone|solo|unaccompanied|overnight|(?:on|by) (?:my|his|her) own|by myself"
    r"|(?:me|myself) alone|(?:a )?single(?: [a-z]+)?|(?:that |the )?same (?:night|day)"
    r"|(?:that |the )(?:night|day)(?: before)?": 1,
    r"twice|dual|duo|(?:us |you |them )?both(?: of)?(?: [a-z]+)?"
    r"|(?:a |the )?(?:couple|pair)(?: of)?(?: [a-z]+)?": 2,
    r"thrice|(?:a )?(?:trio|threesome)": 3,
    r"(?:a )?(?:foursome|quartet)": 4,
}
_LEADING = re.compile(
    r"^(?:(?:just|only|for|about|around|roughly|approx(?:imately)?|exactly|maybe|so|all|say|make it"
    r"|at least|at most|(?:up|down) to|max(?:imum)?(?: of)?|min(?:imum)?(?: of)?|no more than"
    r"|we are|we're|lives?|it's|there (?:are|will be)|the(?= once)"
    r"|(?:a )?(?:party|group|table|family|total|team) (?:of|for)) )+"
)
_TRAILING = re.compile(
    r"(?:,? (?:only|please|pls|in total|total|in all|altogether|ish|or so|or more|each|max"
    r"|including \w+)|(?<=\d)\+)+$"
)
_PLAIN = re.compile(
    r"(?:(?:[a-z]+ ){0,2}|[x×#] ?)(?P<number>\d{1,15})(?P<ordinal>st|nd|rd|th)?"
    r"(?:[x×*]|(?P<noun>(?:[ -]?[a-z']{2,})(?: [a-z']+){0,3}))?"
)
_UNREADABLE = re.compile(
    rf"\d ?(?:[ap]\.? ?m|o ?'? ?clock|percent|pence|cents?|p)\b|\d[:.,/]\d|(?<!\w)-\d|%"
    rf"|\b(?:minus|negative|at|past|than|under|over|half|not) \d|\b{MONTH} (?:the )?\d"
    rf"|\d(?:st|nd|rd|th)?(?: of)? {MONTH}|\b(?:few|several|lots?|many|some|loads|bunch)\b"
)
_WHEN = re.compile(rf"\b(?:{WEEKDAY}|{calendars.TOMORROW}|today|noon|midnight|week|fortnight)")
_PERCENT = re.compile(r" ?(?:%|per ?cent\b)")
_NO_THING = re.compile(
    r"\b(?:group|family|party|table|crowd|while|bit|little|number|total|moment|question|weekend|score)$"
)
_STAY = re.compile(
    rf"(?:from |in |arrive |arriving )?({WEEKDAY}),?"
    r" ?(?:-|to|till?|until|through|thru|into|out|leav(?:e|ing)|depart(?:ing)?|)"
    rf" ?(?:the (?:following )?)?({WEEKDAY})(?: morning)?"
)
_DATES = re.compile(
    r"(?:from )?(?:the )?(\d\d?)(?:st|nd|rd|th)? ?(?:-|to|till?|until) ?(?:the )?(\d\d?)"
    rf"(?:st|nd|rd|th|(?= of {MONTH}| {MONTH}))(?:(?: of)? {MONTH})?"
)
_NIGHTS = re.compile(rf"{WEEKDAY}(?:(?:,| and| &|) {WEEKDAY})*(?: nights?)?")


class Counts(ValueKind):
    """Reads a number, a party's members, a length in the slot's unit, or a change."""

    has_choices = True

    def __init__(
        self,
        aliases: Mapping[str, list[str]] | None = None,
        bounds: Bounds = UNBOUNDED,
        unit: str | None = None,
    ) -> None:
        self._aliases = {form_of(n): v for v, names in (aliases or {}).items() for n in names}
        self._bounds, self._unit = bounds, unit and (units.unit_of(unit.lower()) or unit.lower())
        self.takes = f"a whole number{bounds}"

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        if len(text) > LONGEST_SPAN:
            return None
        if value := self._aliases.get(form_of(text)):
            return value
        number = self._number(text, context)
        if number is None or not 0 <= number < 10**15 or number % 1 or number not in self._bounds:
            return None
        return str(int(number))

    def allows(self, words: str, value: str, context: Context = NO_CONTEXT) -> bool:
        if len(words) > LONGEST_SPAN or self._number(words, context) is not None:
            return False
        words, context = numbers.widen(words, context, numbers.MENTION)
        digits = numbers.in_digits(words)
        if _is_something_else(digits, context) or _WHEN.search(digits):
            return False
        if arithmetic.step(digits, context) or self._is_other_unit(
            digits + units.following(context)
        ):
            return False
        is_in_range = not value.isdecimal() or Decimal(value) in self._bounds
        return is_in_range and re.findall(r"\d+", digits) in ([], [value])

    def find(self, text: str, value: str) -> list[Range]:
        return [place for place, number in _mentions(text) if number == value]

    def sample(self, like: str, rng: Random) -> Sample | None:
        size = int(like) if like.isdecimal() else 4
        low, high = (1, 9) if size < 10 else (size // 2, size * 2)
        low, high = (size - 15, size + 5) if 1900 < size < 2100 else (low, high)
        drawn = (rng.randint(low, high) for _ in range(20))
        if (number := next((n for n in drawn if Decimal(n) in self._bounds), None)) is None:
            return None
        if number < 1000 and rng.random() < (0.4 if number <= 12 else 0.12):
            return numbers.spell(number), str(number)
        return f"{number:,}" if number > 2100 and rng.random() < 0.5 else str(number), str(number)

    @classmethod
    def recognises(cls, label: str) -> bool:
        return bool(re.fullmatch(r"0|[1-9]\d{0,2}", label))

    def _number(self, text: str, context: Context) -> Decimal | None:
        text, context = numbers.widen(text, context, numbers.MENTION)
        if self._unit == "percent":
            text = _PERCENT.sub("", text)
            context = replace(context, after=_PERCENT.sub("", context.after))
        text = re.sub(r"(?i)\blittle ones\b", "children", text)
        number = self._read(numbers.in_digits(text), context)
        if number is None:
            number = self._read(numbers.in_digits(fix_typos(text, numbers.WORDS)), context)
        return number

    def _read(self, text: str, context: Context) -> Decimal | None:
        text = re.sub(r"(?<=\d)\.0(?![.\d])", "", _TRAILING.sub("", _LEADING.sub("", text)))
        text = re.sub(r"^(\d+(?:\.\d+)?)k\b", lambda m: numbers.plain(1000 * Decimal(m[1])), text)
        if text[-1:].isdigit() and (unit := units.following(context)):
            text, context = text + unit, context.after_skipping(len(unit))
        if step := arithmetic.step(text, context):
            return self._stepped(text, step, context)
        if parties.is_partner(text) and context.before.lower().endswith("with "):
            return Decimal(2)
        if context.old and re.search(r"\b(?:are|is|have|has|will|can)\b", text):
            return None  # "Two are walking" tells of a change, but not which.
        return self._size(text, context)

    def _stepped(self, text: str, step: arithmetic.Step, context: Context) -> Decimal | None:
        size = Decimal(0)
        if step.sign:
            words = step.size if re.search(r"\w\w|\d", step.size) else "1"
            is_bare = not step.size and not re.search("another|extra", text)
            # A unit on its own, as in "extra night", is one of it.
            found = self._size(words, NO_CONTEXT) or self._size(f"a {words}", NO_CONTEXT)
            if is_bare or not found:
                return None
            size = found
        if not (context.old and context.old.isdecimal()):
            # "2 extra towels" can start from none, but "two more" and "an extra night" cannot.
            is_addition = step.sign > 0 and re.search(r"\b(?:extra|additional)\b", text)
            is_total = self._unit or any(map(units.unit_of, text.split()))
            return size if is_addition and not is_total else None
        return None if context.is_repeat else step.factor * int(context.old) + step.sign * size

    def _size(self, text: str, context: Context) -> Decimal | None:
        if self._unit in durations.UNITS:
            text = re.sub(r"^(week|fortnight|month|year)ly$", r"a \1", text)
            if text not in ("night", "day") and (length := durations.read(text)):
                return _in_unit(length, durations.UNITS[self._unit])
            if self._unit in ("night", "day") and (days := _days(text, self._unit)):
                return Decimal(days)
        if _is_something_else(text, context) or self._is_other_unit(text):
            return None
        if (number := self._plain(text)) is not None:
            return Decimal(number)
        if self._unit in (None, "person") and (number := parties.size(text)) is not None:
            return Decimal(number)
        return Decimal(1) if self._is_one(text) else None

    def _plain(self, text: str) -> int | None:
        for words, number in _IN_WORDS.items():
            if re.fullmatch(words, text):
                return number
        match = _PLAIN.fullmatch(text)
        if not match or re.search(r"\b(?:and|plus|with|n|or|to|year old)\b", text):
            return None
        if re.search(r"\b(?:next|last|that|this|other|which) 1$|\b1 (?:before|after)\b", text):
            return None  # "One" is a pronoun here.
        if match["ordinal"] and self._unit and not match["noun"]:
            return None
        if re.search(r"\b(?:weeks?|fortnights?)\b", text) and not self._unit:
            return None  # Whether the slot counts weeks or days is not known.
        is_pairs = self._unit in (None, "person") and re.search(r"\bcouples?$", text)
        return int(match["number"]) * (2 if is_pairs else 1)

    def _is_one(self, text: str) -> bool:
        """Say whether `text` is one thing, as "a suitcase" is."""
        if not (match := re.fullmatch(r"(?:an?|my) (?:[a-z]+ ){0,2}([a-z]*(?:[a-rt-z]|ss))", text)):
            return False
        if self._unit:
            return self._unit in (units.unit_of(match[1]), match[1])
        return not _NO_THING.search(text) and match[1] not in ("week", "fortnight")

    def _is_other_unit(self, text: str) -> bool:
        named = {units.unit_of(word) for word in re.findall("[a-z]+", text)} - {None}
        return bool(self._unit and named and self._unit not in named and "year old" not in text)


def _is_something_else(text: str, context: Context) -> bool:
    if _UNREADABLE.search(text) or units.has_price(text):
        return True
    is_time = re.match(r" ?(?:[ap]\.?m\b|o.?clock)", context.after.lower())
    is_in_code = re.search(r"[a-wyz]\d*$", context.before[-12:].lower())
    return text.isdigit() and bool(is_time or is_in_code or units.is_price_or_date(context))


def _in_unit(length: durations.Duration, unit: durations.Duration) -> Decimal | None:
    if unit.months:
        return None if length.seconds else length.months / unit.months
    return None if length.months else length.seconds / unit.seconds


def _days(text: str, unit: str) -> int | None:
    """Count "Friday to Sunday", which is two nights or three days, and "Friday and Saturday"."""
    if match := _STAY.fullmatch(text):
        nights = (calendars.weekday_of(match[2]) - calendars.weekday_of(match[1])) % 7 or 7
        return nights + (unit == "day")
    if (match := _DATES.fullmatch(text)) and int(match[1]) < int(match[2]) <= 31:
        return int(match[2]) - int(match[1]) + (unit == "day")
    named = len(re.findall(WEEKDAY, text))
    return named if _NIGHTS.fullmatch(text) and (named > 1 or "night" in text) else None


@lru_cache(maxsize=2**12)
def _mentions(text: str) -> list[tuple[Range, str]]:
    return [
        (match.span(), number)
        for match in numbers.MENTION.finditer(numbers.lower(text))
        if (number := numbers.in_digits(match[0])).isdecimal()
        and not _is_something_else(number, NO_CONTEXT.around(text, *match.span()))
    ]
