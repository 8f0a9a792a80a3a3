"""Thresholds and calibration, on predictions that are set by the test."""

import pytest

from jodem_dst.core.state import Evidence
from jodem_dst.core.update import Decision, Decisions
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.probabilities import logit, sigmoid
from jodem_dst.training.tuning import tune

AREA = "hotel", "area"


def tuned(tracker, monkeypatch, cases):
    """Each case is the gate of a decision that is 99% sure, and whether its label agrees."""

    def predict_all(_, conversations):
        for conversation, (gate, _) in zip(conversations, cases, strict=True):
            decision = Decision(AREA, gate, "value", Evidence(0), "north", confidence=0.99)
            yield conversation, [[Decisions({"hotel": 1.0}, (decision,))]]

    monkeypatch.setattr(Predictor, "predict_all", predict_all)
    turns = (Turn("up there", "", {AREA: "north"} if is_right else {}) for _, is_right in cases)
    return tune(tracker.predictor, [[Conversation("", (turn,)) for turn in turns]])


@pytest.mark.parametrize(("wrong", "right"), [(0.17, 0.37), (0.62, 0.83)])
def test_the_gate_threshold_parts_right_decisions_from_wrong(tracker, monkeypatch, wrong, right):
    thresholds, [scorer] = tuned(tracker, monkeypatch, [(wrong, False), (right, True)] * 5)
    assert wrong < thresholds.gate < right
    assert scorer.joint_goal_accuracy == 100


def test_confidence_is_brought_to_the_share_that_is_right(tracker, monkeypatch):
    thresholds, _ = tuned(tracker, monkeypatch, [(0.9, n % 4 > 0) for n in range(200)])
    calibrated = sigmoid(thresholds.confidence_scale * logit(0.99) + thresholds.confidence_shift)
    assert calibrated == pytest.approx(0.75, abs=0.02)
