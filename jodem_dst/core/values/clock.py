"""Words that name a time of day, and the words around them that settle am or pm."""

import re
from typing import NamedTuple

from jodem_dst.core.values import calendars, durations, numbers
from jodem_dst.core.values.base import Context
from jodem_dst.core.values.calendars import MONTH, WEEKDAY
from jodem_dst.core.values.numbers import SPOKEN

HALF_DAY, WHOLE_DAY = 12 * 60, 24 * 60
WAKING_HOUR = 7
"""The earliest that a bare hour is taken to be, unless something says otherwise."""
_CLOSE = 3 * 60
"""A reading within this many minutes of another time is taken to go with it."""


class Clock(NamedTuple):
    """Minutes from midnight. If `is_open`, the words fit twelve hours later as well."""

    minutes: int
    is_open: bool = False

    def first_from(self, start: int) -> int:
        """Return the first reading that is not before `start`, going round midnight."""
        if not self.is_open:
            return self.minutes
        return (start + (self.minutes - start) % HALF_DAY) % WHOLE_DAY

    def nearest(self, other: int) -> tuple[int, int]:
        """Return the reading that is nearest to `other`, and how many minutes lie between them."""
        minutes = self.first_from(other - HALF_DAY // 2)
        return minutes, min((minutes - other) % WHOLE_DAY, (other - minutes) % WHOLE_DAY)


_NUMBER = rf"(?:\d{{1,2}}(?!\d)|{SPOKEN})"
_ROUND = r"(?:five|ten|twenty(?:[ -]five)?|5|10|20|25)"
MENTION = re.compile(
    rf"""(?<![a-z0-9])(?<![0-9][:.,/])(?:
        (?:(?:quarter|{_NUMBER}[ ]min(?:ute)?s?)[ -](?:past|after|to|till?|before)[ -]
          | (?:half|{_NUMBER})[ -]past[ -]
          | (?<!from[ ]){_ROUND}[ ]to[ ](?!\d+[:.]\d)
          | half[ ]
        )?
        (?:(?:(?:12|twelve|12:00)[ ])?(?:noon|midday|midnight)\b
          | \d{{1,2}}(?:[ ]?:[ ]?|[.;h])?[0-5]\d(?::[0-5]\d)?(?!\d)
          | \d{{1,2}}[ ](?:00|15|30|45)(?![\d:])
          | (?:oh[ ])?{SPOKEN}[ -](?:hundred|oh?[ ]{SPOKEN}|(?=\w+(?:ty|teen)\b|ten\b){SPOKEN})
          | {_NUMBER}
        )(?![:.,/]\d)
        (?:[ ]?o['’ ]?[ ]?clock)?(?:-?ish\b)?
        (?:[ ]?[ap]\.?[ ]?m\b|(?<=\d)[ap]\b
          | [ ](?:in[ ]the|this|at)[ ](?:morning|afternoon|evening|night)\b|[ ]tonight\b)?
    )""",
    re.VERBOSE,
)
"""A time as typed, in lower case."""

_PARTS = {"morning": 0, "afternoon": 12, "arvo": 12, "evening": 13, "eve": 13, "night": 17}
_PARTS |= {"tonight": 17, "tonite": 17, "breakfast": 0, "lunchtime": 8, "lunch": 8, "dinner": 13}
_PARTS |= {"forenoon": 0, "nighttime": 17, "dinnertime": 13, "supper": 13, "daytime": 7}
"""For words in the span, the hour at which their twelve hours begin."""
_PART = re.compile(
    r"\b(?:(?:early|late) (?=in |at |this ))?(?:(?:in|at|of|this|for|last) )?(?:the )?"
    rf"(?:early |late )?(?:after (?=lunch|dinner))?({'|'.join(_PARTS)})\b(?: time\b)?"
)
_HOURS_OF = {
    r"mornings?|sunrise|dawn|first thing|wak(?:e|es|ing)|gets? up": (4, 12),
    r"(?<!and )(?<!& )breakfast": (5, 12),
    r"brunch": (9, 15),
    r"(?<!after )lunch(?:time)?": (11, 16),
    r"afternoons?|arvo|after lunch|after school": (12, 19),
    r"evenings?|eve|dinner|supper|dine|for drinks|after work|sunset|bedtime": (16, 24),
    rf"toni(?:ght|te)|(?:at|last|late|school|tomorrow|{WEEKDAY}) nights?": (17, 28),
    r"middle of the night|small hours|red[ -]?eye": (23, 30),
}
"""For words elsewhere in the turn, the hours that they suggest."""
_CUES = {
    re.compile(rf"(?<!good )(?!^(?:morning|afternoon|evening)[,.!])\b(?:{words})\b"): hours
    for words, hours in _HOURS_OF.items()
}

_DATE = re.compile(
    rf"(?:\b(?:on|this|next) )?\b(?:(?:{calendars.NUMERIC})t?|{WEEKDAY}|(?<=this |next )week\b"
    rf"|(?:(?:the )?day after )?{calendars.TOMORROW}\b"
    rf"|today|yesterday|(?:the )?\d\d?(?:st|nd|rd|th)?(?: of)? {MONTH}(?: 20\d\d)?"
    rf"|{MONTH} \d\d?(?:st|nd|rd|th)?\b(?![:.]\d)(?:,? 20\d\d)?|(?:the )?\d\d?(?:st|nd|rd|th)\b)"
)
_LEADING = re.compile(
    r"^(?:(?:at|by|for|around|about|approx(?:imately)?|roughly|say|maybe|like|just|exactly|so|gone"
    r"|after|before|from|until|till?|to|not|no|later than|earlier than|make it|a|leaving|leave"
    r"|arriving|arrive|arr|dep|sometime|round|nearly|almost|starting"
    r"|precisely|right|close to|near|towards?|circa|shortly|little|bit|the|as of)\b[ .]*|[@~] ?)+"
)
_TRAILING = re.compile(
    r"(?<![a-z])(?:o ?'? ?clock|ish|sharp|exactly|on the dot|or so|or (?:later|earlier)|please|pls"
    r"|approx(?:imately)?|roughly|precisely|prompt(?:ly)?|or thereabouts|slot|showing|sitting"
    r"|(?:at the )?(?:latest|earliest)|onwards?|(?:gmt|utc)(?: ?[+-]\d\d?(?::?\d\d)?)?"
    r"|bst|ces?t|ist|jst|ae[sd]t|[ecmp][sd]?t|(?:local|my|your|uk|london) time"
    r"|(?:eastern|central|mountain|pacific)(?: standard| daylight)?(?: time)?|on$|at$)\b"
)
_FACE = re.compile(
    r"(?P<hour>\d\d?)(?:(?P<mark> ?[:h] ?|[.;' -]|)(?P<minute>[0-5]\d)(?::[0-5]\d(?:\.\d+)?z?)?)?"
    r" ?(?P<hours>h|hrs?|hours)? ?(?:(?P<half>[ap])\.? ?m?\.?)?"
)
_NAMED = {"noon": HALF_DAY, "midday": HALF_DAY, "mid day": HALF_DAY, "midnight": 0, "mid night": 0}
_NAMED |= dict.fromkeys(["high noon", "noontime", "noon time", "noonday"], HALF_DAY)
_FRACTIONS = {"half": 30, "quarter": 15, "qtr": 15, "1/4": 15, "1/2": 30}
_LINK = r"(?:-|–|to|and|or|till?|until|through)"


def read(text: str) -> Clock | None:
    """Read the whole of `text`, whose numbers are in digits."""
    text = re.sub(r"\boh? (?=\d(?:\d\d)?(?!\d))", "0", text)
    text = re.sub(r"(?<![a-z])([ap])(?:\1m|mm)\b|\bm([ap])\b", r"\1\2m", text)
    text = re.sub(r"(?<![\d.:/-])(\d\d?)-(?=\d\d?[:.]\d)", r"\1 - ", text)
    text = re.sub(r"(?<=\d),(?=[0-5]\d ?[ap]\.?m)", ":", re.sub(r"'(?=o ?'?clock)", " ", text))
    text = re.sub(r"\bin the (?=[ap]\.?m\b)|(?<=:\d\d:\d\d)[+-]\d\d:?\d\d$", "", text)
    text = re.sub(r"^([ap])\.?m\.? ?(\d[\d:.]*)$", r"\2 \1m", text)
    parts = _PART.findall(text)
    text = _TRAILING.sub(" ", _DATE.sub(" ", _PART.sub(" ", text)))
    text = " ".join(text.replace(",", " , ").split()).strip(" ,")
    is_range = bool(re.match(r"(?:from|between)\b", text))
    text = _LEADING.sub("", text).removeprefix("between ")
    start = 60 * _PARTS[parts[-1]] if parts else None
    found = (not is_range and _offset(text)) or _face(text) or _range(text, start)
    if found and parts and re.fullmatch(r"0[1-9]\D.*", text) and start:
        found = Clock(found.minutes % HALF_DAY, is_open=True)
    return found if start is None or not found else Clock(found.first_from(start))


def _face(text: str) -> Clock | None:
    if (name := re.sub(r"^12(?:[:.]00)? ?| ?[ap]m$", "", text)) in _NAMED:
        return Clock(_NAMED[name])
    if not (match := _FACE.fullmatch(re.sub(r" noon$", " pm", text))):
        return None
    hour, minute, half = int(match["hour"]), int(match["minute"] or 0), match["half"]
    is_length = match["hours"] and not match["minute"] and (hour < 13 or match["hours"] == "hours")
    is_range = match["mark"] == "-" and 0 < minute <= 12
    if hour > 24 or is_length or is_range or (half == "a" and hour > 12):
        return None
    if half:
        return Clock((hour % 12 + (12 if half == "p" else 0)) * 60 + minute)
    is_military = match["hours"] or "h" in (match["mark"] or "") or re.fullmatch(r"\d{4}", text)
    if is_military or hour > 12 or match["hour"].startswith("0"):
        return Clock(hour * 60 + minute)
    return Clock(hour % 12 * 60 + minute, is_open=True)


def _offset(text: str) -> Clock | None:
    text = re.sub(r"^(\d\d?) and half", r"half past \1", text)
    text = re.sub(r"^half (?=\d)", "half past ", text)
    if not (match := re.fullmatch(r"(.+?) ?(past|after|to|till?|before|of) (\d.*|\w+)", text)):
        return None
    size, sign, base = match[1], 1 if match[2] in ("past", "after") else -1, _face(match[3])
    if not base:
        return None
    if size.isdigit():
        minutes = int(size)
        # "8 to 9" and "10 to 11:30" are ranges, but "10 to 9" is a time.
        is_round = minutes % 5 == 0 or minutes > 12 or match[2] == "before"
        if minutes > 59 or (sign < 0 and (base.minutes % 60 or not is_round)):
            return None
    elif length := durations.read(size):
        minutes = int(length.seconds) // 60
    else:
        minutes = _FRACTIONS.get(size, 0)
    if not 0 < minutes < HALF_DAY:
        return None
    total = (base.minutes + sign * minutes) % (HALF_DAY if base.is_open else WHOLE_DAY)
    return Clock(total, base.is_open)


def _range(text: str, part: int | None) -> Clock | None:
    """Read a range as its start."""
    match = re.fullmatch(r"(.+?) ?(?:-|\b(?:to|and|till?|until)\b) ?(.+)", text)
    if not match or not (start := _face(match[1])) or not (end := _face(match[2])):
        return None
    if end.is_open:
        return start
    return Clock(start.first_from(end.minutes - HALF_DAY))


def beside_the_hour(text: str) -> int | None:
    """Read "ten past" or "quarter to", whose hour is left out, as minutes past."""
    if not (match := re.fullmatch(r"(?:make it |at |a )*(\w+) (past|to)", text)):
        return None
    minutes = int(match[1]) if match[1].isdigit() else _FRACTIONS.get(match[1], 0)
    return (minutes if match[2] == "past" else 60 - minutes) if 0 < minutes <= 30 else None


def settle(clock: Clock, context: Context, earliest: int) -> int:
    """Choose am or pm: by a range, a part of the day, the old value, other times, or the hour."""
    if not clock.is_open:
        return clock.minutes
    before, after = numbers.lower(context.before), numbers.lower(context.after)
    if (link := re.match(rf" ?{_LINK} ?", after)) and (found := MENTION.match(after, link.end())):
        end = read(numbers.in_digits(found[0]))
        if end and not end.is_open:
            is_choice = "or" in link[0]
            return clock.first_from(end.minutes - (HALF_DAY // 2 if is_choice else HALF_DAY))
    if link := re.search(rf" ?(?<![a-z]){_LINK} ?$", before):
        left = max(0, link.start() - 40)
        for found in MENTION.finditer(before, left, link.start()):
            if found.end() == link.start() and (start := read(numbers.in_digits(found[0]))):
                is_span = not re.search(r"\b(?:chang|mov|switch|push)\w*|\bor $", before[left:])
                begins = settle(start, Context(context.before[: found.start()][-80:]), earliest)
                return clock.first_from(begins + 1 if is_span else begins - HALF_DAY // 2)
    if (cued := _by_cue(clock, before, after)) is not None:
        return cued
    if (old := minutes_of(context.old or "")) is not None:
        nearer, distance = clock.nearest(old)
        if distance <= _CLOSE or (distance < HALF_DAY // 2 and nearer >= 60 * WAKING_HOUR):
            return nearer
    said = [
        read(numbers.in_digits(m[0])) for side in (before, after) for m in MENTION.finditer(side)
    ]
    stated = [other.minutes for other in said if other and not other.is_open]
    for others in (stated, [m for m in map(minutes_of, context.related) if m is not None]):
        nearer, distance = min(
            map(clock.nearest, others), key=lambda p: p[1], default=(0, WHOLE_DAY)
        )
        if distance <= (_CLOSE if nearer >= 60 * WAKING_HOUR else _CLOSE // 2):
            return nearer
    return clock.first_from(earliest)


def minutes_of(value: str) -> int | None:
    """Read a time in the state's spelling."""
    match = re.fullmatch(r"([01]\d|2[0-4]):([0-5]\d)", value)
    return int(match[1]) * 60 + int(match[2]) if match else None


def earliest_for(about: str) -> int:
    """Return the first hour that a bare time may be, in a slot that `about` describes."""
    # No later than 10, since "10:30" in the state's own spelling must stay as it is.
    about = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", about).lower()
    starts = {min(first, 10) for cue, (first, _) in _CUES.items() if cue.search(about)}
    if len(starts) == 1:
        return starts.pop()
    return (
        10
        if re.search(r"\b(?:restaurant|table|concert|gig|cinema|film)s?\b", about)
        else WAKING_HOUR
    )


def _by_cue(clock: Clock, before: str, after: str) -> int | None:
    """Return the reading that fits the nearest meal or part of the day, if one does."""
    # "In the morning" belongs to another time if it follows one.
    before, after = (MENTION.sub(lambda m: "#" * len(m[0]), side) for side in (before, after))
    fitting = []
    for cue, (first, last) in _CUES.items():
        minutes = clock.first_from(first * 60)
        if (minutes - first * 60) % WHOLE_DAY < (last - first) * 60:
            gaps = [len(before) - match.end() for match in cue.finditer(before)]
            gaps += [match.start() for match in cue.finditer(after)]
            fitting += [(gap, minutes) for gap in gaps]
    return min(fitting)[1] if fitting else None
