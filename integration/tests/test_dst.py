"""What ConvLab asks of a word-level tracker."""

import copy
import json
import pickle

import pytest

from jodem_dst import JodemError
from jodem_dst.core.state import flatten
from jodem_dst.model.scores import INTENTS

OPENING = "I want a cheap restaurant in the east."
OFFER = [["recommend", "restaurant", "name", "the missing sock"]]
CONSENT = "Sounds good, book it for 2 people. What is the postcode?"


def test_it_is_a_dst_with_every_slot_in_ontology_order(dst):
    from convlab.dst import DST
    from convlab.util import load_ontology

    assert isinstance(dst, DST)
    assert json.dumps(dst.state["belief_state"]) == json.dumps(load_ontology("multiwoz21")["state"])


def test_update_needs_no_history_and_gives_acts(dst):
    state = dst.update(OPENING)
    assert state is dst.state
    assert sorted(state["user_action"]) == [
        ["inform", "restaurant", "area", "east"],
        ["inform", "restaurant", "price range", "cheap"],
    ]
    assert dst.update("Where is the police station?")["user_action"] == [
        ["request", "police", "address", ""]
    ]


def test_an_offer_in_acts_is_read(dst):
    dst.update(OPENING)
    dst.state["history"] += [["sys", OFFER], ["user", CONSENT]]
    state = dst.update(CONSENT)
    assert state["belief_state"]["restaurant"]["name"] == "the missing sock"
    assert state["request_state"] == {"restaurant": {"postcode": 0}}


@pytest.mark.parametrize("route", ["json", "cache", "deepcopy", "pickle"])
def test_a_saved_state_is_all_that_a_dialogue_needs(dst, tracker, route):
    dst.update_turn(None, OPENING)
    dst.update_turn("How about The Missing Sock?", "Let me think.")
    twin = type(dst)(tracker)
    twin.update("A train to Ely.")
    if route == "deepcopy":
        twin = copy.deepcopy(dst)
    else:
        twin.from_cache(json.loads(json.dumps(dst.state)) if route == "json" else dst.to_cache())
        twin = pickle.loads(pickle.dumps(twin)) if route == "pickle" else twin
    assert twin.update_turn("Well?", CONSENT) == dst.update_turn("Well?", CONSENT)


def test_an_edit_of_the_belief_state_is_kept_and_told(dst):
    dst.update(OPENING)["belief_state"]["restaurant"]["area"] = "west"
    state = dst.update_turn("Which food?", "Thai.")
    assert state["belief_state"]["restaurant"]["area"] == "west"
    assert ["inform", "restaurant", "area", "west"] in state["user_action"]


@pytest.mark.parametrize(
    "bad", [[["inform", "hotel", "area", "east"]], "x" * 30_000], ids=["acts", "long"]
)
def test_a_failed_update_changes_nothing(dst, bad):
    before = copy.deepcopy(dst.update(OPENING))
    with pytest.raises(JodemError):
        dst.update(bad)
    assert dst.state == before


@pytest.mark.parametrize("kept", [0, 1, 2, 3])
def test_a_trimmed_history_still_gives_the_last_offer(dst, kept):
    history = dst.update_turn(None, OPENING)["history"]
    history[:] = [*history, ["sys", OFFER], ["user", CONSENT]][-2 - kept :]
    assert dst.update(CONSENT)["belief_state"]["restaurant"]["name"] == "the missing sock"
    assert (dst.state["jodem"]["turn"], history.count(["user", CONSENT])) == (2, 1)


def test_a_slot_outside_the_schema_is_passed_on_and_is_no_act(dst):
    dst.update(OPENING)["belief_state"]["restaurant"]["view"] = "river"
    with pytest.warns(UserWarning, match="restaurant-view"):
        state = dst.update_turn("Which food?", "Thai.")
    assert state["user_action"] == [["inform", "restaurant", "food", "thai"]]
    assert state["belief_state"]["restaurant"]["view"] == "river"


