"""Slot value substitution as an experiment: the changed corpora, and what is measured on each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key, State, flatten, items_of
from jodem_dst.data.augmentation.names import made_up_name
from jodem_dst.data.augmentation.substitution import known_value, substitute
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.evaluation.matching import wrong_slots
from jodem_dst.evaluation.metrics import F1, Scorer, percent, scored
from jodem_dst.evaluation.probe.trackers import Replay
from jodem_dst.model.scores import HOWS

SOURCES = ("ontology", "unseen")
RATIOS = (0, 10, 20, 30, 50, 80, 90, 100)


def labelled_values(dialogues: Iterable[Conversation]) -> dict[Key, list[str]]:
    """Return the values that each slot holds anywhere in a corpus."""
    values: dict[Key, set[str]] = defaultdict(set)
    for turn in (turn for dialogue in dialogues for turn in dialogue.turns):
        for key, value in (turn.state or {}).items():
            values[key].update(items_of(value))
    return {key: sorted(held) for key, held in values.items()}


def substituted(
    dialogue: Conversation,
    schema: Schema,
    source: str,
    ratio: int,
    seed: int,
    labelled: Mapping[Key, Sequence[str]] | None = None,
) -> Conversation:
    """With the source `unseen`, names and list items are made up. Other slots have none to get.

    A slot for which the schema lists no values draws from `labelled`.
    """
    own = dialogue.schema or schema

    def draw(keys: Sequence[Key], old: str, rng: Random) -> str | None:
        kind = own.slots[keys[0]].kind
        if source == "unseen" and kind in ("name", "list"):
            return made_up_name(old, rng, held_out=True)
        if kind != "time" and not any(map(own.values, keys)) and labelled:
            return rng.choice(labelled.get(keys[0], [old]))
        return known_value(own, keys, rng)

    return substitute(dialogue, own, ratio / 100, draw, Random(f"{seed}/{dialogue.id}"))


def swapped_slots(before: Turn, after: Turn) -> list[Key]:
    return [key for key, value in (after.state or {}).items() if value != (before.state or {})[key]]


class Trial:
    """The figures of one corpus, as its dialogues are added."""

    def __init__(self, schema: Schema, slot: Key, *, sees_decisions: bool) -> None:
        self.scorer, self._slot, self._sees_decisions = Scorer(schema), slot, sees_decisions
        self._values: dict[str, F1] = defaultdict(F1)
        self._types = Counter(dict.fromkeys(HOWS, 0))
        self._counts: Counter[str] = Counter()

    def add(self, original: Conversation, dialogue: Conversation, replay: Replay) -> None:
        updates, schema = replay(None), dialogue.schema or self.scorer.schema
        self.scorer.add(dialogue, updates)
        self._types.update(change.how for update in updates for change in update.changes)
        for before, turn, update in zip(original.turns, dialogue.turns, updates, strict=True):
            if turn.state is not None:
                self._counts["labels"] += len(turn.state)
                self._counts["swapped"] += len(swapped_slots(before, turn))
                self._counts["own slots"] += len(schema.keys) if dialogue.schema else 0
                self._add_value(schema, flatten(update.state), turn.state)
        if self._sees_decisions:
            self._add_decisions(dialogue, replay)

    @property
    def slot_accuracy(self) -> float:
        """A dialogue that has a schema of its own earns nothing for the slots of the others."""
        slots = self._counts["own slots"] or self.scorer.turns * len(self.scorer.errors)
        return 100 - 100 * self.scorer.errors.total() / slots

    def _add_value(self, schema: Schema, predicted: State, gold: State) -> None:
        def agree(ours: str, theirs: str) -> bool:
            return not wrong_slots({self._slot: ours}, {self._slot: theirs}, schema=schema)

        tracked, wanted = (items_of(state.get(self._slot)) for state in (predicted, gold))
        for value in wanted:
            is_found = any(agree(item, value) for item in tracked)
            self._values[value.lower()].add(is_found, is_found, 1)
        for item in tracked:
            if not any(agree(item, value) for value in wanted):
                self._values[item.lower()].add(0, 1, 0)

    def _add_decisions(self, dialogue: Conversation, replay: Replay) -> None:
        """Judge each turn's decisions alone, by applying them to the labelled previous state."""
        labels = [{}, *(turn.state for turn in dialogue.turns)]
        updates = replay(lambda turn, own: labels[turn] or {})
        schema = dialogue.schema or self.scorer.schema
        wrong = partial(wrong_slots, schema=schema)
        for previous, gold, update in zip(labels, labels[1:], updates, strict=False):
            if previous is not None and gold is not None:
                old, new, ours = (
                    scored(schema, s) for s in (previous, gold, flatten(update.state))
                )
                due, moved = wrong(new, old), wrong(ours, old)
                self._counts["gates"] += len(schema.keys if dialogue.schema else self.scorer.errors)
                self._counts["gates wrong"] += len(due ^ moved)
                self._counts["values"] += len(due & moved)
                self._counts["values right"] += len(due & moved - wrong(ours, new))

    def result(self) -> dict[str, Any]:
        counts, figures = self._counts, self.scorer.result()
        labelled = sum(f1.labelled for f1 in self._values.values())
        common = sorted(self._values.items(), key=lambda item: -item[1].labelled)
        types = {how: percent(n, self._types.total()) for how, n in self._types.items()}
        return {
            "joint_goal_accuracy": figures["joint_goal_accuracy"],
            "labels_changed": percent(counts["swapped"], counts["labels"]),
            "gate_accuracy": percent(counts["gates"] - counts["gates wrong"], counts["gates"]),
            "value_accuracy": percent(counts["values right"], counts["values"]),
            "update_types": types if self._sees_decisions else None,
            "slot_error_rates": figures["slot_error_rates"],
            "values": {
                value: {"share": percent(f1.labelled, labelled), "f1": f1.value}
                for value, f1 in common
                if f1.labelled
            },
        }
