"""Schema files, and the labels that logs keep."""

import json
from pathlib import Path

import pytest

from jodem_dst import JodemError
from jodem_dst.core.state import ACTS
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.readers.messages import parse_dialogue
from jodem_dst.data.schemas import read_schema
from jodem_dst.data.slot_kinds import guess_kind

EXAMPLES = Path(__file__).parents[2] / "examples"


def yaml(tmp_path, text):
    (tmp_path / "domain.yml").write_text(text)
    return read_schema(tmp_path / "domain.yml")


def test_a_path_a_string_and_the_data_give_one_schema():
    path = EXAMPLES / "pizza-schema.json"
    schema = read_schema(path)
    assert schema == read_schema(str(path)) == read_schema(json.loads(path.read_text()))
    assert read_schema(schema) is schema


def test_a_rasa_form_is_a_domain_and_a_question_a_description():
    schema = read_schema(EXAMPLES / "rasa-domain.yml")
    assert {key: slot.kind for key, slot in schema.slots.items()} == {
        ("table_form", "cuisine"): "name",
        ("table_form", "num_people"): "count",
        ("table_form", "arrival"): "time",
        ("table_form", "seating"): "closed",
        ("table_form", "high_chair"): "closed",
        ("general", "allergies"): "list",
    }
    assert schema.slots["table_form", "num_people"].description == "How many of you are coming?"
    assert schema.values(("table_form", "high_chair")) == ["yes", "no"]


@pytest.mark.parametrize("form", ["{required_slots: {a: [{type: from_text}]}}", "{a: []}"])
def test_rasa_2s_forms_and_unquoted_values_are_read(tmp_path, form):
    slots = "slots:\n  a: {type: categorical, values: [yes, no, 3, true]}\n  requested_slot:\n"
    schema = yaml(tmp_path, f"{slots}forms:\n  f: {form}\nresponses:\n")
    assert {key: schema.values(key) for key in schema.keys} == {
        ("f", "a"): ["yes", "no", "3", "true"]
    }


def test_our_own_format_may_be_yaml(tmp_path):
    text = "version: 1\ndomains:\n  pet:\n    slots:\n      fed: {kind: closed, values: [yes, no]}"
    assert yaml(tmp_path, text).values(("pet", "fed")) == ["yes", "no"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("slots:\n  a: {type: text}\n  a: {type: bool}", "line 3: not valid YAML .*duplicate key"),
        ("slots:\n\ta: 1", "line 2: not valid YAML"),
        ("slots: !!python/name:os.getcwd", "not valid YAML"),
        ("forms: {f: {required_slots: [a]}}", "the form f needs the slot a"),
        ("slots: {a: {type: categorical}}", "'a'.* needs a list of values"),
        ("slots: {a: {type: boolean}}", "a has the type 'boolean'"),
        ("intents: [greet]", "at least one slot"),
        ("", "must be an object"),
    ],
)
def test_a_bad_domain_file_names_its_fault(tmp_path, text, fault):
    with pytest.raises(JodemError, match=rf"domain\.yml.*{fault}"):
        yaml(tmp_path, text)


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        ({"slots": {"a": {"kind": "date"}}}, "no 'domains'"),
        ({"domains": {"d": {"slots": {"a": {"kind": "day"}}}}}, "domains.d.slots.a.kind: .*'date'"),
        ({"domains": {"d": {"slot": {}}}}, "domains.d.slot: "),
        ({"version": 2, "domains": {}}, "newer format 2"),
        (["a", "b"], "list of SGD's services"),
        (7, "must be an object"),
    ],
)
def test_a_bad_schema_names_its_fault(data, fault):
    with pytest.raises(JodemError, match=fault):
        read_schema(data)


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        (["number_of_days"], "count"),
        (["accountNumber"], "text"),
        (["pickup_city", "City at pick-up time"], "name"),
        (["due", "The date on which it must be paid"], "date"),
        (["max_price"], "amount"),
        (["colour", "Any shade"], "name"),
    ],
)
def test_a_kind_comes_from_the_name_and_then_the_description(texts, kind):
    assert guess_kind(*texts) == kind


KEY = "order", "toppings"


@pytest.mark.parametrize("acts", [{act: act == "no" for act in ACTS}, {"no": True, "yes": False}])
def test_a_log_keeps_acts_refusals_words_and_lists(acts):
    labels = {"acts": acts, "rejected": ((KEY, "egg"),), "words": ((KEY, "eggs"),)}
    turn = Turn("no eggs", "Ham and egg?", {KEY: ["ham"]}, (), domains=("order",), **labels)
    dialogue = Conversation("a", (turn,))
    log = json.loads(json.dumps(dialogue.to_log()))
    assert (log["version"], parse_dialogue(log, "", "")) == (2, dialogue)


def test_a_log_without_them_is_written_as_before():
    log = Conversation("a", (Turn("ham", state={KEY: "ham"}),)).to_log()
    turn = {"speaker": "user", "utterance": "ham", "state": {"order": {"toppings": "ham"}}}
    assert log == {"version": 1, "dialogue_id": "a", "turns": [turn]}


def test_another_programs_keys_of_the_same_names_are_ignored():
    keys = {"acts": ["inform", "bye"], "words": ["hi"], "rejected": False, "domains": 3}
    (turn,) = parse_dialogue([{"speaker": "user", "utterance": "hi", **keys}], "", "").turns
    assert turn == Turn("hi")
