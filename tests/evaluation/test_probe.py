import json
from dataclasses import replace
from random import Random

import pytest

from jodem_dst.core.state import Update, nest
from jodem_dst.data.augmentation.names import made_up_name
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.readers import read_dialogues
from jodem_dst.evaluation.probe.counterfactuals import substituted
from jodem_dst.evaluation.probe.diagnostics import calibration
from jodem_dst.evaluation.probe.errors import ErrorSpread, avalanche

SCHEMA = multiwoz_schema()
NAME, TO, AREA = ("hotel", "name"), ("taxi", "destination"), ("hotel", "area")
PARKING = "hotel", "parking"
FIRST = {NAME: "ashley hotel", AREA: "north", PARKING: "yes"}
STAY = Conversation(
    "stay",
    (
        Turn("I want the Ashley Hotel, with parking.", "", FIRST),
        Turn("A taxi to the hotel.", "Ashley Hotel is booked.", FIRST | {TO: "ashley hotel"}),
    ),
)


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log.jsonl").write_text(json.dumps(STAY.to_log()))
    return tmp_path / "log.jsonl"


@pytest.mark.parametrize(("joint", "slots", "alpha"), [(49.2, 96.94, 0.932), (63.2, 98.63, 0.949)])
def test_the_avalanche_coefficient_of_trade_and_trippy(joint, slots, alpha):
    assert avalanche(joint, slots, 7) == pytest.approx(alpha, abs=0.001)


@pytest.mark.parametrize("source", ["ontology", "unseen"])
def test_text_states_and_copies_change_together(source):
    changed = substituted(STAY, SCHEMA, source, 100, 0)
    first, second = changed.turns
    new = first.state[NAME]
    assert new != "ashley hotel"
    assert (new in SCHEMA.values(NAME)) == (source == "ontology")
    assert new in first.user.lower()
    assert new in second.system.lower()
    assert second.state == FIRST | {NAME: new, TO: new}  # The area is not in the text, so it stays.
    assert (
        changed
        == substituted(STAY, SCHEMA, source, 100, 0)
        != substituted(STAY, SCHEMA, source, 100, 1)
    )
    assert substituted(STAY, SCHEMA, source, 0, 0) == STAY


def test_a_value_that_is_labelled_before_it_is_said_stays():
    early = replace(STAY, turns=(replace(STAY.turns[0], user="That one."), STAY.turns[1]))
    assert substituted(early, SCHEMA, "unseen", 100, 0) == early


def test_training_and_the_probe_share_no_made_up_name():
    training, probe = (
        {made_up_name("x", Random(seed), held_out=flag) for seed in range(500)}
        for flag in (False, True)
    )
    assert training.isdisjoint(probe)


def test_a_planted_error_is_followed_into_a_copy():
    def replay(meddle):
        first = {NAME: "ashley hotel"}
        kept = meddle(1, first) if meddle else first
        states = first, {**kept, TO: kept[NAME]}
        return [Update(n, nest(state), [], [], [], "", {}) for n, state in enumerate(states)]

    spread = ErrorSpread(SCHEMA, 0)
    spread.add(STAY, replay)
    result = spread.result()
    assert (result["mean_life"], result["never_mended"], result["mean_slots_spoiled"]) == (
        1,
        100,
        1,
    )
    assert result["joint_goal_accuracy_with_true_previous_state"] == 50
    assert [row["joint_goal_accuracy"] for row in result["by_turn"]] == [0, 0]


def test_calibration_weighs_each_bin_by_its_size():
    judged = [(0.9, True), (0.9, True), (0.9, False), (0.2, False)]
    error = calibration(judged)["expected_calibration_error"]
    assert error == pytest.approx(0.75 * (0.9 - 2 / 3) + 0.25 * 0.2)


def test_a_probe_gives_figures_a_report_and_corpora(jodem, toy, toy_model, tmp_path):
    corpus, before = toy / "test.jsonl", (toy / "test.jsonl").read_bytes()
    options = "--model", toy_model, "--report", tmp_path / "r.html", "--save", tmp_path / "saved"
    result = jodem("probe", corpus, "--json", "--slot", "order-topping", *options).json()
    rows = result["substitution"]["ontology"]
    assert [row["ratio"] for row in rows] == [0, 10, 20, 30, 50, 80, 90, 100]
    assert rows[0]["labels_changed"] == 0 < rows[4]["labels_changed"] < rows[-1]["labels_changed"]
    assert min(rows[-1][name] for name in ("kept", "gate_accuracy", "value_accuracy")) > 90
    assert sum(value["share"] for value in rows[0]["values"].values()) == pytest.approx(100)
    after = result["attention"]["after"]
    assert after["weights"].index(max(after["weights"])) == after["tokens"].index("with") + 1
    assert (tmp_path / "r.html").read_text().count("<img") == 8
    assert len(list(read_dialogues(tmp_path / "saved" / "unseen-50.jsonl"))) == 20
    assert corpus.read_bytes() == before


def test_the_table_has_every_analysis(jodem, log):
    shown = jodem("probe", log, "--ratio", 100).out
    assert all(part in shown for part in ("unseen", "Gate", "Avalanche", "calibration error"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--ratio", 101], "from 0 to 100"),
        (["--slot", "hotel-view"], "hotel-area"),
        (["--slot", "hotel-parking"], "no values to substitute"),
        (["--tracker", "no.such.Tracker"], "class path"),
        (["--tracker", "pathlib.Path"], "not a tracker"),
    ],
)
def test_bad_options_name_their_cause(jodem, log, options, cause):
    assert cause in jodem("probe", log, *options).refusal()


def test_a_corpus_without_labels_is_refused(jodem, tmp_path):
    (tmp_path / "log.txt").write_text("User: hello")
    assert "'state' label" in jodem("probe", tmp_path / "log.txt").refusal()
