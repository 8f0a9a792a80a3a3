"""Slot value substitution (SVS): swap values in the text and in every turn's state together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key, Value, items_of
from jodem_dst.core.values.words import longest_first, without_overlaps
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.spelling import UNSURE, find_label, spell

Draw = Callable[[Sequence[Key], str, Random], str | None]
"""Picks the words that replace a value which these slots hold, or None to keep it."""

YES_OR_NO = ("yes", "no", "true", "false")
_UNSPOKEN = (DONTCARE, UNSURE, *YES_OR_NO)
"""Values that are not said in so many words."""


def known_value(schema: Schema, keys: Sequence[Key], rng: Random) -> str | None:
    """Draw a value that the schema allows for all of `keys`."""
    if schema.slots[keys[0]].kind == "time":
        return f"{rng.randrange(10, 23)}:{rng.choice((0, 15, 30, 45)):02}"
    # Drawing and checking costs the same however many values a slot has.
    fewest = min(map(schema.values, keys), key=len)
    drawn = (rng.choice(fewest) for _ in range(20 if fewest else 0))
    shared = (value for value in drawn if all(schema.knows(key, value) for key in keys))
    return next((value for value in shared if value.lower() not in _UNSPOKEN), None)


def substitute(
    conversation: Conversation, schema: Schema, share: float, draw: Draw, rng: Random
) -> Conversation:
    """Replace each value with probability `share`. A value that is not in the text stays."""
    holders = _holders(conversation, schema)
    swaps: dict[str, str] = {}
    typed: dict[str, str] = {}
    for old, keys in holders.items():
        if rng.random() >= share:
            continue
        for _ in range(5):
            if not (words := draw(keys, old, rng)):
                continue
            new, *others = {_value(schema, key, words) for key in keys}
            if new and not others and new not in holders and new not in swaps.values():
                swaps[old], typed[new] = new, words
                break
    while swaps:
        turns = [_swap_turn(turn, schema, holders, swaps, typed) for turn in conversation.turns]
        supported = {
            old: new for old, new in swaps.items() if is_supported(turns, schema, holders[old], new)
        }
        if supported == swaps:
            return replace(conversation, turns=tuple(turns))
        swaps = supported
    return conversation


def is_supported(turns: Sequence[Turn], schema: Schema, keys: Sequence[Key], value: str) -> bool:
    """Check that `value` has been said by the time that one of `keys` first holds it."""
    for turn in turns:
        if any(find_label(schema, keys[0], text, value) for text in (turn.user, turn.system)):
            return True
        if any(key in keys and label == value for key, label in _labels(turn)):
            return False
    return False


def _labels(turn: Turn) -> list[tuple[Key, str]]:
    held = [(key, item) for key, value in (turn.state or {}).items() for item in _items(value)]
    return [*held, *(turn.rejected or ())]


def _items(value: Value) -> list[str]:
    return [value] if isinstance(value, str) else items_of(value)


def _value(schema: Schema, key: Key, text: str) -> str:
    value = spell(schema, key, text) if key in schema.slots and "|" not in text else UNSURE
    return "" if value.lower() in _UNSPOKEN else value


def _holders(conversation: Conversation, schema: Schema) -> dict[str, list[Key]]:
    """Map each normalised value to the slots that ever hold it, so that copies change with it."""
    holders: dict[str, list[Key]] = {}
    for key, text in dict.fromkeys(label for turn in conversation.turns for label in _labels(turn)):
        if value := _value(schema, key, text):
            holders.setdefault(value, []).append(key)
    return holders


def _swap_turn(
    turn: Turn,
    schema: Schema,
    holders: dict[str, list[Key]],
    swaps: dict[str, str],
    typed: dict[str, str],
) -> Turn:
    def places(text: str, values: Sequence[str]) -> dict[tuple[int, int], str]:
        return {p: v for v in values for p in find_label(schema, holders[v][0], text, v)}

    def rewrite(text: str) -> str:
        if not places(text, list(swaps)):
            return text
        # Every value takes part, so that "centre" is not swapped inside "pizza hut city centre".
        found = places(text, list(holders))
        for start, end in reversed(without_overlaps(longest_first(found))):
            new = swaps.get(found[start, end])
            # "one" is a pronoun as often as a number.
            if new and text[start:end].lower() != "one":
                words = typed[new]
                is_title = text[start].isupper() and words.replace(" ", "").isalpha()
                text = text[:start] + (words.title() if is_title else words) + text[end:]
        return text

    def swapped(key: Key, label: str) -> str:
        return swaps.get(_value(schema, key, label), label)

    state = turn.state and {
        key: swapped(key, value) if isinstance(value, str) else [swapped(key, v) for v in value]
        for key, value in turn.state.items()
    }
    return replace(
        turn,
        system=rewrite(turn.system),
        user=rewrite(turn.user),
        state=state,
        rejected=turn.rejected and tuple((k, swapped(k, label)) for k, label in turn.rejected),
        words=tuple((key, rewrite(words)) for key, words in turn.words),
    )
