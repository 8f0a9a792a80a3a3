"""What becomes of an error: the avalanche coefficient, and direct measurements."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import State, flatten, items_of
from jodem_dst.data.augmentation.names import made_up_name
from jodem_dst.data.augmentation.substitution import known_value
from jodem_dst.data.dialogues import Conversation
from jodem_dst.evaluation.matching import wrong_slots
from jodem_dst.evaluation.metrics import Scorer, percent
from jodem_dst.evaluation.probe.trackers import Replay


def avalanche(joint_accuracy: float, slot_accuracy: float, mean_turns: float) -> float | None:
    """α = JGA^(1/l) / slot accuracy, from two percentages. One means no snowballing."""
    if not slot_accuracy:
        return None
    return float((joint_accuracy / 100) ** (1 / mean_turns) / (slot_accuracy / 100))


class ErrorSpread:
    """Plants one wrong value in each dialogue, and compares what follows with the clean run."""

    def __init__(self, schema: Schema, seed: int) -> None:
        self._schema, self._seed = schema, seed
        self._own, self._guided = Scorer(schema), Scorer(schema)
        self._turns: Counter[int] = Counter()
        self._right: Counter[int] = Counter()
        self._lives: list[int] = []
        self._turns_left: list[int] = []
        self._spoiled: list[int] = []

    def add(self, dialogue: Conversation, replay: Replay) -> None:
        schema = dialogue.schema or self._schema
        clean = [flatten(update.state) for update in replay(None)]
        for number, (turn, state) in enumerate(zip(dialogue.turns, clean, strict=True)):
            if turn.state is not None:
                self._turns[number] += 1
                self._right[number] += not self._own.add_state(state, turn.state, schema)
        labels = [{}, *(turn.state for turn in dialogue.turns)]

        def truth(turn: int, own: State) -> State:
            return own if (state := labels[turn]) is None else state

        self._guided.add(dialogue, replay(truth))
        self._plant(schema, clean, replay, Random(f"{self._seed}/{dialogue.id}"))

    def _plant(self, schema: Schema, clean: Sequence[State], replay: Replay, rng: Random) -> None:
        places = [(at, key) for at, state in enumerate(clean[:-1], 1) for key in state]
        if not (places := [place for place in places if place[1] in schema.slots]):
            return
        at, key = rng.choice(places)
        held = items_of(clean[at - 1][key])
        drawn = (known_value(schema, [key], rng) for _ in range(10))
        wrong = next((value for value in drawn if value not in (None, *held)), None)
        wrong = wrong or made_up_name("", rng, held_out=True)
        planted = [wrong] if schema.slots[key].kind == "list" else wrong
        updates = replay(lambda turn, own: {**own, key: planted} if turn == at else own)
        pairs = zip(updates[at:], clean[at:], strict=True)
        differences = [wrong_slots(flatten(update.state), state) for update, state in pairs]
        self._lives.append(sum(key in slots for slots in differences))
        self._turns_left.append(len(differences))
        self._spoiled.append(len(set().union(*differences) - {key}))

    def result(self) -> dict[str, Any]:
        survivors = sum(a == b for a, b in zip(self._lives, self._turns_left, strict=True))
        return {
            "planted": len(self._lives),
            "mean_life": fmean(self._lives) if self._lives else None,
            "mean_turns_left": fmean(self._turns_left) if self._lives else None,
            "never_mended": percent(survivors, len(self._lives)),
            "mean_slots_spoiled": fmean(self._spoiled) if self._lives else None,
            "joint_goal_accuracy_with_true_previous_state": self._guided.joint_goal_accuracy,
            "by_turn": [
                {"turn": at, "count": n, "joint_goal_accuracy": percent(self._right[at], n)}
                for at, n in sorted(self._turns.items())
            ],
        }
