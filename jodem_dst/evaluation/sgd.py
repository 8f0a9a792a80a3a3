"""Joint goal accuracy by the rule of the Schema-Guided Dialogue corpus, in percent."""

import re
from collections.abc import Container, Iterable, Sequence
from difflib import SequenceMatcher
from math import prod
from typing import Any

from jodem_dst.core.schema import Slot
from jodem_dst.core.state import Update, as_text
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.sgd.wording import as_said
from jodem_dst.evaluation.metrics import F1, no_labels, percent


def slot_score(slot: Slot, predicted: str, wordings: Sequence[str]) -> float:
    """Score from 0 to 1. A categorical slot must be equal, and another near one of its wordings."""
    if not predicted or not wordings:
        return float(not predicted and not wordings)
    if slot.values:
        return float(predicted.lower() == wordings[0].lower())
    ours = _sorted_words(predicted)
    return max(SequenceMatcher(None, ours, _sorted_words(label)).ratio() for label in wordings)


def score_frames(
    tracked: Iterable[tuple[Conversation, Sequence[Update]]], seen: Container[str] | None = None
) -> dict[str, Any]:
    """Score each frame, a user turn's labels for one service, by the product of its slots' scores.

    `seen` holds the services of the training split, if that is known.
    """
    sums: dict[str, float] = {}
    frames: dict[str, int] = {}
    dialogues, turns, requests = 0, 0, F1()
    for conversation, updates in tracked:
        assert conversation.schema
        dialogues += 1
        for turn, update in zip(conversation.turns, as_said(conversation, updates), strict=True):
            turns += bool(turn.frames)
            if turn.requests is not None:
                requests.add_sets(set(update.requests), set(turn.requests))
            for service, labels in (turn.frames or {}).items():
                state = update.state.get(service, {})
                frames[service] = frames.get(service, 0) + 1
                sums[service] = sums.get(service, 0) + prod(
                    slot_score(slot, as_text(state.get(name)), labels.get(name, ()))
                    for name, slot in conversation.schema.domains[service].slots.items()
                )
    if not frames:
        raise no_labels()

    def accuracy(services: Sequence[str]) -> float | None:
        return percent(sum(sums[name] for name in services), sum(frames[name] for name in services))

    known = [] if seen is None else [name for name in frames if name in seen]
    unknown = [] if seen is None else [name for name in frames if name not in seen]
    return {
        "rule": "sgd",
        "joint_goal_accuracy": accuracy(list(frames)),
        "joint_goal_accuracy_seen": accuracy(known),
        "joint_goal_accuracy_unseen": accuracy(unknown),
        "request_f1": requests.value,
        "service_accuracy": {name: accuracy([name]) for name in sorted(frames)},
        "dialogues": dialogues,
        "turns": turns,
        "frames": sum(frames.values()),
    }


def _sorted_words(text: str) -> str:
    return " ".join(sorted(re.sub(r"\W", " ", text.lower()).split()))
