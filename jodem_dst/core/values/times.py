"""Times of day, as people type or say them, in the form `HH:MM`."""

import re

from jodem_dst.core.values import numbers
from jodem_dst.core.values.base import NO_CONTEXT, Context, ValueKind

_NUMBER = rf"(?:[0-9]{{1,2}}(?![0-9])|{numbers.SPOKEN})"
_TIME = re.compile(
    rf"""(?<![a-z0-9])(?<![0-9]:)(?:
        (?:(?:12[ ]|twelve[ ]|12:00[ ])?(?P<named>noon|midday|midnight)\b)
      | (?:(?P<offset>half|quarter|five|ten|twenty(?:[ -]five)?)[ ](?P<way>past|to)[ ]
            (?P<base>{_NUMBER}|noon|midnight)(?!:[0-9])
          | (?P<hour>[0-9]{{1,2}})(?:[ ]?:[ ]?|[.;h ])?(?P<minute>[0-5][0-9])(?![0-9])
          | (?P<oh>oh[ ])?(?P<said_hour>{numbers.SPOKEN})[ -]
            (?:hundred|(?:oh?[ ])?(?P<said_minute>{numbers.SPOKEN}))
          | (?P<whole>{_NUMBER})(?![:.][0-9])
        )
        (?:[ ]?o['’ ]?[ ]?clock)?
        (?:[ ]?(?P<half>[ap])\.?[ ]?m\b
          | [ ](?:in[ ]the|this|at)[ ](?P<part>morning|afternoon|evening|night)\b
          | [ ](?P<tonight>tonight)\b)?
    )""",
    re.VERBOSE,
)
_NAMED = {"noon": 12, "midday": 12, "midnight": 0}
_FRACTIONS = {"half": 30, "quarter": 15}


class Times(ValueKind):
    """Reads the first time in a span."""

    takes = "a time such as 17:30"

    def __init__(self, earliest_hour: int = 0) -> None:
        self._earliest_hour = earliest_hour

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        match = _TIME.search(numbers.fix_typos(" ".join(text.split())))
        return self._value(match) if match else None

    def find(self, text: str, value: str) -> list[tuple[int, int]]:
        other = f"{int(value[:2]) - 12:02}{value[2:]}" if value[:2].isdigit() else value
        return [
            m.span()
            for m in _TIME.finditer(numbers.lower(text))
            if self._value(m) in (value, other)
        ]

    def _value(self, match: re.Match[str]) -> str | None:
        typed = next(filter(None, match.group("named", "base", "hour", "said_hour", "whole")))
        hour = _NAMED[typed] if typed in _NAMED else numbers.read(typed)
        minute = numbers.read(match["minute"] or match["said_minute"] or "0")
        if hour > 24 or minute > 59:
            return None
        if match["half"] == "a" or match["part"] == "morning":
            hour = 0 if hour == 12 else hour
        elif hour == 12 and match["part"] == "night":
            hour = 0
        elif typed not in _NAMED and 0 < hour < 12:
            is_24_hour = typed.startswith("0") or match["oh"]
            is_too_early = hour < self._earliest_hour and not is_24_hour
            hour += 12 if any(match.group("half", "part", "tonight")) or is_too_early else 0
        if offset := match["offset"]:
            shift = _FRACTIONS.get(offset) or numbers.read(offset)
            total = hour * 60 + (shift if match["way"] == "past" else -shift)
            hour, minute = divmod(total % (24 * 60), 60)
        return f"{hour:02}:{minute:02}"
