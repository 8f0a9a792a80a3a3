"""SGD's states hold values as they were said, where ours hold `18:30` or `250 USD`."""

from collections.abc import Sequence
from dataclasses import replace

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Change, Key, Update, Value, flatten, nest
from jodem_dst.core.values import Context
from jodem_dst.data.dialogues import Conversation, Turn

_REWRITTEN = ("time", "date", "amount", "count")


def is_sgd(conversation: Conversation) -> bool:
    """Say whether a dialogue was read from SGD's layout."""
    return any(turn.frames is not None for turn in conversation.turns)


def as_said(conversation: Conversation, updates: Sequence[Update]) -> list[Update]:
    """Put each free value's own words in the states of an SGD dialogue. Others are unchanged."""
    schema = conversation.schema
    if schema is None or not is_sgd(conversation):
        return list(updates)
    said: dict[Key, Value | None] = {}
    worded = []
    for update in updates:
        previous, changes = dict(said), []
        for change in update.changes:
            key, source = (change.domain, change.slot), change.evidence.source
            words = (previous.get(source) or said.get(source)) if source else None
            slot = schema.slots[key]
            if slot.kind in _REWRITTEN and not slot.values and change.new not in (None, DONTCARE):
                words = words or _words(schema, conversation.turns, change)
            else:
                words = None
            changes.append(replace(change, old=said.get(key), new=words or change.new))
            said[key] = changes[-1].new
        state = {key: said.get(key) or value for key, value in flatten(update.state).items()}
        worded.append(replace(update, state=nest(state), changes=changes))
    return worded


def _words(schema: Schema, turns: Sequence[Turn], change: Change) -> str | None:
    """Return the words that give a value, unless they only move it, like "an hour later"."""
    key, at = (change.domain, change.slot), change.evidence
    if at.start is None or at.end is None:
        return None
    words = (turns[at.turn].system if at.speaker == "system" else turns[at.turn].user)[
        at.start : at.end
    ]
    old = change.old if isinstance(change.old, str) and change.old != DONTCARE else None
    alone = schema.normalise(key, words)
    return words if alone and alone == schema.normalise(key, words, Context(old=old)) else None
