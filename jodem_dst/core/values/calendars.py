"""Words that name one day, given the day on which they are said."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import FR, MO, TH, relativedelta, weekday

from jodem_dst.core.values import durations

MONTHS = (
    "january february march april may june july august september october november december"
).split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTH = rf"(?:{'|'.join([*MONTHS, 'sept', *(name[:3] for name in MONTHS)])})(?![a-z])"
WEEKDAY = rf"(?:{'|'.join([*WEEKDAYS, 'tues|weds|thurs?', *(n[:3] for n in WEEKDAYS)])})(?![a-z])"
TOMORROW = r"(?:tomorrow|tmrw?|tmw|tomoz|tomm?o|2morr?ow?|tomorro)"
TODAY = r"(?:today|2day|tdy|tonight|tonite|this (?:morning|afternoon|evening|lunchtime))"
NUMERIC = r"\d{1,4}([/.-])\d{1,2}\1\d{1,4}|\d{1,2}/\d{1,2}"

_NEARBY = {
    rf"(?:later |earlier )?{TODAY}|(?:right |just )?now|current (?:day|date)": 0,
    f"(?:(?:this|same) time )?{TOMORROW}": 1,
    "(?:this day|this time|today) next week": 7,
    "yesterday|yday|last night": -1,
}
_FIXED = {
    "new years?(?: day)?": (1, 1),
    "burns night": (1, 25),
    "(?:st |saint )?valentines?(?: day)?": (2, 14),
    "(?:st|saint) patricks(?: day)?": (3, 17),
    "groundhog day": (2, 2),
    "april fools(?: day)?": (4, 1),
    "juneteenth": (6, 19),
    "halloween": (10, 31),
    "(?:veterans|armistice) day": (11, 11),
    "bonfire night": (11, 5),
    "(?:christmas|xmas) eve": (12, 24),
    "(?:christmas|xmas)(?: day)?": (12, 25),
    "boxing day": (12, 26),
    "new years? eve|nye|hogmanay": (12, 31),
}
_FROM_EASTER = {"good friday": -2, "easter saturday": -1, "easter(?: sunday| day)?": 0}
_FROM_EASTER |= {"easter monday": 1, "(?:maundy|holy) thursday": -3, "holy saturday": -1}
_FROM_EASTER |= {"palm sunday": -7, "ash wednesday": -46, "shrove tuesday|pancake day": -47}
_MOVING = {
    "(?:mlk|martin luther king(?: jr)?) day": relativedelta(month=1, day=15, weekday=MO),
    "presidents day": relativedelta(month=2, day=15, weekday=MO),
    "memorial day": relativedelta(month=5, day=25, weekday=MO),
    "labor day": relativedelta(month=9, day=1, weekday=MO),
    "columbus day": relativedelta(month=10, day=8, weekday=MO),
    "thanksgiving(?: day)?": relativedelta(month=11, day=22, weekday=TH),
    "black friday": relativedelta(month=11, day=23, weekday=FR),
    "cyber monday": relativedelta(month=11, day=26, weekday=MO),
}
"""As in the United States: the first such weekday from that day on."""
HOLIDAY = "|".join([*_FIXED, *_FROM_EASTER, *_MOVING])
_STEPS = {"this": 0, "current": 0, "next": 1, "coming": 1, "last": -1, "previous": -1}
_STEP = "|".join(_STEPS)


class NoSuchDay(ValueError):
    """The words have a date's form, but the calendar lacks it, as it does 31 February."""


def month_of(word: str) -> int:
    """Number a match of `MONTH` from 1."""
    return [name[:3] for name in MONTHS].index(word[:3]) + 1


def weekday_of(word: str) -> int:
    """Number a match of `WEEKDAY` from 0, for Monday."""
    return [name[:3] for name in WEEKDAYS].index(word[:3])


def weekday_beside(day: date, name: str, nth: int) -> date:
    """Return the `nth` such weekday after `day`, or before it if `nth` is negative."""
    return day + relativedelta(days=1 if nth > 0 else -1, weekday=weekday(weekday_of(name), nth))


