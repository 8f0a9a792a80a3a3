"""A source's spans as values, by the rules of the written dialogues."""

import re
from dataclasses import dataclass

from corpus.utterances.sources import Span, Utterance
from corpus.utterances.tasks import Task, TaskSlot

_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
).split()
_NUMBER = rf"\d\d?|{'|'.join(reversed(_WORDS))}"
_COUNT = re.compile(
    rf"(?:(?:a )?(?:party|group|table) (?:of|for) )?({_NUMBER})"
    r"(?: (?:people|persons?|guests?|adults?|of us|diners|seats))?",
    re.IGNORECASE,
)
_PAIR = re.compile(r"(me|myself) and my \w*[^\Ws]|my \w*[^\Ws] and (i|me|myself)", re.IGNORECASE)
_CLOCK = re.compile(
    rf"\b(?:(?P<noon>noon|midday)|(?P<hour>{_NUMBER})(?:[:.](?P<minute>[0-5]\d))?(?: o'?clock)?"
    r"(?: ?(?P<half>[ap])\.?m| in the (?P<part>morning|afternoon|evening))?)\b",
    re.IGNORECASE,
)
_DAY = re.compile(
    r"\b(today|tonight|tomorrow|(mon|tues|wednes|thurs|fri|satur|sun)day|\d+/\d+|\d+(st|nd|rd|th)"
    r"|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may \d+|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?|days?|weeks?|months?)\b",
    re.IGNORECASE,
)
_STRAY = re.compile(
    rf"\b({_NUMBER}|\d+|noon|alone|myself|couple|wife|husband|friends?|partner|cancel\w*)\b",
    re.IGNORECASE,
)
_SNIPS_DETAILS = frozenset(
    "music_item playlist_owner restaurant_type spatial_relation sort facility best_rating "
    "condition_description condition_temperature current_location rating_unit object_select "
    "object_type object_part_of_series_type object_location_type movie_type".split()
)
"""Labels for details that no slot holds, and that no slot could be mistaken for."""


class Unsound(ValueError):
    """The turn's labels cannot be trusted, or cannot be put by our rules."""


@dataclass(frozen=True)
class Value:
    value: str | list[str]
    words: str = ""


def values_of(utterance: Utterance, task: Task) -> dict[str, Value]:
    """Return each label's value, or raise `Unsound`."""
    text, values = utterance.text, dict[str, Value]()
    rest = text
    for span in utterance.spans:
        typed = text[span.start : span.end].strip(" .,?!\n")
        rest = rest[: span.start] + " " * (span.end - span.start) + rest[span.end :]
        label = span.label
        if label == "timeRange":
            label = "date" if _DAY.search(typed) else "time"
        if label not in task.slots and (label in _SNIPS_DETAILS or label in task.ignored):
            continue
        if label not in task.slots or not typed:
            raise Unsound
        slot = task.slots[label]
        if slot.kind == "list":
            if re.search(r"\d", typed) or len(typed.split()) > 3:
                raise Unsound
            held = values[label].value if label in values else []
            values[label] = Value(list(dict.fromkeys([*held, typed])))
        elif label in values:
            raise Unsound
        else:
            values[label] = _time(utterance, span) if slot.kind == "time" else _value(slot, typed)
    if utterance.task.startswith("table") and (_STRAY.search(rest) or _DAY.search(rest)):
        raise Unsound
    if not values and any(span.label in task.ignored for span in utterance.spans):
        raise Unsound
    return values


def _value(slot: TaskSlot, typed: str) -> Value:
    if slot.kind == "closed":
        for value, forms in slot.values.items():
            if typed.lower() in forms:
                return Value(value, typed)
        raise Unsound
    if slot.kind == "count":
        if _PAIR.fullmatch(typed) and "children" not in typed:
            return Value("2", typed)
        if match := _COUNT.fullmatch(typed):
            return Value(str(_number(match[1])), "" if match[1].isdigit() else match[1])
        raise Unsound
    if slot.kind == "date" and not (_DAY.search(typed) and not re.search(r"hour|minute", typed)):
        raise Unsound
    if slot.kind == "name" and "your" in slot.ask and re.search(r"\d", typed):
        raise Unsound
    return Value(typed)


def _time(utterance: Utterance, span: Span) -> Value:
    """Read the clock time in a span, which often stops short of its "pm"."""
    text, typed = utterance.text, utterance.text[span.start : span.end].lower()
    found = [m for m in _CLOCK.finditer(text) if m.start() < span.end and m.end() > span.start]
    if len(found) != 1 or re.search(r"hour|min|sec|year|half|quarter|past|now|\d:\d+:", typed):
        raise Unsound
    (match,) = found
    if match["noon"]:
        return Value("12:00", match[0])
    hour, half = _number(match["hour"]), (match["half"] or match["part"] or "").lower()
    if not half and not match["hour"].startswith("0") and hour <= 12:
        is_meal = utterance.task.startswith("table") and hour != 11
        if not is_meal or re.search("morning|breakfast|brunch", text, re.IGNORECASE):
            raise Unsound
        half = "p"
    if hour > (12 if half else 23):
        raise Unsound
    if half:
        hour = hour % 12 + (0 if half in ("a", "morning") else 12)
    value = f"{hour:02}:{match['minute'] or '00'}"
    return Value(value, "" if match[0] == value else match[0])


def _number(text: str) -> int:
    return int(text) if text.isdigit() else _WORDS.index(text.lower())
