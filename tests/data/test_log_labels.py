"""Labels as people write them, and what `train` may learn from."""

import json
from dataclasses import replace
from datetime import datetime

import pytest

from jodem_dst import JodemError
from jodem_dst.data.labels import Labels
from jodem_dst.data.readers.messages import parse_dialogue
from jodem_dst.data.schemas import read_schema
from jodem_dst.training.data import gather

SLOTS = {
    "price range": {"kind": "closed", "values": ["cheap", "dear"]},
    "sauce": {"kind": "closed", "values": ["red", "none"]},
    "boxed": {"kind": "closed", "values": ["yes", "no"]},
    "people": {"kind": "count"},
    "time": {"kind": "time"},
    "day": {"kind": "date"},
    "tip": {"kind": "amount"},
    "toppings": {"kind": "list"},
    "code": {"kind": "text"},
}
SCHEMA = read_schema({"domains": {"order": {"slots": SLOTS, "requests": ["phone"]}}})
SCORING = Labels.for_scoring(SCHEMA, datetime(2026, 3, 2, 9))


def line(state, text="a pizza", **more):
    return {"turns": [{"speaker": "user", "utterance": text, "state": state, **more}]}


def log(*arguments, **more):
    return parse_dialogue(line(*arguments, **more), "log", "1")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ({"Price_Range": "Cheap"}, {"price range": "cheap"}),
        ({"priceRange": "don't care"}, {"price range": "dontcare"}),
        ({"people": "Not mentioned", "time": "none", "code": "N/A", "tip": " "}, {}),
        ({"sauce": "None"}, {"sauce": "none"}),
        ({"boxed": True, "people": 4.0}, {"boxed": "yes", "people": "4"}),
        ({"boxed": "false", "people": "4.0"}, {"boxed": "no", "people": "4"}),
        ({"time": ["7:30 pm", "8 pm"], "people": "4.00"}, {"time": "19:30|20:00", "people": "4"}),
        ({"time": "7:30 pm|8 pm"}, {"time": "19:30|20:00"}),
        ({"day": "tomorrow", "tip": "$2.50"}, {"day": "2026-03-03", "tip": "2.50 USD"}),
        ({"toppings": "Ham, olives"}, {"toppings": ["ham", "olives"]}),
        ({"code": "Ab-4.0", "people": "lots"}, {"code": "Ab-4.0", "people": "lots"}),
        ({"Colour": "Red"}, {"Colour": "Red"}),
    ],
)
def test_a_logs_labels_are_read_as_meant(written, meant):
    [turn] = SCORING(log({"Order": written}, requests=[["ORDER", "Phone"]])).turns
    assert turn.state == {("order", slot): value for slot, value in meant.items()}
    assert turn.requests == (("order", "phone"),)


def test_a_corpus_keeps_its_labels():
    corpus = log({"Order": {"time": "7:30 pm"}}, dialogue_acts={})
    assert SCORING(corpus) == corpus != SCORING(replace(corpus, is_corpus=False))


def test_two_values_under_two_spellings_are_refused():
    with pytest.raises(JodemError, match="order-people in two ways"):
        SCORING(log({"order": {"people": 2, "People": 3}}))


def write(path, *records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def test_training_takes_one_spelling_of_each_name_and_value(tmp_path):
    first = {"Order": {"Pick-up": "7:30 pm", "people": "4.0", "sauce": "none"}}
    second = {"order": {"pick_up": "19:00", "people": "2", "size": "none", "note": "not given"}}
    path = write(tmp_path / "log.jsonl", line(first, "no sauce"), line(second))
    assert [d.turns[0].state for d in gather(path, [], [], "utf-8").training] == [
        {("order", "pick_up"): "19:30", ("order", "people"): "4", ("order", "sauce"): "none"},
        {("order", "pick_up"): "19:00", ("order", "people"): "2"},
    ]


def test_no_extra_dialogue_is_one_that_validates(tmp_path):
    state = {"order": {"people": "2"}}
    held = line(state, "We're two.") | {"data_split": "validation"}
    path = write(tmp_path / "log.jsonl", line(state), held)
    other = write(tmp_path / "other.jsonl", line(state, "two of us"), line(state))
    texts = "we 're two .", "Two of us", "a pair"
    extra = write(tmp_path / "extra.jsonl", *(line(state, text) for text in texts))
    data = gather(path, [extra], [other], "utf-8")
    assert [dialogue.turns[0].user for dialogue in data.training] == ["a pizza", "a pair"]
    assert "holds 1 of the dialogues" in data.notes[0]
    assert "Left out 2" in data.notes[1]
