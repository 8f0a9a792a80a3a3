"""Exported graphs against the network that they stand for."""

import json
from pathlib import Path

import numpy as np
import pytest

from jodem_dst import Tracker
from jodem_dst.data.dialogues import Turn
from jodem_dst.model.scores import DescribedScores
from tests.tiny import PIZZERIA

STORED = [Path(__file__).parents[1] / "released/v1/model", Path(__file__).with_name("described")]
TURNS = [Turn("a small pizza " * (n % 4) + "with ham", "fine " * (n % 3)) for n in range(10)]


def logits(folder, precision):
    """Little in a tiny model is large enough to be quantised, so 8 bits should change little."""
    predictor = Tracker.load(folder, "cpu", precision=precision).predictor
    for scores in predictor.runtime.steps(predictor.tokenize.conversation(TURNS)):
        if isinstance(scores, DescribedScores):
            order = scores.active.argsort()
            scores = [scores.relevance / 200, scores.acts, *(s[order] for s in scores[1:-1])]
        yield from (score.clip(-100).ravel() for score in scores)


def assert_graphs_are_the_network(folder):
    ours, theirs = (np.concatenate([*logits(folder, p)]) for p in ("int8", "fp32"))
    np.testing.assert_allclose(ours, theirs, atol=2e-3)


@pytest.mark.parametrize("folder", STORED, ids=["learned", "described"])
def test_a_stored_graph_is_the_network_unless_its_version_was_raised(folder):
    assert_graphs_are_the_network(folder)


def test_a_new_graph_of_learned_slots_is_the_network(toy_model):
    assert_graphs_are_the_network(toy_model)


def test_described_slots_learn_export_and_lend_their_graphs(jodem, toy, tmp_path, monkeypatch):
    config = json.loads((toy / "default.json").read_text())
    config["network"]["heads"] = "described"
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "schema.json").write_text(json.dumps(PIZZERIA))
    train = ["train", toy / "train.jsonl", "--config", tmp_path / "config.json", "--device=cpu"]
    train += ["--schema", tmp_path / "schema.json"]
    assert jodem(*train, "--out", tmp_path / "first", "--epochs=8").status == 0
    assert_graphs_are_the_network(tmp_path / "first")

    monkeypatch.setattr("jodem_dst.model.export.export", None)
    again = jodem(*train, "--out", tmp_path / "next", "--epochs=2", "--init", tmp_path / "first")
    assert again.status == 0
    figures = jodem("evaluate", toy / "test.jsonl", "--model", tmp_path / "next", "--json").json()
    assert figures["joint_goal_accuracy"] > 90