def test_any_key_may_be_missing_and_a_malformed_one_changes_nothing(dst):
    whole = copy.deepcopy(dst.update(OPENING))
    wanted = dst.update(CONSENT)["belief_state"]["restaurant"]["area"]
    for key in whole:
        dst.state = copy.deepcopy({name: part for name, part in whole.items() if name != key})
        assert dst.update(CONSENT).keys() == whole.keys()
        assert dst.state["belief_state"]["restaurant"]["area"] == wanted == "east"
    spoilt = [{key: 7} for key in ("belief_state", "request_state", "entropy", "jodem")]
    spoilt += [{"history": ()}, {"history": ["hi"]}, {"jodem": whole["jodem"] | {"recent": 7}}]
    for part in spoilt:
        dst.state = copy.deepcopy(whole | part)
        with pytest.raises(JodemError):
            dst.update(CONSENT)
        assert dst.state == whole | part


def test_convlabs_default_state_is_taken_up_in_place(dst):
    from convlab.util.multiwoz.state import default_state

    dst.state = given = default_state()
    presets = flatten(given["belief_state"])
    assert dst.update(OPENING) is given
    assert flatten(given["belief_state"]).items() > presets.items()


def test_a_turn_that_only_names_a_domain_is_a_bare_inform(dst):
    acts = dst.update("I need a place to stay")["user_action"]
    assert acts == [["inform", "hotel", "", ""]]
    dst.init_session()
    assert dst.update("I need a hotel")["user_action"] == acts


@pytest.mark.parametrize("text", ["Hello", "", "🎉", "I need a train", "Thanks!", "Bye"])
def test_no_opening_leaves_ddpt_with_nothing_to_read(dst, text):
    from convlab.policy.vector.vector_nodes import VectorNodes

    class FewActs(VectorNodes):
        def load_action_dicts(self):
            self.da_voc = self.da_voc_opp = [("general", i, "none", "none") for i in INTENTS]
            self.generate_dict()

    vectoriser = FewActs()
    vectoriser.state_vectorize(dst.update(text))
    assert vectoriser.kg_info


def test_vector_uncertainty_reads_the_confidences(dst):
    from convlab.policy.vector.vector_uncertainty import VectorUncertainty

    class OneAct(VectorUncertainty):
        def load_action_dicts(self):
            self.da_voc = self.da_voc_opp = [("restaurant", "inform", "area", "1")]
            self.generate_dict()

    vectoriser = OneAct(confidence_thresholds={}, use_state_total_uncertainty=True)
    state = dst.update(OPENING)
    sure = state["belief_state_probs"]["restaurant"]["area"]["inform"]
    assert 0.5 < sure < 1
    doubt = state["entropy"]["restaurant"]["area"]
    assert 0 < doubt < 1
    assert {sure, doubt} <= set(vectoriser.state_vectorize(state)[0])
    assert dst.update("Thank you.")["entropy"]["restaurant"]["area"] == doubt


def test_it_serves_another_schema(dst, toy_model):
    state = type(dst)(toy_model).update("a small pizza")
    assert state["belief_state"] == {"order": {"size": "small", "topping": ""}}


def test_the_probe_takes_a_class_path(jodem, data):
    corpus = data("original-format/unified_sample.json")
    ours, theirs = (
        jodem("probe", corpus, "--ratio", 100, "--json", *options).json()
        for options in ([], ["--tracker", "jodem_dst.convlab.JoDeMDST"])
    )
    assert theirs["joint_goal_accuracy"] == pytest.approx(ours["joint_goal_accuracy"], abs=2)
    assert theirs["error_spread"]["planted"] == ours["error_spread"]["planted"] > 0
    assert theirs["attention"] is theirs["substitution"]["unseen"][1]["gate_accuracy"] is None
    acts_only = jodem("probe", corpus, "--tracker", "convlab.dst.rule.multiwoz.RuleDST")
    assert "reads text" in acts_only.refusal()


def test_convlabs_own_evaluation_reads_our_predictions(jodem, data):
    from convlab.dst.evaluate_unified_datasets import evaluate

    corpus = data("multiwoz24/data.zip")
    ours = jodem("evaluate", corpus, "--split=validation", "--json", "--predictions=p.json").json()
    assert 100 * evaluate("p.json")["accuracy"] == pytest.approx(ours["joint_goal_accuracy_exact"])


def test_a_new_session_is_empty(dst):
    assert flatten(dst.update(OPENING)["belief_state"])
    dst.init_session()
    assert not flatten(dst.update("Hello.")["belief_state"])
