import json
from dataclasses import replace

import pytest

from corpus.multiwoz.corrections import apply, original_ids, read_corpus, read_labels
from corpus.multiwoz.relabel import choose, make_entry, record, score, short_name, write_sheets
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.readers import read_dialogues
from jodem_dst.errors import JodemError

AREA, NAME, PARKING = ("hotel", "area"), ("hotel", "name"), ("hotel", "parking")
FIRST = {AREA: "centre"}
NAMED = FIRST | {NAME: "avalon"}
DIALOGUE = Conversation(
    "A1.json",
    (
        Turn("A central room, near the Blue Door.", "", {AREA: "center"}),
        Turn("Has it got parking?", "Try the Avalon.", FIRST | {PARKING: "yes"}),
        Turn("Fine.", "It has not.", NAMED | {PARKING: "yes"}),
    ),
    "validation",
)
PREDICTED = [FIRST, NAMED, NAMED]


@pytest.fixture
def answer(tmp_path):
    write_sheets({"check": [make_entry(DIALOGUE, "check", PREDICTED)]}, tmp_path)

    def run(text):
        (tmp_path / "check-01.answer").write_text(text)
        record("check-01", tmp_path, tmp_path)
        return read_labels(tmp_path)["A1.json"]

    return run


def unified(path, dialogue):
    path.write_text(json.dumps([dialogue.to_log() | {"dialogue_id": "7", "original_id": "A1"}]))
    return path


def test_short_names_are_distinct():
    keys = multiwoz_schema().keys
    assert len(set(map(short_name, keys))) == len(keys)


def test_a_sheet_shows_the_model_only_where_it_differs():
    lines = make_entry(DIALOGUE, "check", PREDICTED).render().splitlines()
    assert lines[1].endswith("Door. [L h.area=centre]")
    assert lines[3].endswith("[L h.parking=yes] [M h.name=avalon]")


def test_choose_takes_the_most_disputed_and_keeps_the_splits_apart():
    splits = ["train"] * 30 + ["validation"] * 4 + ["test"]
    dialogues = [replace(DIALOGUE, id=str(i), split=split) for i, split in enumerate(splits)]
    predictions = {dialogue.id: PREDICTED for dialogue in dialogues} | {"7": [{}, {}, NAMED]}
    predictions["7"][0] = {AREA: "north", NAME: "cityroomz"}
    chosen = choose(dialogues, predictions, {"30"}, train=4, validation=9)
    ids = {split: {entry.id for entry in entries} for split, entries in chosen.items()}
    assert (ids["check"], ids["validation"]) == ({"30"}, {"31", "32", "33"})
    assert len(ids["train"]) == 4
    assert "7" in ids["train"]


def test_sheets_hold_forty_dialogues(tmp_path):
    entries = [make_entry(DIALOGUE, "train", PREDICTED)] * 41
    assert write_sheets({"train": entries}, tmp_path) == ["train-01", "train-02"]


def test_an_id_alone_keeps_the_labels(answer):
    assert answer("A1").states()[-1] == DIALOGUE.turns[-1].state


def test_a_turn_is_replaced_whole_and_a_later_repeat_is_dropped(answer):
    changes = answer("A1 | 1 M").changes
    assert changes == {0: {"hotel-area": "centre"}, 1: {"hotel-name": "avalon"}}


def test_a_value_can_be_withdrawn_and_a_turn_emptied(answer):
    assert answer("A1 | 1 | 2 L; h.area=-").states()[1:] == [FIRST, {NAME: "avalon"}]


def test_a_value_asked_about_is_kept_apart(answer):
    labels = answer("A1 | 1 L; M; h.parking=yes?")
    assert labels.states()[-1] == NAMED
    assert labels.states(asked=True)[-1] == NAMED | {PARKING: "yes"}


def test_a_name_outside_the_database_may_be_one_that_was_said(answer):
    assert answer("A1 | 0 x.destination=blue door").changes[0] == {"taxi-destination": "blue door"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "missing"),
        ("A1\nA1", "twice"),
        ("A1 | 3 M", "from 0 to 2"),
        ("A1 | 1 M | 1 L", "once"),
        ("A1 | 1 h.colour=red", "Slots"),
        ("A1 | 1 h.area=moon", "no value"),
        ("A1 | 1 h.name=red door", "neither known nor said"),
    ],
)
def test_a_bad_answer_writes_nothing(answer, tmp_path, text, message):
    with pytest.raises(JodemError, match=message):
        answer(text)
    assert not read_labels(tmp_path)


def test_labels_apply_by_original_id(answer, tmp_path):
    answer("A1 | 1 M")
    path = unified(tmp_path / "corpus.json", DIALOGUE)
    for splits in (
        apply(read_corpus(path), tmp_path),
        apply(read_dialogues(path), tmp_path, ids=original_ids(path)),
        apply([replace(DIALOGUE, id="A1"), replace(DIALOGUE, id="B2")], tmp_path),
    ):
        (dialogue,) = splits["check"]
        assert [turn.state for turn in dialogue.turns] == PREDICTED


def test_a_dialogue_of_another_length_is_left_out(answer, tmp_path):
    answer("A1")
    with pytest.warns(UserWarning, match="left out"):
        assert not apply([replace(DIALOGUE, turns=DIALOGUE.turns[:2])], tmp_path)["check"]


def test_score_reports_before_and_after(answer, tmp_path):
    answer("A1 | 1 M")
    (clean,) = apply([DIALOGUE], tmp_path)["check"]
    old = unified(tmp_path / "old.json", DIALOGUE)
    gold = unified(tmp_path / "gold.json", replace(clean, split="validation"))
    assert score(old, gold, tmp_path).splitlines()[1:3] == ["0.0 2.1", "100.0 relabelled"]
