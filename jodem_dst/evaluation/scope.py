"""Which of a model's slots a corpus scores: those that its ontology has."""

from collections.abc import Collection
from dataclasses import replace

from jodem_dst.core.schema import Schema, Slot
from jodem_dst.core.state import Key, State, Update, Value, flatten, nest
from jodem_dst.data.dialogues import Conversation


class Scope:
    """A corpus says nothing of a slot that it does not label, so a value there is not wrong."""

    def __init__(self, schema: Schema, labelled: Collection[Key] = ()) -> None:
        scored = {key for key in schema.keys if schema.domains[key[0]].scored}
        kept = scored.intersection(labelled)
        self.left_out = scored - kept if kept else set()
        self.schema = _without(schema, self.left_out) if self.left_out else schema
        self.note = (
            f"Scoring only the {len(kept)} of the model's {len(scored)} slots "
            "that the corpus's ontology has."
        )

    def dialogue(self, dialogue: Conversation) -> Conversation:
        if not self.left_out:
            return dialogue
        turns = (replace(t, state=t.state and self._kept(t.state)) for t in dialogue.turns)
        return replace(dialogue, turns=tuple(turns))

    def updates(self, updates: list[Update]) -> list[Update]:
        if not self.left_out:
            return updates
        return [
            replace(
                update,
                state=nest(self._kept(flatten(update.state))),
                changes=[c for c in update.changes if (c.domain, c.slot) not in self.left_out],
            )
            for update in updates
        ]

    def _kept(self, state: State) -> dict[Key, Value]:
        return {key: value for key, value in state.items() if key not in self.left_out}


def _without(schema: Schema, keys: Collection[Key]) -> Schema:
    def alone(key: Key) -> Slot:
        """A slot may be `like` one that goes, so it takes their values for its own."""
        slot = schema.slots[key]
        family = [schema.slots[other] for other in (*slot.like, key)]
        aliases = {value: names for one in family for value, names in one.aliases.items()}
        generic = [word for one in family for word in one.generic]
        own = {"like": [], "values": schema.values(key), "aliases": aliases, "generic": generic}
        return slot.model_copy(update=own)

    slots = nest({key: alone(key) for key in schema.keys if key not in keys})
    domains = {
        name: domain.model_copy(update={"slots": slots.get(name, {})})
        for name, domain in schema.domains.items()
    }
    return schema.with_domains(domains)
