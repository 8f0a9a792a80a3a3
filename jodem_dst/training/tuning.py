"""Thresholds and calibration, chosen on validation data."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean

import numpy as np

from jodem_dst.data.dialogues import Conversation
from jodem_dst.evaluation.metrics import Scorer, judged_changes, score
from jodem_dst.inference.predictor import Predictor, TurnPrediction
from jodem_dst.inference.probabilities import logit
from jodem_dst.inference.tracking import Tracked, follow
from jodem_dst.model.config import Thresholds
from jodem_dst.model.folder import ModelConfig

GRID = [step / 20 for step in range(3, 18)]
_FEWEST_TO_CALIBRATE = 100

Read = list[tuple[Conversation, list[TurnPrediction]]]


def tune(
    predictor: Predictor, sets: Sequence[Sequence[Conversation]]
) -> tuple[Thresholds, list[Scorer]]:
    """Choose thresholds on the mean of all `sets`, calibrate on the last, and score each."""
    lowest = Thresholds(gate=GRID[0], request=GRID[0])
    config = _with(predictor.config, lowest)
    reads = [
        list(Predictor(config, predictor.tokenize, predictor.runtime).predict_all(s)) for s in sets
    ]
    scorers = [
        [
            score(config.slot_schema, _tracked(config, read, Thresholds(gate=t, request=t)))
            for read in reads
        ]
        for t in GRID
    ]
    chosen = Thresholds(
        gate=_best(scorers, lambda scorer: scorer.joint_goal_accuracy),
        request=_best(scorers, lambda scorer: scorer.requests.value or 0),
    )
    scale, shift = _platt(judged_changes(config.slot_schema, _tracked(config, reads[-1], chosen)))
    chosen = chosen.model_copy(update={"confidence_scale": scale, "confidence_shift": shift})
    return chosen, [score(config.slot_schema, _tracked(config, read, chosen)) for read in reads]


def _with(config: ModelConfig, thresholds: Thresholds) -> ModelConfig:
    return config.model_copy(update={"thresholds": thresholds})


def _tracked(config: ModelConfig, read: Read, thresholds: Thresholds) -> Iterator[Tracked]:
    config = _with(config, thresholds)
    return ((dialogue, follow(config, found, schema=dialogue.schema)) for dialogue, found in read)


def _best(scorers: list[list[Scorer]], measure: Callable[[Scorer], float]) -> float:
    """Neighbours are averaged in, against the luck of a small set. A tie goes to the middle."""
    figures = [fmean(map(measure, row)) for row in scorers]
    smooth = np.convolve(np.pad(figures, 1, "edge"), [1, 2, 1], "valid").round(6)
    return max(zip(smooth, GRID, strict=True), key=lambda pair: (pair[0], -abs(pair[1] - 0.5)))[1]


def _platt(judged: Iterable[tuple[float, bool]]) -> tuple[float, float]:
    """Fit P(right) = sigmoid(scale * logit(confidence) + shift), held gently to the identity."""
    rows = np.array([(logit(confidence), 1, is_right) for confidence, is_right in judged])
    if len(rows) < _FEWEST_TO_CALIBRATE:
        return 1.0, 0.0
    x, right, identity = rows[:, :2], rows[:, 2], np.array([1.0, 0.0])
    # A logistic loss curves no more than this, so steps by its inverse always descend.
    step = np.linalg.inv(x.T @ x / 4 + np.eye(2))
    weights = identity
    for _ in range(500):
        chance = 1 / (1 + np.exp(-x @ weights))
        weights = weights - step @ (x.T @ (chance - right) + weights - identity)
    return round(float(weights[0]), 3), round(float(weights[1]), 3)
