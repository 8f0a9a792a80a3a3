"""Joint goal accuracy by the rule of the Schema-Guided Dialogue corpus, in percent."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from difflib import SequenceMatcher
from math import prod
from typing import Any

from jodem_dst.core.schema import Schema, Slot
from jodem_dst.core.state import Update, as_text, flatten
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.sgd.wording import as_said
from jodem_dst.evaluation.intervals import Interval, Ratio
from jodem_dst.evaluation.metrics import F1, Verdict, no_labels

_JOINT = "joint_goal_accuracy"
_SEEN, _UNSEEN = f"{_JOINT}_seen", f"{_JOINT}_unseen"


def slot_score(slot: Slot, predicted: str, wordings: Sequence[str]) -> float:
    """Score from 0 to 1. A categorical slot must be equal, and another near one of its wordings."""
    if not predicted or not wordings:
        return float(not predicted and not wordings)
    if slot.values:
        return float(predicted.lower() == wordings[0].lower())
    ours = _sorted_words(predicted)
    return max(SequenceMatcher(None, ours, _sorted_words(label)).ratio() for label in wordings)


class FrameScorer:
    """Scores each frame, a user turn's labels for one service, by the product of its slots' scores.

    `seen` holds the services of the training split, if that is known.
    """

    def __init__(self, seen: Container[str] | None = None) -> None:
        self._seen = seen
        self._dialogues = self._turns = self._frames = 0
        self._services: dict[str, Ratio] = defaultdict(Ratio)
        self._ratios = {name: Ratio() for name in (_JOINT, _SEEN, _UNSEEN, "request_f1")}

    def add(self, conversation: Conversation, updates: Sequence[Update]) -> list[Verdict]:
        """Count one dialogue, and return a verdict on each of its turns that has a frame."""
        assert conversation.schema
        verdicts, requests = [], F1()
        for turn, update in zip(conversation.turns, as_said(conversation, updates), strict=True):
            if turn.requests is not None:
                requests.add_sets(set(update.requests), set(turn.requests))
            if turn.frames:
                verdicts.append(_verdict(conversation.schema, turn, update))
        frames = [frame for verdict in verdicts for frame in verdict.domains.items()]
        self._dialogues += 1
        self._turns += len(verdicts)
        self._frames += len(frames)
        self._ratios["request_f1"].add(*requests.fraction)
        self._ratios[_JOINT].add(sum(score for _, score in frames), len(frames))
        if self._seen is not None:
            for name, is_seen in ((_SEEN, True), (_UNSEEN, False)):
                scores = [score for service, score in frames if (service in self._seen) == is_seen]
                self._ratios[name].add(sum(scores), len(scores))
        for service, score in frames:
            self._services[service].add(score, 1)
        return verdicts

    def result(self) -> dict[str, Any]:
        if not self._frames:
            raise no_labels()
        return {
            "rule": "sgd",
            **{name: ratio.value for name, ratio in self._ratios.items()},
            "service_accuracy": {s: self._services[s].value for s in sorted(self._services)},
            "dialogues": self._dialogues,
            "turns": self._turns,
            "frames": self._frames,
        }

    def intervals(self) -> dict[str, Interval | None]:
        """Return the 95% interval of each single figure of `result`."""
        return {name: ratio.interval() for name, ratio in self._ratios.items()}


def score_frames(
    tracked: Iterable[tuple[Conversation, Sequence[Update]]], seen: Container[str] | None = None
) -> dict[str, Any]:
    scorer = FrameScorer(seen)
    for conversation, updates in tracked:
        scorer.add(conversation, updates)
    return scorer.result()


def _verdict(schema: Schema, turn: Turn, update: Update) -> Verdict:
    tracked = flatten(update.state)
    slots = {
        (service, name): slot_score(slot, as_text(tracked.get((service, name))), said.get(name, ()))
        for service, said in (turn.frames or {}).items()
        for name, slot in schema.domains[service].slots.items()
    }
    scores = {s: prod(x for key, x in slots.items() if key[0] == s) for s in turn.frames or {}}
    wrong = {key for key, score in slots.items() if score < 1}
    points = sum(scores.values())
    return Verdict(update.turn, tracked, turn.state or {}, wrong, scores, points, len(scores))


def _sorted_words(text: str) -> str:
    return " ".join(sorted(re.sub(r"\W", " ", text.lower()).split()))
