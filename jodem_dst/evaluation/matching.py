"""The named rules by which a predicted value equals a label."""

import re
from collections.abc import Callable
from functools import lru_cache

from rapidfuzz import fuzz

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key, State, Value, items_of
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


def wrong_slots(
    predicted: State, gold: State, rule: Rule = normalised, schema: Schema | None = None
) -> set[Key]:
    """Return the slots on which two states differ. The order of a list's items does not count.

    Given a schema, a date or an amount is compared with its label in the state's spelling.
    """
    both = predicted.keys() & gold.keys()
    return (predicted.keys() ^ gold.keys()) | {
        key
        for key in both
        if predicted[key] != gold[key] and not _agree(key, predicted[key], gold[key], rule, schema)
    }


def _agree(key: Key, predicted: Value, gold: Value, rule: Rule, schema: Schema | None) -> bool:
    kind = schema.slots[key].kind if schema and key in schema.slots else None

    def is_right(item: str, label: str) -> bool:
        if schema and kind in ("date", "amount"):
            # Forgiving punctuation would make 12.50 equal to 1250.
            spelt = (schema.normalise(key, option) or option for option in label.split("|"))
            return any(exact(key[1], item, option) for option in (label, *spelt))
        return rule(key[1], item, label)

    ours, labels = items_of(predicted), items_of(gold)
    are_wanted = all(any(is_right(item, label) for label in labels) for item in ours)
    return are_wanted and all(any(is_right(item, label) for item in ours) for label in labels)
