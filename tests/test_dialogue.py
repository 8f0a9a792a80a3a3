"""Edits, snapshots and copies of a live dialogue."""

import copy
import json
import pickle

import numpy as np
import pytest

from jodem_dst import JodemError, Tracker
from jodem_dst.core.decisions import Decision, Decisions
from jodem_dst.core.state import Evidence
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.inference.predictor import Predictor
from jodem_dst.model.config import find_config
from jodem_dst.model.folder import ModelConfig

LONG = "We have been walking around all day and it was great fun. " * 15
TURNS = [
    ("I am looking for an expensive Indian restaurant in the west.", ""),
    ("Let me think. \ud83d", "How about Tandoori Palace?"),
    (f"{LONG} Book it for 5 people.", "Well?"),
    ("On Sunday.", "Which day?"),
    ("I also need a train to Ely on the same day.", "It is booked."),
]


def through_json(dialogue):
    return dialogue.tracker.resume(json.loads(json.dumps(dialogue.snapshot(), sort_keys=True)))


def assert_resumes_exactly(live, turns):
    for turn in turns:
        resumed = through_json(live)
        assert resumed.update(*turn) == live.update(*turn)
        assert resumed.snapshot() == live.snapshot()
        for ours, theirs in zip(resumed.memory.caches, live.memory.caches, strict=True):
            np.testing.assert_array_equal(ours, theirs)


def test_a_resumed_dialogue_goes_on_exactly(tracker):
    live = tracker.start()
    for turn in TURNS * 3:
        live.update(*turn)
    live.set("restaurant", "book day", "Monday")
    assert_resumes_exactly(live, TURNS[1:4])
    assert len(json.dumps(live.snapshot())) < 5000


@pytest.mark.parametrize(
    ("name", "switches"),
    [
        ("paper", {}),
        ("default", {"window": 2, "carry_domain": True}),
        ("default", {"window": 2, "heads": "described"}),
    ],
)
def test_every_kind_of_network_resumes_exactly(toy, name, switches):
    from jodem_dst.inference.runtimes.torch import TorchRuntime
    from jodem_dst.training.build import build

    config, schema = find_config(str(toy / f"{name}.json")), multiwoz_schema()
    config = config.model_copy(update={"network": config.network.model_copy(update=switches)})
    network, tokenize = build(config, schema, None)
    model = ModelConfig(library_version="", network=config.network, encoder={}, slot_schema=schema)
    live = Tracker(Predictor(model, tokenize, TorchRuntime(network.eval()))).start()
    sizes = (1, 2, 1, 3, 1, 30, 1, 2, 12, 1, 1)
    assert_resumes_exactly(live, [("a small pizza " * size, "fine") for size in sizes])


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda dialogue: pickle.loads(pickle.dumps(dialogue))]
)
def test_a_copy_goes_on_alike_and_alone(tracker, duplicate):
    dialogue = tracker.start()
    dialogue.update(*TURNS[0])
    twin, before = duplicate(dialogue), dialogue.snapshot()
    update = twin.update(*TURNS[4])
    assert dialogue.snapshot() == before
    assert dialogue.update(*TURNS[4]) == update


@pytest.mark.parametrize("route", [lambda dialogue: dialogue, through_json])
@pytest.mark.parametrize("edit", [None, "ely"])
def test_words_from_before_an_edit_cannot_undo_it(tracker, monkeypatch, route, edit):
    def point_at(turn):
        evidence = Evidence(turn, "user", 3, 10)
        decision = Decision(("train", "destination"), 1, "user", evidence, "Norwich")
        decisions = Decisions({"train": 1}, (decision,))
        monkeypatch.setattr(tracker.predictor, "predict", lambda *turn: ([decisions], turn[-1]))

    dialogue = tracker.start()
    dialogue.update("To Norwich")
    dialogue.set("train", "destination", edit)
    dialogue = route(dialogue)
    point_at(0)
    assert dialogue.update("On Monday").changes == []
    point_at(2)
    assert dialogue.update("To Norwich").state == {"train": {"destination": "norwich"}}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2, "novelty": 1}, "newer release"),
        ({"version": True}, "version"),
        ({"schema_digest": "0" * 16}, "another schema"),
        ({"turn": -1}, "turn"),
        ({"turn": 0}, "turn"),
        ({"now": "soon"}, "no time"),
        ({"recent": [["only one side"]]}, "recent"),
        ({"recent": [["", "x" * 20_001]]}, "20,000"),
        ({"recent": [["", "x"]] * 65, "turn": 65}, "at most 64"),
        ({"domain": [1.0]}, "each domain"),
        ({"domain": [float("nan")] * 7}, "domain"),
        ({"state": {"spa": {"area": "north"}}}, "Unknown domain"),
        ({"state": {"hotel": {"area": "up"}}}, "no value for hotel-area"),
        ({"state": {"hotel": {"name": ["acorn"]}}}, "no value for hotel-name"),
        ({"state": {"hotel": {"stars": 4}}}, "state.hotel.stars"),
        ({"edited": {"hotel": {"area": 9}}}, "edited"),
        ({"encodings": []}, "encodings"),
    ],
)
def test_a_bad_snapshot_is_refused_with_its_cause(tracker, change, cause):
    dialogue = tracker.start()
    dialogue.update("Hello")
    with pytest.raises(JodemError, match=cause):
        tracker.resume(dialogue.snapshot() | change)


def test_junk_in_a_snapshots_state_breaks_no_later_turn(tracker):
    slots = ("book time", "book people", "name")
    state = {"restaurant": dict.fromkeys(slots, "99:x-²")}
    dialogue = tracker.resume(tracker.start().snapshot() | {"state": state})
    update = dialogue.update("Make the table an hour later, for two more people. A taxi at 7.")
    assert update.state["restaurant"]["name"] == "99:x-²"


def test_a_snapshot_and_its_dialogue_do_not_change_each_other(tracker):
    dialogue = tracker.start()
    dialogue.set("hotel", "area", "north")
    resumed = tracker.resume(saved := dialogue.snapshot())
    saved["state"]["hotel"].clear()
    assert dialogue.state == resumed.state == {"hotel": {"area": "north"}}
