"""Algorithm 1: the one pure step from (previous state, decisions) to (new state, changes)."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from datetime import datetime

from jodem_dst.core.decisions import Decision, Decisions, Rejection
from jodem_dst.core.reading import Reader
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Change, Evidence, Key, State, Value, items_of
from jodem_dst.core.values import ValueKind

__all__ = ["IMPLIED_SHARE", "Decision", "Decisions", "Rejection", "apply", "rejected"]

IMPLIED_SHARE = 0.5
"""The share of the threshold that an empty slot needs when the same turn copies from it."""


def apply(
    previous: State,
    decisions: Decisions,
    schema: Schema,
    *,
    threshold: float = 0.5,
    limit_to_domain: bool = False,
    edited: Mapping[Key, int] | None = None,
    now: datetime | None = None,
    turn: int = 0,
) -> tuple[dict[Key, Value], list[Change]]:
    """Return the new state and its differences from `previous`, one for each slot that moved.

    `restart` and `cancel` come first, then rejections, then new values, and copies last.
    `edited` gives, for slots that were set by hand, the first turn whose words may change them.
    `now` is what "tomorrow" counts from, and `turn` is the number of the turn being applied.
    """
    reader = Reader(previous, schema, edited or {}, now, turn)
    state: dict[Key, Value] = dict(previous)
    causes: dict[Key, Decision] = {}
    for key in _called_off(previous, decisions):
        del state[key]
        causes[key] = Decision(key, 1.0, "delete", Evidence(turn, "user"))
    reader = replace(reader, previous=dict(state))

    refused = list(reader.rejections(decisions))
    for rejection, value in refused:
        key, held = rejection.key, items_of(state.get(rejection.key))
        if (kept := [item for item in held if not schema.kinds[key].is_same(item, value)]) != held:
            _put(state, key, kept)
            sure = rejection.confidence
            causes[key] = Decision(key, sure, "delete", rejection.evidence, confidence=sure)

    # "I'll take it, and a taxi from there": to copy from an empty slot is to say that it is filled.
    implied = {d.evidence.source for d in decisions.slots if d.gate >= threshold} - state.keys()
    for decision in sorted(decisions.slots, key=lambda d: d.evidence.source is not None):
        key, source = decision.key, decision.evidence.source
        is_open = decision.gate >= threshold * (IMPLIED_SHARE if key in implied else 1)
        if not is_open or (limit_to_domain and key[0] != decisions.domain):
            continue
        if not reader.may_change(decision):
            continue
        new: Value | None = None
        if decision.how != "delete":
            copied = source and (previous.get(source) or state.get(source))
            values = reader.copy(key, source, copied) if source else reader.values(decision)
            kind = schema.kinds[key]
            ruled_out = [value for rejection, value in refused if rejection.key == key]
            values = [v for v in values if not any(kind.is_same(v, other) for other in ruled_out)]
            if not values:
                continue
            is_list = schema.slots[key].kind == "list"
            new = (
                _extend(None if source else state.get(key), values, kind) if is_list else values[0]
            )
        if new != state.get(key):
            _put(state, key, new)
            causes[key] = decision

    changes = [
        Change(
            *key,
            copy(previous.get(key)),
            copy(state.get(key)),
            cause.how,
            cause.confidence,
            cause.evidence,
            cause.gate,
            reader.alternatives(cause, state.get(key), [v for r, v in refused if r.key == key]),
        )
        for key, cause in causes.items()
        if state.get(key) != previous.get(key)
    ]
    return state, changes


def rejected(
    previous: State, decisions: Decisions, schema: Schema, *, now: datetime | None = None
) -> list[tuple[str, str, str]]:
    """Return the (domain, slot, value) of each value that the turn rules out."""
    reader = Reader(previous, schema, {}, now, 0)
    return [(*rejection.key, value) for rejection, value in reader.rejections(decisions)]


def _called_off(state: State, decisions: Decisions) -> list[Key]:
    if "restart" in decisions.acts:
        return list(state)
    if "cancel" not in decisions.acts:
        return []
    is_single = len({domain for domain, _ in state}) == 1
    return [key for key in state if is_single or key[0] == decisions.domain]


def _put(state: dict[Key, Value], key: Key, value: Value | None) -> None:
    if value:
        state[key] = value
    else:
        state.pop(key, None)


def _extend(old: Value | None, added: list[str], kind: ValueKind) -> Value:
    if added == [DONTCARE]:
        return DONTCARE
    items: list[str] = []
    for item in (*items_of(old), *added):
        if item != DONTCARE and not any(kind.is_same(item, held) for held in items):
            items.append(item)
    return items
