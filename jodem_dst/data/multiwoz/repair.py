"""Training labels in the state's own spelling, with the usual slips of labelling mended.

These work on copies, for training alone. Evaluation uses labels as they are.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key, Value
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.spelling import UNSURE

OMISSION = 0.1
"""The assumed chance that MultiWOZ 2.1 leaves a true value unlabelled."""
_ID = re.compile(r"multiwoz.*|(S?SNG|P?MUL|WOZ)\d+(\.json)?", re.IGNORECASE)
_LATEST = 3
"""How many turns late a label is taken to come, at most."""

States = list[dict[Key, Value]]


def is_multiwoz(conversations: Sequence[Conversation]) -> bool:
    """Tell the corpus by its dialogues' ids, since a user's own log may have its slots."""
    return all(_ID.fullmatch(conversation.id) for conversation in conversations)


def repair(conversation: Conversation, schema: Schema) -> Conversation:
    """Mend respelt labels that flicker, come late, omit a booked place or only name the domain."""
    turns = conversation.turns
    if any(turn.state is None for turn in turns):
        return conversation
    states = [dict(turn.state or {}) for turn in turns]
    for key in dict.fromkeys(key for state in states for key in state):
        _fill_gaps(states, key)
        _move_earlier(states, turns, key, schema)
    for key, slot in schema.slots.items():
        if key[1] == "name" and slot.values:
            _add_booked_place(states, turns, key, schema)
        if slot.kind == "closed" and key[0] in slot.values:
            _drop_bare_domain(states, turns, key, schema)
    mended = (replace(turn, state=state) for turn, state in zip(turns, states, strict=True))
    return replace(conversation, turns=tuple(mended))


def _fill_gaps(states: States, key: Key) -> None:
    """A value that vanishes and then returns was never withdrawn."""
    filled = [index for index, state in enumerate(states) if key in state]
    for before, after in pairwise(filled):
        if states[before][key] == states[after][key]:
            for state in states[before + 1 : after]:
                state[key] = states[before][key]


def _move_earlier(states: States, turns: tuple[Turn, ...], key: Key, schema: Schema) -> None:
    """Date a slot's first value from when the user said it. After an offer, the date is unsure."""
    first = next(index for index, state in enumerate(states) if key in state)
    value, find = states[first][key], schema.kinds[key].find
    if not isinstance(value, str) or value in (DONTCARE, UNSURE):
        return
    if schema.slots[key].cues or find(turns[first].user, value):
        return
    if first and value in states[first - 1].values():
        return  # A reference to another slot.
    for index in range(max(0, first - _LATEST), first):
        turn = turns[index]
        if schema.slots[key].kind != "count" and find(turn.user, value):
            earlier = value
        elif schema.slots[key].kind == "name" and find(turn.system, value):
            earlier = UNSURE
        else:
            continue
        for state in states[index:first]:
            state[key] = earlier


def _add_booked_place(states: States, turns: tuple[Turn, ...], key: Key, schema: Schema) -> None:
    """A user who gives booking details right after one place is offered has accepted it."""
    booking = [other for other in schema.keys if other[0] == key[0] and other[1].startswith("book")]
    index = next((i for i, state in enumerate(states) if any(k in state for k in booking)), None)
    if index is None or states[index].get(key, UNSURE) != UNSURE:
        return
    find = schema.kinds[key].find
    said = f"{turns[index].system} {turns[index].user}"
    named = [value for value in schema.values(key) if find(said, value)]
    if len(named) == 1:
        for state in states[index:]:
            if state.get(key, UNSURE) != UNSURE:
                break
            state[key] = named[0]


def _drop_bare_domain(states: States, turns: tuple[Turn, ...], key: Key, schema: Schema) -> None:
    """The word "hotel" names the domain, and only now and then is it labelled as the type.

    The label counts from the turn in which the slot's name, or another of its values, is said.
    """
    find, value = schema.kinds[key].find, key[0]
    others = [other for other in schema.values(key) if other != value]
    is_meant = False
    for state, turn in zip(states, turns, strict=True):
        if state.get(key) != value:
            is_meant = key in state
            continue
        has_choice = any(find(turn.user, o) or find(turn.system, o) for o in others)
        is_meant = is_meant or key[1] in turn.user.lower()
        is_meant = is_meant or bool(has_choice and find(turn.user, value))
        if not is_meant:
            del state[key]
