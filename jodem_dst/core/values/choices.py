"""The `closed` kind: one of a list of values."""

import re
from dataclasses import replace
from datetime import date
from random import Random

from jodem_dst.core import cues
from jodem_dst.core.values import calendars, durations, numbers, units
from jodem_dst.core.values.base import LONGEST_SPAN, NO_CONTEXT, Context, Range, Sample, ValueKind
from jodem_dst.core.values.calendars import WEEKDAY, WEEKDAYS
from jodem_dst.core.values.counts import Counts
from jodem_dst.core.values.dates import Dates
from jodem_dst.core.values.lexicon import Lexicon
from jodem_dst.core.values.words import without_overlaps

_ANSWERS = {"yes": "true", "true": "yes", "no": "false", "false": "no"}
_NEGATION = re.compile(r"(?:\b(?:not|no|nothing|less|but|without|than)|n't)(?: \w+){0,2} $")
_SHOWN = 30
"""How many values an error lists."""


class Choices(ValueKind):
    """Reads a known value or its alias, and forgives a slip of the fingers.

    Without `paraphrase`, the network may not give a value for words that do not hold it.
    """

    has_choices = True

    def __init__(self, lexicon: Lexicon, *, paraphrase: bool = True) -> None:
        self._lexicon, self._paraphrase = lexicon, paraphrase
        values = lexicon.values
        self._has_digits = any(re.search(r"\d", value) for value in values)
        more = f" and {len(values) - _SHOWN:,} more" if len(values) > _SHOWN else ""
        self.takes = f"one of dontcare, {', '.join(values[:_SHOWN])}{more}"

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        look_up = self._lexicon.look_up
        found = look_up(text) or look_up(_ANSWERS.get(text.strip().lower(), ""))
        if found or len(text) > LONGEST_SPAN or self._lexicon.is_generic(text):
            return found
        return look_up(numbers.in_digits(text)) or self._lexicon.mend(text, is_closed=True)

    def allows(self, words: str, value: str, context: Context = NO_CONTEXT) -> bool:
        mentions = self.find(words + context.after[:40], value)
        if any(start < len(words) for start, _ in mentions) or cues.is_empty(words):
            return True
        if not self._paraphrase:
            return cues.is_indifferent(words) if value == "dontcare" else cues.is_reference(words)
        is_price = units.has_price(numbers.in_digits(words[:LONGEST_SPAN]))
        return not is_price or self._has_digits or value.lower() in _ANSWERS

    def confirm(self, words: str | None, value: str, context: Context = NO_CONTEXT) -> str | None:
        # In "no, with parking" and "not too expensive", the words alone would mislead.
        if value.lower() in _ANSWERS or _NEGATION.search(context.before.lower()):
            return value
        return super().confirm(words, value, context)

    def find(self, text: str, value: str) -> list[Range]:
        return self._lexicon.find(text, value, is_closed=True) or super().find(text, value)

    def sample(self, like: str, rng: Random) -> Sample | None:
        value = rng.choice(self._lexicon.values)
        if value.lower() in _ANSWERS or like.lower() in _ANSWERS:
            return None
        return value.replace("_", " "), value

    @classmethod
    def recognises(cls, label: str) -> bool:
        return label in _ANSWERS or label in WEEKDAYS


class Numbers(Choices):
    """A closed slot whose values are whole numbers, which are read as counts are."""

    def __init__(self, lexicon: Lexicon, counts: Counts) -> None:
        super().__init__(lexicon)
        self._counts = counts

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        if number := self._counts.normalise(text, context):
            return self._lexicon.look_up(number)
        return None if re.search(r"\d", text) else self._lexicon.look_up(text)

    def allows(self, words: str, value: str, context: Context = NO_CONTEXT) -> bool:
        return self._counts.allows(words, value, context)

    def find(self, text: str, value: str) -> list[Range]:
        return self._counts.find(text, value)


class Weekdays(Choices):
    """A closed slot whose values are days of the week, which a date or a move may give too."""

    _RELATIVE = re.compile(
        rf"\b(?:(?:day after )?{calendars.TOMORROW}|{calendars.TODAY}|yesterday"
        r"|(?:next|following) day|(?:a|the|one|two|three|\d) days? "
        r"(?:later|earlier|sooner|after|before))\b"
        rf"(?: (?:{WEEKDAY}|{calendars.TOMORROW}))?"
    )

    def __init__(self, lexicon: Lexicon, dates: Dates) -> None:
        super().__init__(lexicon, paraphrase=False)
        self._dates = dates
        named = (value for value in lexicon.values if re.fullmatch(WEEKDAY, value.lower()))
        self._days = {calendars.weekday_of(value.lower()): value for value in named}

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        text, context = numbers.widen(text, context, self._RELATIVE)
        if (found := super().normalise(text, context)) or len(text) > LONGEST_SPAN:
            return found
        day = self._day(text, context)
        return None if day is None else self._days.get(day % 7)

    def confirm(self, words: str | None, value: str, context: Context = NO_CONTEXT) -> str | None:
        said = numbers.lower(context.before + context.after)
        if not words and not self.find(said, value) and (match := self._RELATIVE.search(said)):
            return self.normalise(match[0], context.around(said, *match.span()))
        return super().confirm(words, value, context)

    def find(self, text: str, value: str) -> list[Range]:
        short = re.finditer(rf"\b{WEEKDAY}", numbers.lower(text))
        named = [m.span() for m in short if self._days.get(calendars.weekday_of(m[0])) == value]
        return without_overlaps([*super().find(text, value), *named])

    def needs_now(self, text: str) -> bool:
        return bool(re.search(rf"\b(?:{calendars.TOMORROW}|{calendars.TODAY})\b", text.lower()))

    def _start(self, context: Context) -> int | None:
        """Return the day that a move counts from: the one just named, or else the old value."""
        for said in (context.before[-LONGEST_SPAN:], context.old or ""):
            named = re.findall(rf"\b{WEEKDAY}", said.lower())
            if days := {calendars.weekday_of(day) for day in named}:
                return days.pop() if len(days) == 1 else None
        return None

    def _day(self, text: str, context: Context) -> int | None:
        words = calendars.tidy(numbers.in_digits(text))
        if length := durations.move(re.sub(r"\b(?:evening|morning)\b", "day", words), context):
            start = None if context.is_repeat else self._start(context)
            if start is None or length.months or length.seconds % durations.DAY:
                return None
            return start + int(length.seconds) // durations.DAY
        if not (read := self._dates.normalise(text, replace(context, old=None))):
            return None
        if len(named := re.findall(rf"\b{WEEKDAY}", words)) == 1:
            if match := re.match(rf"(.+) (after|before) (?:this |next )?{WEEKDAY}", words):
                length = durations.read(match[1])
                days = int(length.seconds) // durations.DAY if length else None
                sign = 1 if match[2] == "after" else -1
                return None if days is None else calendars.weekday_of(named[0]) + sign * days
            return None if re.match("before|after", words) else calendars.weekday_of(named[0])
        is_resolved = re.fullmatch(r"\d{4}-\d\d-\d\d", read)
        return date.fromisoformat(read).weekday() if is_resolved else None
