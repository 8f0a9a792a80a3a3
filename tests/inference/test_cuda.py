"""CUDA against the CPU. `pytest -k cuda` runs these, and the pipeline's."""

import subprocess
import sys
from pathlib import Path

import pytest

from jodem_dst import Tracker
from jodem_dst.data.readers import read_dialogues

pytestmark = pytest.mark.usefixtures("cuda")
SAMPLE = Path(__file__).parents[2] / "examples" / "sample.txt"


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_tracking_on_cuda_agrees_with_the_cpu(fp32, precision):
    tracker, dialogues = Tracker.load(precision=precision), list(read_dialogues(SAMPLE))
    assert tracker.predictor.runtime.device.type == "cuda"
    for recorded, ours, theirs in zip(
        dialogues, tracker.track(dialogues), fp32.track(dialogues), strict=True
    ):
        dialogue = tracker.start()
        live = [dialogue.update(turn.user, turn.system).state for turn in recorded.turns]
        assert live == [u.state for u in ours] == [u.state for u in theirs]


def test_training_on_cuda_learns_as_well_as_on_the_cpu(jodem, toy, toy_model, tmp_path):
    # Accelerate keeps one device for a process, and this one has trained on the CPU.
    command = ["train", toy / "train.jsonl", "--out", tmp_path / "m", "--device", "cuda"]
    subprocess.run(
        [sys.executable, "-m", "jodem_dst", *command, "--config", toy / "default.json"], check=True
    )
    ours, theirs = (
        jodem("evaluate", toy / "test.jsonl", "--json", "--model", model).json()
        for model in (tmp_path / "m", toy_model)
    )
    assert ours["joint_goal_accuracy"] == pytest.approx(theirs["joint_goal_accuracy"], abs=10)
