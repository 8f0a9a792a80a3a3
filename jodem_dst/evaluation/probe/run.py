"""A whole probe: every analysis of one tracker on one corpus."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key, label
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz import PROBED_SLOT
from jodem_dst.errors import JodemError, unknown
from jodem_dst.evaluation.metrics import judged_changes
from jodem_dst.evaluation.probe.counterfactuals import SOURCES, Trial, substituted
from jodem_dst.evaluation.probe.diagnostics import attention_maps, calibration
from jodem_dst.evaluation.probe.errors import ErrorSpread, avalanche
from jodem_dst.evaluation.probe.trackers import Ours, Subject
from jodem_dst.utils.files import replacing
from jodem_dst.utils.terminal import progress


def corpus_path(folder: Path, source: str, ratio: int) -> Path:
    return folder / f"{source}-{ratio}.jsonl"


@dataclass(frozen=True)
class Probe:
    subject: Subject
    schema: Schema
    dialogues: Sequence[Conversation]
    seed: int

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
        joint, slots = figures["joint_goal_accuracy"], figures["slot_accuracy"]
        mean_turns = figures["turns"] / figures["dialogues"]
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
            "substitution": trials,
            "attention": maps,
            "error_spread": spread.result(),
            "calibration": calibration(judged),
        }

    def _corpus(self, source: str, ratio: int) -> list[Conversation]:
        return [substituted(one, self.schema, source, ratio, self.seed) for one in self.dialogues]

    def _slot(self, name: str | None, pairs: Sequence[tuple[Conversation, Conversation]]) -> Key:
        """Choose the slot whose values are studied: the paper's, or the one most substituted."""
        swapped = Counter(
            key
            for before, after in pairs
            for old, new in zip(before.turns, after.turns, strict=True)
            for key, value in (new.state or {}).items()
            if value != (old.state or {})[key]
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
