"""The `time` kind: a time of day, in the form `HH:MM`."""

import re
from functools import lru_cache
from random import Random

from jodem_dst.core.values import clock, durations, numbers, units
from jodem_dst.core.values.base import LONGEST_SPAN, NO_CONTEXT, Context, Range, Sample, ValueKind
from jodem_dst.core.values.clock import HALF_DAY, WHOLE_DAY, Clock
from jodem_dst.core.values.slips import fix_typos

_VOCABULARY = [*numbers.WORDS, *"past noon clock morning afternoon evening tonight".split()]
_VOCABULARY += "midnight midday minutes later earlier".split()
_BESIDE = r"\b(?:before|after|earlier|later|early)\b"
_LENGTH = r"(?:hours?|hrs?|minutes?|mins?)"
_SPAN = re.compile(
    rf"\b(?:in )?(?:\d\d?|{numbers.SPOKEN}|half an|an) {_LENGTH}\b"
    r"(?! (?:past|to|till?|before|after) )(?: and a half)?(?: from now| ago)?"
    # Whoever points at one end of "10 to 4" means a range, and not ten to four.
    rf"|(?!(?:5|10) to \d)(?x:{clock.MENTION.pattern})"
)


class Times(ValueKind):
    """Reads a time, a move of the old one or, given `now`, a time from now.

    `about` is the slot's name and descriptions: a table at "half seven" is in the evening.
    """

    takes = "a time such as 17:30"

    def __init__(self, earliest_hour: int = 0, about: str = "") -> None:
        self._earliest = 60 * (earliest_hour or clock.earliest_for(about))

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        if len(text) > LONGEST_SPAN:
            return None
        text, context = numbers.widen(text, context, _SPAN)
        if _is_something_else(text, context):
            return None
        minutes = self._read(text, context)
        if minutes is None:
            minutes = self._read(fix_typos(text, _VOCABULARY), context)
        return None if minutes is None else _write(minutes)

    def find(self, text: str, value: str) -> list[Range]:
        if (wanted := clock.minutes_of(value)) is None:
            return []
        return [place for place, found in _mentions(text) if found.first_from(wanted) == wanted]

    def sample(self, like: str, rng: Random) -> Sample | None:
        near = (clock.minutes_of(like) or rng.randrange(9, 20) * 60) // 60
        hour = (near + rng.randint(-3, 3)) % 24
        minute = rng.choice((0, 0, 0, 30, 30, 15, 45, rng.randrange(0, 60, 5), rng.randrange(60)))
        value = _write(hour * 60 + minute)
        typed, face = rng.choice(_faces(hour, minute, rng)), hour % 12 or 12
        half = "am" if hour < 12 else "pm"
        part = ("in the morning", "in the afternoon", "in the evening", "at night")[
            (hour >= 12) + (hour >= 17) + (hour >= 21)
        ]
        forms = [value, f"{typed} {part}", f"{face}:{minute:02} {half.upper()}"]
        if " to " not in typed:
            glue = "" if typed[-1].isdigit() else " "
            forms += [f"{typed}{glue}{half}", f"{typed} {half}", f"{typed} {half[0]}.m"]
        forms += [typed] * 3 * (0 <= hour * 60 + minute - self._earliest < HALF_DAY)
        forms += [{12: "noon", 0: "midnight"}[hour]] * 3 if not minute and face == 12 else []
        return rng.choice(forms), value

    @classmethod
    def recognises(cls, label: str) -> bool:
        return clock.minutes_of(label) is not None

    def _read(self, text: str, context: Context) -> int | None:
        digits, now = numbers.in_digits(text), context.now
        if found := clock.read(digits):
            return clock.settle(found, context, self._earliest)
        is_now = re.fullmatch("(?:right |just )?now|(?:right|straight) away|immediately", digits)
        if length := durations.Duration() if is_now else durations.from_now(digits):
            return (
                _add(now.hour * 60 + now.minute, length) if now and not context.is_repeat else None
            )
        # In an empty slot, "an hour before" counts from the one other time that is known.
        is_anchored = len(set(context.related)) == 1 and re.search(_BESIDE, digits)
        held = clock.minutes_of(context.old or (context.related[0] if is_anchored else ""))
        if context.is_repeat or held is None:
            return None
        if (past := clock.beside_the_hour(digits)) is not None:
            return (held + 30 - (held + 30 - past) % 60) % WHOLE_DAY
        length = durations.move(digits, context)
        return _add(held, length) if length else None


def _write(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _add(minutes: int, length: durations.Duration) -> int | None:
    if length.months or abs(length.seconds) >= durations.DAY:
        return None
    return (minutes + int(length.seconds / 60)) % WHOLE_DAY


def _is_something_else(text: str, context: Context) -> bool:
    """Say whether a bare number is a price, a date or a count, as the words beside it show."""
    if re.search(r"\d,\d{3}", text):
        return True
    if not re.fullmatch(rf"[\d.]+|{numbers.SPOKEN}", text.lower()):
        return False
    return units.is_price_or_date(context) or bool(units.following(context))


@lru_cache(maxsize=2**12)
def _mentions(text: str) -> list[tuple[Range, Clock]]:
    return [
        (match.span(), found)
        for match in clock.MENTION.finditer(numbers.lower(text))
        if (found := clock.read(numbers.in_digits(match[0])))
        and not _is_something_else(match[0], NO_CONTEXT.around(text, *match.span()))
    ]


def _faces(hour: int, minute: int, rng: Random) -> list[str]:
    """Return ways to type a time that leave am or pm open."""
    face, following = hour % 12 or 12, (hour + 1) % 12 or 12
    say = rng.choice((str, numbers.spell))
    if not minute:
        return [say(face), say(face), f"{face}:00", f"{say(face)} o'clock"]
    forms = [f"{face}:{minute:02}", f"{face}:{minute:02}", f"{face}.{minute:02}"]
    if minute >= 10:
        forms.append(f"{numbers.spell(face)} {numbers.spell(minute)}")
    if minute == 30:
        forms += [f"half past {say(face)}", f"half {say(face)}"]
    elif minute % 5 == 0:
        size = "quarter" if minute % 15 == 0 else say(min(minute, 60 - minute))
        forms.append(f"{size} past {say(face)}" if minute < 30 else f"{size} to {say(following)}")
    return forms
