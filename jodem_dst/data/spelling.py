"""Training labels in the state's own spelling. Evaluation uses labels as they are."""

from dataclasses import replace

from jodem_dst.core.schema import Schema
from jodem_dst.data.dialogues import Conversation, Turn

UNSURE = "?"
"""A label that the loss leaves out."""


def respell(conversation: Conversation, schema: Schema) -> Conversation:
    """Normalise every label. Of alternatives, the first counts."""

    def spell(turn: Turn) -> Turn:
        state = turn.state and {
            key: schema.normalise(key, text.partition("|")[0]) or UNSURE
            for key, text in turn.state.items()
            if key in schema.slots
        }
        return replace(turn, state=state)

    return replace(conversation, turns=tuple(map(spell, conversation.turns)))
