"""What each release stored must open in every later one, and give the result that it gave.

`v1/` holds files exactly as the release e252df6 wrote them. Never write them again.
"""

import json
from pathlib import Path

import pytest

from jodem_dst import Tracker

V1 = Path(__file__).parent / "v1"


def assert_holds(new, old):
    """Later releases may add keys, and probabilities vary a little between processors."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (pytest.approx(old, abs=0.02) if isinstance(old, float) else old)


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_a_v1_model_tracks_a_v1_log_as_it_did(jodem, precision):
    options = "--model", V1 / "model", "--device", "cpu", "--precision", precision
    result = jodem("track", V1 / "log.jsonl", "--json", *options)
    then = [json.loads(line) for line in (V1 / "tracked.jsonl").read_text().splitlines()]
    assert_holds(result.lines(), then)
    assert [row["state"] for row in result.lines()] == [row["state"] for row in then]
    assert "Rebuilding" not in result.err


def test_a_v1_logs_labels_are_read(jodem):
    figures = jodem("evaluate", V1 / "log.jsonl", "--model", V1 / "model", "--json").json()
    assert_holds(figures, {"joint_goal_accuracy": 100.0, "request_f1": 100.0, "turns": 15})


def test_a_v1_convlab_state_goes_on_as_it_did(convlab):
    from jodem_dst.convlab import JoDeMDST

    dst = JoDeMDST(V1 / "model", "cpu")
    dst.state = json.loads((V1 / "dst-state.json").read_text())
    then = json.loads((V1 / "dst-state-next.json").read_text())
    del then["jodem"]  # The tracker's own notes are migrated.
    assert_holds(dst.update_turn("which topping", "with ham"), then)


def test_a_v1_schema_and_config_train(jodem, toy, tmp_path, monkeypatch):
    monkeypatch.chdir(toy)  # The config names the tiny encoder by a relative path.
    options = "--schema", V1 / "schema.json", "--config", V1 / "config.json", "--device", "cpu"
    result = jodem("train", "train.jsonl", "--out", tmp_path / "model", *options)
    assert result.status == 0, result.err
    dialogue = Tracker.load(tmp_path / "model", "cpu").start()
    assert dialogue.update("a small pizza").state == {"order": {"size": "small"}}
    dialogue.set("order", "size", "big")
    dialogue.set("order", "time", "7 pm")
    assert dialogue.state == {"order": {"size": "large", "time": "19:00"}}


def test_a_v1_models_names_still_mend_slips():
    schema = Tracker.load(V1 / "model", "cpu").schema
    assert schema.normalise(("order", "topping"), "ftea") == "feta"
