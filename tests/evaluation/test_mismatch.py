"""What `evaluate` and `probe` do when a file and the model differ."""

import json

import pytest

from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.evaluation.mismatch import other_slots
from jodem_dst.evaluation.scope import Scope

COMMANDS = [["evaluate"], ["probe", "--ratio", 0]]


def write(path, text, state, speaker="user"):
    turn = {"speaker": speaker, "utterance": text, "state": state}
    path.write_text(json.dumps([{"turns": [turn]}]))
    return path


@pytest.mark.parametrize("command", COMMANDS)
def test_a_right_answer_is_right_however_it_is_labelled(jodem, tmp_path, command):
    state = {"Train": {"destination": "Ely", "leaveAt": "7:30 pm", "day": "not mentioned"}}
    path = write(tmp_path / "log.json", "A train to Ely, leaving at 7:30 pm", state, "Ann")
    result = jodem(*command, path, "--json", "--user-name", "Ann")
    assert (result.json()["joint_goal_accuracy"], result.err) == (100, "")


@pytest.mark.parametrize("command", COMMANDS)
def test_other_slots_and_unknown_text_are_said(jodem, tmp_path, command):
    path = write(tmp_path / "log.json", "我想订一辆出租车", {"cab": {"seats": "2"}})
    said = jodem(*command, path, "--json").err
    assert "the model lacks: cab-seats" in said
    assert "tokens are unknown" in said


@pytest.mark.parametrize("command", COMMANDS)
def test_a_corpus_is_scored_on_its_own_slots(jodem, tmp_path, command):
    state = {"train": {"destination": "ely"}}
    path = write(tmp_path / "dialogues.json", "A train to Ely on Friday", state)
    assert jodem(*command, path, "--json").json()["joint_goal_accuracy"] == 0
    ontology = {"state": {"train": {"destination": "", "departure": ""}}}
    (tmp_path / "ontology.json").write_text(json.dumps(ontology))
    result = jodem(*command, path, "--json")
    assert result.json()["joint_goal_accuracy"] == 100
    assert "only the 2 of the model's 30 slots" in result.err


def test_a_slot_keeps_the_values_that_it_shares_with_one_that_goes():
    known, key = multiwoz_schema(), ("restaurant", "area")
    narrow = Scope(known, [key]).schema
    assert narrow.normalise(key, "Center") == "centre"
    assert "No longer tracked: attraction-area" in other_slots(narrow, known)[0]
    assert other_slots(known, known) == []
