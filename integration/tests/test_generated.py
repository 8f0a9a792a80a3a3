"""The dialogues that are generated for training."""

from dataclasses import replace

from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.spelling import UNSURE
from jodem_pipelines.generated.__main__ import _without
from jodem_pipelines.generated.requests import RequestLabeller
from jodem_pipelines.generated.templates import HeldOut
from jodem_pipelines.generated.typed import typed_dialogues

SCHEMA = multiwoz_schema()


def test_the_grammar_is_seeded_and_its_labels_are_in_the_states_spelling():
    dialogues = list(typed_dialogues(200, SCHEMA))
    assert dialogues == list(typed_dialogues(200, SCHEMA))
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    labels = {item for turn in turns for item in turn.state.items() if item[1] != UNSURE}
    assert [item for item in labels if SCHEMA.normalise(*item) != item[1]] == []
    assert {key for key, _ in labels} == set(SCHEMA.keys)
    assert [turn.user for turn in turns if {"{", "|", "$"} & set(turn.user)] == []


def test_held_out_utterances_are_screened_as_text_and_as_templates():
    held_out = HeldOut([Conversation("", (Turn("I don't want Thai food.", "Hello!"),))])
    assert held_out.has("I do n't want #RESTAURANT-INFORM-FOOD# food .")
    assert not held_out.has("I want #RESTAURANT-INFORM-FOOD# food .")
    first = Turn("Hi", "hello")
    [kept] = _without(Conversation("", (first, Turn("i dont want thai food"), first)), held_out)
    assert kept.turns == (replace(first, system=""),)


def test_a_request_takes_the_domain_under_discussion():
    state = {("hotel", "area"): "east"}
    turns = Turn("A room in the east", "", state), Turn("What is the postcode?", "Yes.", state)
    labelled = RequestLabeller(SCHEMA, [])(Conversation("", turns))
    assert [turn.requests for turn in labelled.turns] == [(), (("hotel", "postcode"),)]
