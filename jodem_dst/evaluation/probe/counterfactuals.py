"""Slot value substitution as an experiment: the changed corpora, and what is measured on each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key, State, flatten
from jodem_dst.data.augmentation.names import made_up_name
from jodem_dst.data.augmentation.substitution import known_value, substitute
from jodem_dst.data.dialogues import Conversation
from jodem_dst.evaluation.matching import wrong_slots
from jodem_dst.evaluation.metrics import F1, Scorer, percent, scored
from jodem_dst.evaluation.probe.trackers import Replay
from jodem_dst.model.scores import HOWS

SOURCES = ("ontology", "unseen")
RATIOS = (0, 10, 20, 30, 50, 80, 90, 100)


def substituted(
    dialogue: Conversation, schema: Schema, source: str, ratio: int, seed: int
) -> Conversation:
    """With the source `unseen`, open slots get made-up names. Other slots have none to get."""

    def draw(keys: Sequence[Key], old: str, rng: Random) -> str | None:
        if source == "unseen" and schema.slots[keys[0]].kind == "name":
            return made_up_name(old, rng, held_out=True)
        return known_value(schema, keys, rng)

    return substitute(dialogue, schema, ratio / 100, draw, Random(f"{seed}/{dialogue.id}"))


class Trial:
    """The figures of one corpus, as its dialogues are added."""

    def __init__(self, schema: Schema, slot: Key, *, sees_decisions: bool) -> None:
        self.scorer, self._slot, self._sees_decisions = Scorer(schema), slot, sees_decisions
        self._values: dict[str, F1] = defaultdict(F1)
        self._types = Counter(dict.fromkeys(HOWS, 0))
        self._counts: Counter[str] = Counter()

    def add(self, original: Conversation, dialogue: Conversation, replay: Replay) -> None:
        updates = replay(None)
        self.scorer.add(dialogue, updates)
        self._types.update(change.how for update in updates for change in update.changes)
        for before, turn, update in zip(original.turns, dialogue.turns, updates, strict=True):
            if turn.state is not None:
                self._counts["labels"] += len(turn.state)
                self._counts["swapped"] += len(turn.state.items() - (before.state or {}).items())
                self._add_value(flatten(update.state), turn.state)
        if self._sees_decisions:
            self._add_decisions(dialogue, replay)

    def _add_value(self, predicted: State, gold: State) -> None:
        is_right = self._slot not in wrong_slots(predicted, gold)
        if value := gold.get(self._slot):
            self._values[value.lower()].add(is_right, is_right, 1)
        if not is_right and (value := predicted.get(self._slot)):
            self._values[value].add(0, 1, 0)

    def _add_decisions(self, dialogue: Conversation, replay: Replay) -> None:
        """Judge each turn's decisions alone, by applying them to the labelled previous state."""
        labels = [{}, *(turn.state for turn in dialogue.turns)]
        updates, schema = replay(lambda turn, own: labels[turn] or {}), self.scorer.schema
        for previous, gold, update in zip(labels, labels[1:], updates, strict=False):
            if previous is not None and gold is not None:
                old, new, ours = (
                    scored(schema, s) for s in (previous, gold, flatten(update.state))
                )
                due, moved = wrong_slots(new, old), wrong_slots(ours, old)
                self._counts["gates"] += len(self.scorer.errors)
                self._counts["gates wrong"] += len(due ^ moved)
                self._counts["values"] += len(due & moved)
                self._counts["values right"] += len(due & moved - wrong_slots(ours, new))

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