def shift(start: datetime, length: durations.Duration) -> datetime:
    """Add a length of time, in calendar months where it has them."""
    months, days = int(length.months), int(length.months % 1 * 30)
    return start + relativedelta(months=months, days=days, seconds=int(length.seconds))


def tidy(text: str) -> str:
    """Take the punctuation, small words and time of day out of a date with numbers in digits."""
    text = re.sub(r"(?<=\d)t\d\d:[\d:.+z-]+$", "", text)
    text = re.sub(r"(?:\b(?:at|by|around) |@ ?)?\b\d\d?(?:[:.]\d\d){0,2} ?[ap]\.?m\b", " ", text)
    text = re.sub(
        r"(?:\bat )?\b(?:\d\d?(?:(?::\d\d){1,2}| ?oclock)|noon|midday|midnight)", " ", text
    )
    text = re.sub(r"\bat (?:(?:half|quarter|\d\d?) (?:past |to )?)?\d\d?(?:\.\d\d)?$", " ", text)
    part = "(?:morning|afternoon|evening|lunch(?:time)?|night)"
    text = re.sub(rf"\b(?:in the|at) {part}\b", " ", text)
    text = re.sub(rf"\b({WEEKDAY}|{TOMORROW}|yesterday|\d+(?:st|nd|rd|th)) {part}\b", r"\1", text)
    text = re.sub(r"(?<=\d) (?=(?:st|nd|rd|th)\b)|'(?=s\b)", "", text)
    text = re.sub(rf"(\d(?:st|nd|rd|th)?)[/.-]?(?={MONTH})", r"\1 ", text)
    text = re.sub(rf"\b({MONTH})[/-](\d\d?)[/-](?=\d{{4}})", r"\1 \2 ", text)
    text = re.sub(rf"\b({MONTH}|on)[/.-]?(?=\d)", r"\1 ", text)
    text = re.sub(r"(?<=\d) ?[/\\] ?(?=\d)", "/", text)
    text = re.sub(
        rf"^(?:maybe|perhaps|probably|say|(?:early|late)(?= (?:on )?{WEEKDAY})) ", "", text
    )
    text = re.sub(
        r"(?<!next )(?<!this )(?<!last )\bweeks? on\b",
        lambda match: match[0].replace("on", "from"),
        text,
    )
    small = r"\b(?:the|of|on|for|please|pls|dated?)\b|^(?:by|from|until|till?|starting)\b"
    return " ".join(re.sub(rf"{small}|[,'()]|(?<!\d)\.|\.(?!\d)", " ", text).split())


