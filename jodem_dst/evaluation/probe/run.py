"""A whole probe: every analysis of one tracker on one corpus."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key, Value, label
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz import PROBED_SLOT
from jodem_dst.data.sgd.wording import is_sgd
from jodem_dst.errors import JodemError, unknown
from jodem_dst.evaluation.metrics import judged_changes
from jodem_dst.evaluation.probe.counterfactuals import (
    SOURCES,
    Trial,
    labelled_values,
    substituted,
    swapped_slots,
)
from jodem_dst.evaluation.probe.diagnostics import attention_maps, calibration
from jodem_dst.evaluation.probe.errors import ErrorSpread, avalanche
from jodem_dst.evaluation.probe.trackers import Ours, Subject
from jodem_dst.utils.files import replacing
from jodem_dst.utils.terminal import progress


def corpus_path(folder: Path, source: str, ratio: int) -> Path:
    return folder / f"{source}-{ratio}.jsonl"


class Probe:
    def __init__(
        self, subject: Subject, schema: Schema, dialogues: Sequence[Conversation], seed: int
    ) -> None:
        """A dialogue that has a schema of its own is probed under that one."""
        self.subject, self.seed = subject, seed
        self.dialogues = [_whole_states(one) if is_sgd(one) else one for one in dialogues]
        self._labelled = labelled_values(self.dialogues)
        own = {n: d for one in dialogues if one.schema for n, d in one.schema.domains.items()}
        self.schema = Schema(domains=own) if own else schema

    def run(self, ratios: Sequence[int], slot: str | None, save: Path | None) -> dict[str, Any]:
        """`ratios` begin with 0. An analysis that the tracker cannot have is None."""
        pairs = list(zip(self.dialogues, self._corpus("ontology", 100), strict=True))
        key, is_ours = self._slot(slot, pairs), isinstance(self.subject, Ours)
        runs = [(source, ratio) for source in SOURCES for ratio in ratios[1:]]
        plain = Trial(self.schema, key, sees_decisions=is_ours)
        spread = ErrorSpread(self.schema, self.seed)
        judged: list[tuple[float, bool]] = []
        with progress("Dialogues", len(self.dialogues) * (len(runs) + 1)) as advance:
            for dialogue, replay in self.subject.replays(self.dialogues):
                plain.add(dialogue, dialogue, replay)
                spread.add(dialogue, replay)
                if is_ours:
                    judged += judged_changes(self.schema, [(dialogue, replay(None))])
                advance("as they are")
            trials = {source: [{"ratio": 0} | plain.result()] for source in SOURCES}
            for source, ratio in runs:
                corpus = self._corpus(source, ratio)
                if save:
                    with replacing(corpus_path(save, source, ratio)) as file:
                        file.writelines(json.dumps(one.to_log()) + "\n" for one in corpus)
                trial = Trial(self.schema, key, sees_decisions=is_ours)
                for original, tracked in zip(
                    self.dialogues, self.subject.replays(corpus), strict=True
                ):
                    trial.add(original, *tracked)
                    advance(f"{source} values, m = {ratio}")
                trials[source].append({"ratio": ratio} | trial.result())

        figures = plain.scorer.result()
        joint, slots = figures["joint_goal_accuracy"], plain.slot_accuracy
        mean_turns = sum(len(one.turns) for one in self.dialogues) / len(self.dialogues)
        for row in (row for rows in trials.values() for row in rows):
            row["kept"] = 100 * row["joint_goal_accuracy"] / joint if joint else None
        maps = None
        if isinstance(self.subject, Ours):
            maps = attention_maps(self.subject.predictor, pairs, key)
        return {
            "joint_goal_accuracy": joint,
            "slot_accuracy": slots,
            "mean_turns": mean_turns,
            "avalanche_coefficient": avalanche(joint, slots, mean_turns),
            "dialogues": figures["dialogues"],
            "seed": self.seed,
            "slot": label(key),
            "labelled_slots": sorted(map(label, self._labelled)),
            "substitution": trials,
            "attention": maps,
            "error_spread": spread.result(),
            "calibration": calibration(judged),
        }

    def _corpus(self, source: str, ratio: int) -> list[Conversation]:
        return [
            substituted(one, self.schema, source, ratio, self.seed, self._labelled)
            for one in self.dialogues
        ]

    def _slot(self, name: str | None, pairs: Sequence[tuple[Conversation, Conversation]]) -> Key:
        """Choose the slot whose values are studied: the paper's, or the one most substituted."""
        swapped = Counter(
            key
            for before, after in pairs
            for old, new in zip(before.turns, after.turns, strict=True)
            for key in swapped_slots(old, new)
        )
        keys = {label(key): key for key in self.schema.keys}
        if name is None:
            most = max(self.schema.keys, key=swapped.__getitem__)
            return PROBED_SLOT if swapped[PROBED_SLOT] else most
        if name not in keys:
            raise unknown("slot", name, keys)
        if not swapped[keys[name]]:
            raise JodemError(
                f"{name} has no values to substitute: this corpus never spells one out, or the "
                f"schema has no other. Choose from: {', '.join(map(label, swapped)) or 'none'}."
            )
        return keys[name]


def _whole_states(dialogue: Conversation) -> Conversation:
    """Drop SGD's frames, which substitution would outdate, and spell its labels as states do."""
    schema = dialogue.schema
    assert schema

    def spelt(key: Key, value: Value) -> Value:
        if isinstance(value, str) and schema.slots[key].kind in ("time", "count"):
            return schema.normalise(key, value) or value
        return value

    def whole(turn: Turn) -> Turn:
        state = turn.state and {key: spelt(key, value) for key, value in turn.state.items()}
        return replace(turn, state=state, frames=None)

    return replace(dialogue, turns=tuple(map(whole, dialogue.turns)))
