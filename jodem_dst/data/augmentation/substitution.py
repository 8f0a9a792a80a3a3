"""Slot value substitution (SVS): swap values in the text and in every turn's state together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key
from jodem_dst.core.values.words import longest_first, without_overlaps
from jodem_dst.data.dialogues import Conversation, Turn

Draw = Callable[[Sequence[Key], str, Random], str | None]
"""Picks a replacement for a value that these slots hold, or None to keep it."""

_UNSPOKEN = (DONTCARE, "yes", "no")
"""Values that are not said in so many words."""


def known_value(schema: Schema, keys: Sequence[Key], rng: Random) -> str | None:
    """Draw a value that the schema allows for all of `keys`."""
    if schema.slots[keys[0]].kind == "time":
        return f"{rng.randrange(10, 23)}:{rng.choice((0, 15, 30, 45)):02}"
    shared = set.intersection(*(set(schema.values(key)) for key in keys)) - set(_UNSPOKEN)
    return rng.choice(sorted(shared)) if shared else None


def substitute(
    conversation: Conversation, schema: Schema, share: float, draw: Draw, rng: Random
) -> Conversation:
    """Replace each value with probability `share`. A value that is not in the text stays."""
    holders = _holders(conversation, schema)
    swaps: dict[str, str] = {}
    for old, keys in holders.items():
        if rng.random() >= share:
            continue
        for _ in range(5):
            new = draw(keys, old, rng)
            is_fresh = new not in holders and new not in swaps.values()
            if new and is_fresh and all(schema.normalise(key, new) == new for key in keys):
                swaps[old] = new
                break
    while swaps:
        turns = [_swap_turn(turn, schema, holders, swaps) for turn in conversation.turns]
        supported = {
            old: new for old, new in swaps.items() if is_supported(turns, schema, holders[old], new)
        }
        if supported == swaps:
            return replace(conversation, turns=tuple(turns))
        swaps = supported
    return conversation


def is_supported(turns: Sequence[Turn], schema: Schema, keys: Sequence[Key], value: str) -> bool:
    """Check that `value` has been said by the time that one of `keys` first holds it."""
    find = schema.kinds[keys[0]].find
    for turn in turns:
        if find(turn.system, value) or find(turn.user, value):
            return True
        if any((turn.state or {}).get(key) == value for key in keys):
            return False
    return False


def _value(schema: Schema, key: Key, text: str) -> str:
    is_single = key in schema.slots and "|" not in text
    return (is_single and schema.normalise(key, text)) or ""


def _holders(conversation: Conversation, schema: Schema) -> dict[str, list[Key]]:
    """Map each normalised value to the slots that ever hold it, so that copies change with it."""
    holders: dict[str, list[Key]] = {}
    labels = (item for turn in conversation.turns for item in (turn.state or {}).items())
    for key, text in dict.fromkeys(labels):
        if (value := _value(schema, key, text)) and value not in _UNSPOKEN:
            holders.setdefault(value, []).append(key)
    return holders


def _swap_turn(
    turn: Turn, schema: Schema, holders: dict[str, list[Key]], swaps: dict[str, str]
) -> Turn:
    def rewrite(text: str) -> str:
        # Every value takes part, so that "centre" is not swapped inside "pizza hut city centre".
        found = {
            place: value
            for value, keys in holders.items()
            for place in schema.kinds[keys[0]].find(text, value)
        }
        for start, end in reversed(without_overlaps(longest_first(found))):
            new = swaps.get(found[start, end])
            # "one" is a pronoun as often as a number.
            if new and text[start:end].lower() != "one":
                text = text[:start] + (new.title() if text[start].isupper() else new) + text[end:]
        return text

    state = turn.state and {k: swaps.get(_value(schema, k, v), v) for k, v in turn.state.items()}
    return replace(turn, system=rewrite(turn.system), user=rewrite(turn.user), state=state)
