"""The analyses that need our own network: calibration, and where a slot's pointer looks."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from jodem_dst.core.state import Key
from jodem_dst.data.dialogues import Conversation
from jodem_dst.inference.probabilities import softmax
from jodem_dst.inference.predictor import Predictor

BINS = 10


def calibration(judged: Iterable[tuple[float, bool]]) -> dict[str, Any] | None:
    """Return the expected calibration error over bins of equal width, from 0 to 1."""
    groups: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for pair in judged:
        groups[min(int(pair[0] * BINS), BINS - 1)].append(pair)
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
    """Map the first user turn that gives the slot a value which substitution then changes."""
    find = predictor.schema.kinds[key].find
    for before, after in pairs:
        for number, (old, new) in enumerate(zip(before.turns, after.turns, strict=True)):
            value = (new.state or {}).get(key)
            if value and value != (old.state or {}).get(key) and find(new.user, value):
                maps = (_map(predictor, dialogue, number, key) for dialogue in (before, after))
                where = {"dialogue_id": before.id, "turn": number}
                return where | dict(zip(("before", "after"), maps, strict=True))
    return None


def _map(predictor: Predictor, dialogue: Conversation, turn: int, key: Key) -> dict[str, Any]:
    """The weights are those of the span's start. What they lack of 1 lies on earlier turns."""
    chunks = predictor.tokenize.conversation(dialogue.turns[: turn + 1])
    *_, scores = predictor.runtime.steps(chunks)
    ids = chunks[-1].ids.tolist()
    weights = softmax(scores.start[predictor.schema.keys.index(key)])[-len(ids) :]
    tokens = [predictor.tokenize.tokenizer.id_to_token(token) for token in ids]
    return {"tokens": tokens, "weights": weights.tolist()}
