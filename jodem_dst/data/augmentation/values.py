"""The new values that substitution puts into training dialogues."""

from collections.abc import Sequence
from random import Random

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key
from jodem_dst.data.augmentation.names import made_up_name
from jodem_dst.data.augmentation.substitution import Draw, known_value
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.spelling import find_label


def new_values(conversation: Conversation, schema: Schema, vocabulary: Sequence[str]) -> Draw:
    """Draw values of the same kind, except where the dialogue's sense may rest on the old one."""
    worded = {key for turn in conversation.turns for key, _ in turn.words}

    def draw(keys: Sequence[Key], old: str, rng: Random) -> str | None:
        key, kind = keys[0], schema.slots[keys[0]].kind
        if kind in ("name", "list"):
            known = known_value(schema, keys, rng) if rng.random() < 0.5 else None
            if known or (not schema.values(key) and rng.random() < 0.5):
                return known  # Without known values, most names keep the sense of their slot.
            return made_up_name(old, rng, held_out=False, words=vocabulary)
        # "Two more" and "the cheaper one" would no longer give their labels.
        is_typed = any(find_label(schema, key, turn.user, old) for turn in conversation.turns)
        if kind == "closed" or worded.intersection(keys) or not (is_typed or kind == "text"):
            return None
        sample = schema.kinds[key].sample(old, rng)
        return sample[0] if sample else None

    return draw