class Calendar:
    """Resolves tidy words. A date with a part left out is the next, or with `past` the last."""

    def __init__(self, now: datetime, *, day_first: bool | None, past: bool) -> None:
        self._now, self._today = now, now.date()
        self._day_first, self._past = day_first, past

    def resolve(self, text: str) -> date | None:
        """Return the day that `text` names, if it names one. Raise `NoSuchDay` for 31 February."""
        for read in (self._nearby, self._counted, self._weekday, self._in_month, self._holiday):
            if day := read(text):
                return day
        return self._written(text)

    def _nearby(self, text: str) -> date | None:
        days = next((n for words, n in _NEARBY.items() if re.fullmatch(words, text)), None)
        return None if days is None else self._today + timedelta(days)

    def _counted(self, text: str) -> date | None:
        if length := durations.from_now(re.sub(r"^after (?=\d)", "in ", text)):
            return shift(self._now, length).date()
        if match := re.fullmatch(rf"(\d) ({'|'.join(WEEKDAYS)})s from (?:now|today)", text):
            return weekday_beside(self._today, match[2], int(match[1]) or 1)
        text = re.sub(rf"^({WEEKDAY}|{TOMORROW}|today) (week|fortnight)$", r"\2 from \1", text)
        text = re.sub(rf"\b(weeks?|fortnight) (?=(?:{TOMORROW}|today)$)", r"\1 from ", text)
        if not (match := re.fullmatch(r"(?:in )?(.+?) (from|after|before) (.+)", text)):
            return None
        length, sign = durations.read(match[1]), -1 if match[2] == "before" else 1
        named = re.fullmatch(rf"(?:([1-5])(?:st|nd|rd|th) )?({WEEKDAY})", match[1])
        if named and match[2] != "from" and (start := self.resolve(match[3])):
            return weekday_beside(start, named[2], sign * int(named[1] or 1))
        if not length or not (start := self.resolve(match[3])):
            return None
        length = durations.Duration(sign * length.seconds, sign * length.months)
        return shift(datetime.combine(start, self._now.time()), length).date()

    def _weekday(self, text: str) -> date | None:
        if not (match := re.fullmatch(rf"(.*?) ?\b({WEEKDAY}) ?(.*)", text)):
            return None
        wanted, today = weekday_of(match[2]), self._today
        ahead = (wanted - today.weekday()) % 7
        in_this_week = today + timedelta(wanted - today.weekday())
        match f"{match[1]} {match[3]}".strip():
            case "" if not self._past:
                return today + timedelta(ahead or 7)
            case "" | "last" | "past" | "this past" | "previous" | "gone" | "just gone":
                return today + timedelta(ahead - 7)
            case "this":
                return today + timedelta(ahead - 7 if self._past and ahead else ahead)
            case "coming" | "this coming" | "upcoming" | "this upcoming" | "next coming":
                return today + timedelta(ahead or 7)
            case "this week":
                return in_this_week
            case "next" | "next week" | "in next week":
                return in_this_week + timedelta(7)
            case "after next" | "week after next":
                return in_this_week + timedelta(14)
            case "last week":
                return in_this_week - timedelta(7)
            case words if length := durations.from_now(words):
                then = shift(self._now, length).date()
                return then + timedelta(wanted - then.weekday())
            case words:
                return self._nearby(words)

    def _in_month(self, text: str) -> date | None:
        """Read "the last Friday of March", "the end of the month" or "the 3rd of next month"."""
        text = re.sub(rf"^((?:{_STEP}) month) (.+)", r"\2 \1", text)
        place = rf"(?:at )?(end|last|start|beginning|\d\d?)(?:st|nd|rd|th)?(?: (day|{WEEKDAY}))?"
        period = rf"(?:in )?(?:({_STEP}) )?(month|year|{MONTH})(?: (\d{{4}}))?"
        if not (match := re.fullmatch(f"{place} {period}", text)):
            return None
        which, day, step, name, year = match.groups()
        if which.isdigit() and not day and name != "month":
            return None
        if which == "last" and not day:
            return None
        is_last = which in ("end", "last")
        number = int(which) if which.isdigit() else 1

        def within(first: date) -> date | None:
            if day and day != "day":
                nth = weekday(weekday_of(day), -1 if is_last else number or 1)
                found = first + relativedelta(day=31 if is_last else 1, weekday=nth)
                return found if found.month == first.month else None
            return (
                first + relativedelta(day=31) if is_last else _day(first.year, first.month, number)
            )

        first, by = self._today.replace(day=1), _STEPS.get(step, 0)
        if name == "year":
            return self._pick([within(date(first.year + by, 12 if is_last else 1, 1))])
        if name == "month":
            months = (-1, 0, 1, 2) if which.isdigit() and not step else (by,)
            return self._pick(within(first + relativedelta(months=n)) for n in months)
        firsts = (_day(y, month_of(name), 1) for y in self._years(year))
        return self._pick((within(first) for first in firsts if first), past=by < 0)

    def _holiday(self, text: str) -> date | None:
        name, year, past = self._split_year(text)
        for words, (month, day) in _FIXED.items():
            if re.fullmatch(words, name):
                return self._pick((_day(y, month, day) for y in self._years(year)), past=past)
        for words, days in _FROM_EASTER.items():
            if re.fullmatch(words, name):
                return self._pick(
                    (easter(y) + timedelta(days) for y in self._years(year)), past=past
                )
        for words, rule in _MOVING.items():
            if re.fullmatch(words, name):
                return self._pick((date(y, 1, 1) + rule for y in self._years(year)), past=past)
        return None

    def _written(self, text: str) -> date | None:
        if re.fullmatch(rf"[1-5](?:st|nd|rd|th) {WEEKDAY}", text):
            return None  # The second Tuesday, of a month that is not named.
        named = re.search(rf"\b{WEEKDAY}", text)
        if named:
            text = re.sub(rf"(?:\b(?:this|next|coming) )*\b{WEEKDAY}", " ", text, count=1)
        text = " ".join(re.sub(rf"^{TOMORROW} |^today ", "", text).split())
        text = re.sub(r"^((?:19|20)\d\d)([01]\d)([0-3]\d)$", r"\1-\2-\3", text)
        if match := re.fullmatch(r"(\d{4})([/. -])(\d\d?)\2(\d\d?)", text):
            return self._pick([_day(int(match[1]), int(match[3]), int(match[4]))])
        text = re.sub(r"^(\d\d)(\d\d)((?:19|20)\d\d)$", r"\1/\2/\3", text)
        numeric = r"(\d\d?)(?:[/.-](\d\d?)|([/. -])(\d\d?)\3(\d\d|\d{4}))"
        if match := re.fullmatch(numeric, text):
            return self._numeric(int(match[1]), int(match[2] or match[4]), match[5])
        day = r"(\d\d?)(?:st|nd|rd|th)?"
        if match := re.fullmatch(rf"(?:{day} ({MONTH})|({MONTH}) {day}) (\d\d)", text):
            text = f"{text[:-2]}{_full_year(match[5])}"
        text, year, past = self._split_year(text)
        if match := re.fullmatch(rf"{day} (?:day )?(?:in )?({MONTH})|({MONTH}) {day}", text):
            month, number = month_of(match[2] or match[3]), int(match[1] or match[4])
            return self._pick((_day(y, month, number) for y in self._years(year)), past=past)
        if not year and (
            match := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)" + "?" * bool(named), text)
        ):
            firsts = (self._today + relativedelta(months=n, day=1) for n in range(-2, 3))
            days = [_day(first.year, first.month, int(match[1])) for first in firsts]
            fitting = [d for d in days if d and named and d.weekday() == weekday_of(named[0])]
            fitting = [d for d in fitting if d == self._today or (d < self._today) == self._past]
            return self._pick(fitting or days)
        return None

    def _numeric(self, first: int, second: int, year: str | None) -> date | None:
        is_plain = first > 12 or second > 12 or first == second or not first * second
        if not is_plain and self._day_first is None:
            return None
        is_day_first = first > 12 if is_plain else self._day_first
        day, month = (first, second) if is_day_first else (second, first)
        return self._pick(_day(y, month, day) for y in self._years(year and _full_year(year)))

    def _split_year(self, text: str) -> tuple[str, str | None, bool]:
        """Return the words without their year, the year, and whether they begin with "last"."""
        text = re.sub(r"\b(19|20) (\d\d)$", r"\1\2", re.sub(r"^([12]\d{3}) (.+)", r"\2 \1", text))
        if match := re.fullmatch(rf"(.+?) (?:in )?(?:([12]\d{{3}})|({_STEP}) year)", text):
            return match[1], match[2] or str(self._today.year + _STEPS[match[3]]), False
        return re.sub(rf"^(?:{_STEP}) ", "", text), None, text.startswith("last ")

    def _years(self, year: str | None) -> Iterable[int]:
        return [int(year)] if year else range(self._today.year - 4, self._today.year + 5)

    def _pick(self, days: Iterable[date | None], *, past: bool = False) -> date:
        """Choose the next of these days, or the last, or else the nearest."""
        if not (real := [day for day in days if day]):
            raise NoSuchDay
        today, past = self._today, past or self._past
        return min(real, key=lambda day: (day > today if past else day < today, abs(day - today)))


def _full_year(typed: str) -> str:
    return typed if len(typed) == 4 else ("20" if typed < "40" else "19") + typed


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
