"""The named rules by which a predicted value equals a label."""

import re
from collections.abc import Callable
from functools import lru_cache

from rapidfuzz import fuzz

from jodem_dst.core.state import Key, State
from jodem_dst.data.multiwoz import PLACE_SLOTS

Rule = Callable[[str, str, str], bool]
"""(slot name, prediction, label) to whether they agree. A label `a|b` accepts either."""

_IGNORED = re.compile(r"\bthe\b|[^\w:]|_")


@lru_cache(maxsize=2**14)
def letters(value: str) -> str:
    """Reduce a value to what the `normalised` rule compares."""
    return _IGNORED.sub("", value.lower().replace("&", "and"))


def normalised(slot: str, prediction: str, label: str) -> bool:
    """Forgive case, spaces, punctuation, "the" and, in the name of a place, a small misspelling."""
    needed = 90 if slot.endswith(PLACE_SLOTS) else 100
    options = (label, *label.split("|"))
    return any(fuzz.ratio(letters(prediction), letters(option)) >= needed for option in options)


def exact(slot: str, prediction: str, label: str) -> bool:
    """Forgive case and spaces alone, as ConvLab does."""
    return "".join(prediction.lower().split()) in "".join(label.lower().split()).split("|")


def wrong_slots(predicted: State, gold: State, rule: Rule = normalised) -> set[Key]:
    """Return the slots on which two states differ."""
    both = predicted.keys() & gold.keys()
    return (predicted.keys() ^ gold.keys()) | {
        key
        for key in both
        if predicted[key] != gold[key] and not rule(key[1], predicted[key], gold[key])
    }
