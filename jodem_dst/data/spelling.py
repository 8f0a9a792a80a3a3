"""Training labels in the state's own spelling. Evaluation uses labels as they are."""

from dataclasses import replace

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key, Value
from jodem_dst.core.values.base import Range, find_literally
from jodem_dst.data.dialogues import Conversation, Turn

UNSURE = "?"
"""A label that the loss leaves out."""
_AS_TYPED = ("date", "amount", "text", "list")
"""The network only points at these, so their labels keep the words to look for."""


def spell(schema: Schema, key: Key, label: str) -> str:
    """Normalise one label, or one item of a list. Of alternatives, the first counts."""
    if schema.slots[key].kind not in _AS_TYPED:
        return schema.normalise(key, label.partition("|")[0]) or UNSURE
    return DONTCARE if label.lower() in (DONTCARE, "dont care", "don't care") else label


def find_label(schema: Schema, key: Key, text: str, label: str) -> list[Range]:
    """Return the mentions in `text` of a label that `spell` gave."""
    if schema.slots[key].kind not in _AS_TYPED:
        return schema.kinds[key].find(text, label)
    if (found := find_literally(text, label)) or schema.slots[key].kind == "text":
        return found
    value = schema.normalise(key, label)
    return schema.kinds[key].find(text, value) if value else []


def respell(conversation: Conversation, schema: Schema) -> Conversation:
    """Normalise every label, and drop those of slots that the schema lacks."""

    def value(key: Key, label: Value) -> Value:
        if schema.slots[key].kind != "list":
            return spell(schema, key, label) if isinstance(label, str) else UNSURE
        items = [
            spell(schema, key, item) for item in ([label] if isinstance(label, str) else label)
        ]
        return DONTCARE if items == [DONTCARE] else items

    def respelt(turn: Turn) -> Turn:
        state = turn.state and {k: value(k, v) for k, v in turn.state.items() if k in schema.slots}
        rejected = turn.rejected and tuple(
            (key, spell(schema, key, label)) for key, label in turn.rejected if key in schema.slots
        )
        return replace(turn, state=state, rejected=rejected)

    return replace(conversation, turns=tuple(map(respelt, conversation.turns)))
