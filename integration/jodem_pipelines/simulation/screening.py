"""Drops people's sentences that say something other than their acts, as the labels let through.

The rules read a sentence and its acts alone. No tracker has a say in what it is tested on.
"""

import re
from collections.abc import Set

from jodem_pipelines.simulation.keywords import BYE, domains_named, slots_asked
from jodem_pipelines.simulation.wording import Meaning, Sentence


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_OPENING = _pattern(
    r"\b(need\w*|look\w*|find\w*|want\w*|like|help|recommend|information|get|book)\b[^.?!]*"
    r"\b(an?|some|for|on|about|find|with|need) "
    r"((certain|particular|specific|good|great|nice|local) )?"
    r"(taxi|cab|train|hotel|restaurant|attraction|police|hospital|lodging|accommodation|"
    r"(place|thing|somewhere|something)s? to (stay|eat|dine|go|visit|do))s?\b"
)
_INDIFFERENCE = _pattern(
    r"(n'?t|not|no)\b[^.?!]{0,15}\b(matter|care|mind|important|particular|specific|concern|issue)|"
    r"\bany ?(time|where)\b(?! after| before)|"
    r"\bany (area|price|part of|food|cuisine|(type|kind)(?! of))\b"
)
_VALUES = _pattern(
    r"guest ?house|\b(church|museum|college|park|theatre|pool|boat|club|galler(y|ie))(e?s)?\b|"
    r"\b(cheap|expensive|moderate)\w+|\b(inexpensive|affordable|budget|upscale|fancy|downtown)\b|"
    r"\b(tonight|tomorrow|noon|multiple)\b|^just one\b"
)
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+ [A-Z][a-z]|\b[A-Z][a-z]+ [A-Z][a-z]+ is\b")
_BOOKING = _pattern(r"\b(book|reserve) (it|that|one|the first|a table|a room)\b")
_ROUTE = _pattern(r"\bbetween (?!(the )?_)|\bplace to place\b|\b(from|to) there\b")
_FACILITY_ASKED = _pattern(r"\b(do|does|is) (it|they|that|this)\b")
_NEGATION = _pattern(r"n't\b|\bnot\b")
_STARS = _pattern(r"\bstars?\b")
_ASKING = {
    "food": r"type|kind|cuisine|serve",
    "type": r"type|kind|sort",
    "area": r"area|part of|where|locat",
    "price range": r"price",
    "parking": r"(\b(if|whether) .*parking|parking.*\?)",
    "internet": r"(\b(if|whether) .*(wi-?fi|internet)|(wi-?fi|internet).*\?)",
}
"""What a request must say, for the slots whose labels are often wrong."""

_LEAVING, _ARRIVING = r"(leav|depart|pick)", r"(arriv|get (me |us )?there)"
_OPPOSITES = {
    "leave at": rf"{_ARRIVING}(?!.*{_LEAVING})",
    "arrive by": rf"{_LEAVING}(?!.*({_ARRIVING}|\bget\b|\bbe\b))",
    "departure": r"\b(to|into|arriv\w+( in| at)?|destination is) (the )?$",
    "destination": r"\b(from|out of|leav\w+|depart\w*) (the )?$",
}
"""The words before a time or a place that make it the other end's."""
_WRONG_UNITS = {"book people": r"nights?|days?", "book stay": r"people|persons?|guests?"}


def is_faithful(meanings: Set[Meaning], sentence: Sentence) -> bool:
    """Say whether a sentence gives its acts, and nothing else that a tracker should keep."""
    text = "".join("_" if at % 2 else part for at, part in enumerate(sentence.parts))
    return (
        _says_all(meanings, text)
        and not _says_more(meanings, text)
        and all(_has_its_role(sentence, at) for at in range(1, len(sentence.parts), 2))
    )


def _says_all(meanings: Set[Meaning], text: str) -> bool:
    if all(intent == "inform" and not slot for intent, _, slot, _ in meanings):
        return bool(_OPENING.search(text))
    asked = {slot for intent, _, slot, _ in meanings if intent == "request"}
    return all(re.search(_ASKING[slot], text, re.IGNORECASE) for slot in asked & _ASKING.keys())


def _says_more(meanings: Set[Meaning], text: str) -> bool:
    domain = next(iter(meanings))[1]
    if domain == "general":
        return "?" in text
    slots = {slot for _, _, slot, _ in meanings}
    informed = {slot: value for intent, _, slot, value in meanings if intent == "inform"}
    is_booking = "ref" in slots or any(slot.startswith("book ") for slot in slots)
    is_negated = _NEGATION.search(text)
    return bool(
        _VALUES.search(text)
        or _NAME.search(text)
        or (_STARS.search(text) and "stars" not in slots)
        or ({*slots_asked(text)} - (slots - informed.keys()) - {"price"})
        or BYE.search(text)
        or (_INDIFFERENCE.search(text) and "dontcare" not in informed.values())
        or (_BOOKING.search(text) and not is_booking and not is_negated)
        or (domain == "taxi" and (_ROUTE.search(text) or {*domains_named(text)} - {"taxi"}))
        or (informed.keys() & {"parking", "internet"} and _FACILITY_ASKED.search(text))
        or (informed.get("type") == "*" and domain == "hotel" and is_negated)
    )


def _has_its_role(sentence: Sentence, at: int) -> bool:
    slot, (before, after) = sentence.parts[at], sentence.parts[at - 1 : at + 2 : 2]
    if slot in _WRONG_UNITS:
        return not re.match(rf"\W*({_WRONG_UNITS[slot]})\b", after)
    return slot not in _OPPOSITES or not re.search(_OPPOSITES[slot], before, re.IGNORECASE)
