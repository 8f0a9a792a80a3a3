"""The analyses that need our own network: calibration, and where a slot's pointer looks."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from jodem_dst.core.state import Key, items_of
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.spelling import find_label
from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.probabilities import softmax
from jodem_dst.model.scores import DescribedScores

BINS = 10


def bin_of(confidence: float) -> int:
    return min(int(confidence * BINS), BINS - 1)


def calibration(judged: Iterable[tuple[float, bool]]) -> dict[str, Any] | None:
    """Return the expected calibration error over bins of equal width, from 0 to 1."""
    groups: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for pair in judged:
        groups[bin_of(pair[0])].append(pair)
    bins = [
        {
            "count": len(group),
            "confidence": fmean(confidence for confidence, _ in group),
            "accuracy": fmean(is_right for _, is_right in group),
        }
        for _, group in sorted(groups.items())
    ]
    if not bins:
        return None
    gaps = [abs(one["confidence"] - one["accuracy"]) for one in bins]
    return {"expected_calibration_error": fmean(gaps, [one["count"] for one in bins]), "bins": bins}


def attention_maps(
    predictor: Predictor, pairs: Iterable[tuple[Conversation, Conversation]], key: Key
) -> dict[str, Any] | None:
    """Map the first user turn that gives the slot a value which substitution then changes.

    A described network points only for the slots that it finds relevant. Other turns are skipped.
    """
    for before, after in pairs:
        schema = before.schema or predictor.schema
        for number, (old, new) in enumerate(zip(before.turns, after.turns, strict=True)):
            was, now = (set(items_of((turn.state or {}).get(key))) for turn in (old, new))
            if any(find_label(schema, key, new.user, value) for value in now - was):
                own = predictor.with_schema(schema)
                maps = [_map(own, dialogue, number, key) for dialogue in (before, after)]
                if all(maps):
                    where = {"dialogue_id": before.id, "turn": number}
                    return where | dict(zip(("before", "after"), maps, strict=True))
    return None


def _map(
    predictor: Predictor, dialogue: Conversation, turn: int, key: Key
) -> dict[str, Any] | None:
    """The weights are those of the span's start. What they lack of 1 lies on earlier turns."""
    chunks = predictor.tokenize.conversation(dialogue.turns[: turn + 1])
    *_, scores = predictor.runtime.steps(chunks)
    keys = predictor.schema.keys
    if isinstance(scores, DescribedScores):
        keys = [keys[slot] for slot in scores.active.astype(int)]
    if key not in keys:
        return None
    ids = chunks[-1].ids.tolist()
    weights = softmax(scores.start[keys.index(key)])[-len(ids) :]
    tokens = [predictor.tokenize.tokenizer.id_to_token(token) for token in ids]
    return {"tokens": tokens, "weights": weights.tolist()}
