"""The `date` kind: `YYYY-MM-DD`, or the words as typed where they name no one known day."""

import re
from datetime import date, datetime, timedelta
from random import Random

from dateutil.relativedelta import relativedelta

from jodem_dst.core.values import calendars, durations, numbers
from jodem_dst.core.values.base import LONGEST_SPAN, NO_CONTEXT, Context, Range, Sample, ValueKind
from jodem_dst.core.values.calendars import MONTH, MONTHS, WEEKDAY, WEEKDAYS, Calendar
from jodem_dst.core.values.slips import fix_typos
from jodem_dst.core.values.words import EDGE_PUNCTUATION, without_overlaps

VOCABULARY = [*MONTHS, *WEEKDAYS, *"today tonight tomorrow yesterday next week weekend".split()]
_SOME_DAYS = datetime(2003, 1, 8), datetime(2052, 7, 22)
"""Words that give the same date on both of these do not depend on `now`."""

_NAMED = (
    rf"{MONTH}|{WEEKDAY}|(?:{'|'.join(WEEKDAYS)})s|{calendars.TOMORROW}|{calendars.TODAY}|yesterday"
    rf"|{calendars.HOLIDAY}|spring|summer|autumn|fall|winter|week ?ends?|weekdays?|midweek|pay ?day"
    r"|(?:ash|palm|holy|cyber|black|maundy|shrove) [a-z]+day|[a-z]+s (?:day|birthday)"
    r"|birthday|anniversary|holidays?|thanksgiving|diwali|eid|ramadan|hanukkah|passover|half term"
    r"|(?:labou?r|memorial|independence|australia) day"
    r"|asap|as soon as possible|immediately|straight away|right away|q[1-4]|(?:19|20)\d\d"
    r"|\d\d?(?:st|nd|rd|th)|\d\d?/\d\d?(?:/\d+)?|\d\d?/\d{4}|\d\d?[.-]\d\d?(?:[.-]\d+)?|\d{4}-\d\d"
    r"|\d{4}(?:19|20)\d\d"
)
_PERIOD = r"(?:day|night|week|fortnight|month|quarter|term|year|morning|afternoon|evening)s?"
_PLACING = (
    "this|next|last|coming|following|previous|same|that|every|end|start|beginning|middle|mid|early"
    "|late|later|earlier|before|after|ago|in|within|from|now|1st|2nd|3rd"
)
_LINKS = (
    "a|an|my|our|at|to|and|or|till?|until|through|thru|between|around|about|sometime|some|time|any"
    r"|few|couple|half|bank|school|public|long|during|since|by|either|working|business|\d\d?|-"
)
_VAGUE = re.compile(rf"(?:(?:{_NAMED}|{_PERIOD}|{_PLACING}|{_LINKS})(?: |-|$))+")
_FEAST = re.compile(r"(?:[A-Z][\w.'’]+ ){1,4}(?:Day|Eve|Night|Week|Monday|Friday|Sunday)")
_PAST = re.compile(
    r"\b(?:(?:happened|occurred|charged|stolen|born|bought|paid|ordered|placed|lost)(?: \w+){0,2}"
    r" on|since|back in)(?: the)? $"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_MENTION = re.compile(
    rf"\b(?:(?:{_DAY}(?: of)? {MONTH}|{MONTH}\.? (?:the )?{_DAY}\b(?![:.]\d| ?[ap]m))"
    rf"(?:,? (?:19|20)\d\d\b)?|{calendars.NUMERIC}"
    rf"|day (?:after {calendars.TOMORROW}|before yesterday)|(?:next|last) {WEEKDAY})"
)


class Dates(ValueKind):
    """Reads a date. One that is vague, or needs a `now` that is not given, stays as typed."""

    takes = "a date such as 2026-03-03, 3 March or tomorrow"

    def __init__(self, *, day_first: bool | None = None, past: bool = False) -> None:
        self._day_first, self._past = day_first, past

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        if len(text) > LONGEST_SPAN:
            return None
        if context.now:
            text, context = numbers.widen(text, context, _MENTION)
        typed = " ".join(text.split()).strip(EDGE_PUNCTUATION)
        if context.old and context.old.lower() == typed.lower() and not context.now:
            return context.old  # "Friday" after "friday" is no change.
        try:
            return self._read(typed, typed, context) or self._read(
                fix_typos(typed, VOCABULARY), typed, context
            )
        except (ValueError, OverflowError):  # No such day, or one beyond the year 9999.
            return None

    def find(self, text: str, value: str) -> list[Range]:
        mentions = _MENTION.finditer(numbers.lower(text))
        written = [match.span() for match in mentions if self.normalise(match[0]) == value]
        return without_overlaps([*written, *super().find(text, value)])

    def sample(self, like: str, rng: Random) -> Sample | None:
        year = re.search(r"\b(?:19|20)\d\d\b", like)
        day = date(int(year[0]) if year else 2026, 1, 1) + timedelta(rng.randrange(-1500, 1500))
        month = rng.choice((MONTHS[day.month - 1], MONTHS[day.month - 1][:3])).title()
        name, nth = WEEKDAYS[day.weekday()].title(), numbers.ordinal(day.day)
        forms = [f"{day.day} {month}", f"{nth} {month}", f"{month} {day.day}", f"{month} {nth}"]
        if year:
            forms = [f"{form}{rng.choice(('', ','))} {day.year}" for form in forms]
            forms += [day.isoformat(), f"{day:%d/%m/%Y}", f"{day.month}/{day.day}/{day:%y}"]
        elif re.search(r"\d", numbers.in_digits(like)):
            forms += [f"{nth} of {month}", f"{name} {day.day} {month}", f"{day.month}/{day.day}"]
            forms += [nth] if re.fullmatch(_DAY, like) else [f"{name} the {nth}"]
        else:
            forms = [name, name, name[:3], f"this {name}", f"{name} {day.day} {month}", forms[0]]
            is_past = re.search("last|yesterday|ago", like.lower())
            forms += [f"last {name}", "yesterday"] if is_past else [f"next {name}", "tomorrow"]
        typed = rng.choice(forms)
        typed = typed.lower() if rng.random() < 0.4 else typed
        value = self.normalise(typed)
        return (typed, value) if value else None

    @classmethod
    def recognises(cls, label: str) -> bool:
        return not re.fullmatch(r"[\d.]{,6}|\d+", label) and cls().normalise(label) is not None

    def _read(self, text: str, typed: str, context: Context) -> str | None:
        digits = numbers.in_digits(text)
        words = calendars.tidy(digits)
        if re.fullmatch(r"(?:on )?the \d\d?", digits):
            words += "th"
        if context.old and (length := durations.move(words, context)):
            moved = self._move(context.old, length) or (typed if _is_vague(words) else None)
            return None if context.is_repeat else moved
        if beside := _beside_old(words, context):
            return beside.isoformat()
        past = self._past or bool(_PAST.search(context.before.lower()))
        days = {
            Calendar(now, day_first=self._day_first, past=past).resolve(words)
            for now in ([context.now] if context.now else _SOME_DAYS)
        }
        if day := days.pop():
            return typed if days else day.isoformat()
        return typed if _is_vague(words) or _FEAST.fullmatch(typed) else None

    def _move(self, old: str, length: durations.Duration) -> str | None:
        """Move a date. One that is held as typed moves if any year would give the same words."""
        if length.seconds % durations.DAY:
            raise calendars.NoSuchDay
        words, days = calendars.tidy(numbers.in_digits(old)), int(length.seconds) // durations.DAY
        if re.fullmatch(WEEKDAY, words):
            is_near = not length.months and abs(days) < 7
            return WEEKDAYS[(calendars.weekday_of(words) + days) % 7].title() if is_near else None
        moved = set()
        for now in (datetime(2023, 1, 1), datetime(2024, 1, 1)):
            if not (start := Calendar(now, day_first=self._day_first, past=False).resolve(words)):
                return None
            end = calendars.shift(datetime(start.year, start.month, start.day), length).date()
            if start.isoformat() == old:
                return end.isoformat()
            if re.search(rf"\b{MONTH}", words):
                moved.add(f"{end.day} {MONTHS[end.month - 1].title()}")
            elif abs((start - now.date()).days) < 2:
                moved.add({0: "today", 1: "tomorrow"}.get((end - now.date()).days, ""))
        return moved.pop() if len(moved) == 1 else None


def _beside_old(words: str, context: Context) -> date | None:
    """Read "the Friday after", and "the 20th" in the old date's month."""
    if context.is_repeat or not re.fullmatch(r"\d{4}-\d\d-\d\d", context.old or ""):
        return None
    old = date.fromisoformat(context.old or "")
    if match := re.fullmatch(
        rf"(following|previous) ({WEEKDAY})|({WEEKDAY}) (after|before)", words
    ):
        is_later = (match[1] or match[4]) in ("following", "after")
        return calendars.weekday_beside(old, match[2] or match[3], 1 if is_later else -1)
    if words == "same day next week":
        return old + timedelta(7)
    if context.now and (match := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)", words)):
        number, today = int(match[1]), context.now.date()
        # After the 30th, "the 2nd" is in the next month.
        day = old + relativedelta(months=int(old.day - number > 20), day=number)
        return day if day.day == number and (day < today) == (old < today) else None
    return None


def _is_vague(words: str) -> bool:
    """Say whether tidy words tell when, as "mid June" does, and not how long, as "3 days" does."""
    if words.count(" ") > 9 or not all(map(_VAGUE.fullmatch, _phrases(words))):
        return False
    is_placed = re.search(rf"\b(?:{_PLACING})\b", words) and re.search(rf"\b{_PERIOD}\b", words)
    return bool(is_placed or re.search(rf"(?<![\w/.])(?:{_NAMED})(?![\w/.])", words))


def _phrases(words: str) -> list[str]:
    """Split into words, but keep a name such as "boxing day" whole."""
    return re.findall(rf"(?:{_NAMED})(?!\S)|\S+", words)
