"""Lists, refusals, acts, relative changes and edits, through `apply`."""

from datetime import datetime

import pytest

from jodem_dst import JodemError
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Evidence
from jodem_dst.core.update import Decision, Decisions, Rejection, apply, rejected

DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
VISIT = {
    "doctor": {"values": ["dr patel"]},
    "day": {"kind": "closed", "values": DAYS},
    "pet": {"kind": "closed", "values": ["cat", "dog"]},
    "area": {"kind": "closed", "values": ["centre", "north"], "paraphrase": False},
    "insured": {"kind": "closed", "values": ["yes", "no"]},
    "people": {"kind": "count", "max": 8},
    "time": {"kind": "time"},
    "needs": {"kind": "list"},
}
RIDE = {"day": VISIT["day"], "time": VISIT["time"]}
SCHEMA = Schema(domains={"visit": {"slots": VISIT}, "ride": {"slots": RIDE}})
DOCTOR, DAY, PET, AREA, INSURED, PEOPLE, TIME, NEEDS, RIDE_DAY, RIDE_TIME = SCHEMA.keys


def span(key, words, said=None, turn=0, **fields):
    start = (said := said or words).index(words)
    evidence = Evidence(turn, "user", start, start + len(words))
    return Decision(key, 0.9, "user", evidence, words, context=said, **fields)


def named(key, value, said, words=None):
    start = said.index(words or said)
    evidence = Evidence(0, "user", start, start + len(words or said))
    return Decision(key, 0.9, "value", evidence, value, context=said, words=words)


def copied(key, source, said=""):
    return Decision(key, 0.9, "copy", Evidence(0, source=source), context=said)


def refuse(key, words):
    return Rejection(key, words, Evidence(0, "user"))


def step(state, *slots, acts=(), rejections=(), **options):
    decisions = Decisions({"visit": 0.8, "ride": 0.2}, slots, acts=acts, rejections=rejections)
    return apply(state, decisions, SCHEMA, **options)


def test_a_list_gains_new_items_and_the_old_list_stays():
    previous = {NEEDS: ["jabs"]}
    state, [change] = step(previous, span(NEEDS, "x", items=("the Jabs", "X-ray")))
    assert (state, change.old) == ({NEEDS: ["jabs", "x-ray"]}, ["jabs"])
    assert previous == {NEEDS: ["jabs"]}
    assert step({NEEDS: "dontcare"}, span(NEEDS, "jabs"))[0] == previous
    assert step(previous, named(NEEDS, "dontcare", "anything"))[0] == {NEEDS: "dontcare"}


def test_a_rejection_clears_only_its_own_value():
    state = {DOCTOR: "dr lee", DAY: "monday", NEEDS: ["jabs", "x-ray"]}
    refusals = refuse(DOCTOR, "Dr Lee"), refuse(DAY, "Friday"), refuse(NEEDS, "jab")
    assert step(state, rejections=refusals)[0] == {DAY: "monday", NEEDS: ["x-ray"]}
    assert rejected(state, Decisions({"visit": 1}, rejections=refusals[:2]), SCHEMA) == [
        ("visit", "doctor", "dr lee"),
        ("visit", "day", "friday"),
    ]


def test_a_rejected_value_is_not_set_but_another_is():
    refusals = (refuse(DAY, "monday"),)
    assert step({}, span(DAY, "Monday"), rejections=refusals) == ({}, [])
    _, [change] = step({DAY: "monday"}, span(DAY, "Friday"), rejections=refusals)
    assert (change.old, change.new, change.how) == ("monday", "friday", "user")


def test_cancel_and_restart_come_before_new_values():
    state = {DAY: "monday", RIDE_DAY: "monday"}
    assert step(state, acts=("cancel",))[0] == {RIDE_DAY: "monday"}
    assert step({RIDE_DAY: "monday"}, acts=("cancel",))[0] == {}
    assert step(state, span(PET, "cat"), acts=("restart",))[0] == {PET: "cat"}


def test_a_copy_takes_a_value_from_the_same_turn_as_it_is():
    state, _ = step({RIDE_TIME: "21:00"}, copied(RIDE_TIME, TIME), span(TIME, "10:30 am"))
    assert state == {TIME: "10:30", RIDE_TIME: "10:30"}


def test_any_kind_of_space_joins_a_span_to_its_context():
    assert step({PEOPLE: "4"}, span(PEOPLE, "two", "two\xa0more"))[0] == {PEOPLE: "6"}
    assert step({}, span(TIME, "7:30", "at 7:30\u202fPM"))[0] == {TIME: "19:30"}


def test_a_relative_change_is_made_once():
    assert step({PEOPLE: "4"}, span(PEOPLE, "two more", turn=1), turn=1)[0] == {PEOPLE: "6"}
    again = span(PEOPLE, "two more", turn=1, fallback="2")
    assert step({PEOPLE: "6"}, again, turn=2) == ({PEOPLE: "6"}, [])


@pytest.mark.parametrize(
    ("key", "words", "guess", "value"),
    [
        (PET, "kitten", "cat", "cat"),
        (PET, "£20", "cat", None),
        (PEOPLE, "the happy newlyweds", "2", "2"),
        (PEOPLE, "half a dozen", "7", "6"),
        (PEOPLE, "two hundred", "2", None),
        (PEOPLE, "two more", "2", None),
        (PEOPLE, "£5", "5", None),
        (PEOPLE, "4 August", "4", None),
        (DAY, "tomorrow", "sunday", None),
        (AREA, "the harbour district", "centre", None),
        (AREA, "the north of town", "north", "north"),
    ],
)
def test_a_guess_serves_only_for_a_paraphrase(key, words, guess, value):
    for decision in (span(key, words, fallback=guess), named(key, guess, words, words)):
        assert step({}, decision)[0].get(key) == value


def test_a_weekday_is_not_made_up_where_the_network_points_at_nothing():
    guess = named(DAY, "sunday", "can I come tomorrow?")
    assert step({}, guess)[0] == {}
    assert step({}, guess, now=datetime(2026, 3, 2))[0] == {DAY: "tuesday"}


def test_the_word_no_does_not_overturn_a_yes():
    assert step({}, named(INSURED, "yes", "no, she is insured", "no"))[0] == {INSURED: "yes"}


def test_alternatives_are_distinct_values_other_than_the_chosen_one():
    others = (("7pm", 0.1), ("8", 0.125), ("8 pm", 0.125), ("please", 0.1), ("9pm", 0.3))
    _, [change] = step({}, span(TIME, "7 pm", "7 pm or 8 pm please", alternatives=others))
    assert change.alternatives == [("21:00", 0.3), ("20:00", 0.25)]


def test_a_known_name_is_offered_and_not_imposed():
    _, [change] = step({}, span(DOCTOR, "Dr Patil", confidence=0.8))
    assert (change.new, change.alternatives) == ("dr patil", [("dr patel", 0.4)])


@pytest.mark.parametrize("said", ["ok", "ok thanks, and for 3 people"])
def test_a_turn_without_the_words_does_not_undo_an_edit(said):
    state = {DAY: "friday", RIDE_DAY: "monday"}
    delete = Decision(DAY, 0.9, "delete", Evidence(0), context=said)
    guesses = named(DAY, "dontcare", said), named(DAY, "sunday", said)
    pointed = span(DAY, "ok", said, fallback="sunday")
    for decision in (*guesses, delete, pointed, copied(DAY, RIDE_DAY, said)):
        assert step(state, decision, edited={DAY: 0}) == (state, [])


def test_a_turn_with_the_words_does_undo_an_edit():
    state, edit = {DAY: "friday", RIDE_DAY: "monday"}, {"edited": {DAY: 0}}
    delete = Decision(DAY, 0.9, "delete", Evidence(0), context="forget the day")
    assert step(state, named(DAY, "dontcare", "any day will do"), **edit)[0][DAY] == "dontcare"
    assert step(state, named(DAY, "sunday", "Sunday then"), **edit)[0][DAY] == "sunday"
    assert step(state, copied(DAY, RIDE_DAY, "the same day"), **edit)[0][DAY] == "monday"
    assert DAY not in step(state, delete, **edit)[0]


def test_a_value_set_by_hand():
    assert SCHEMA.require(NEEDS, ["Jabs", "jabs", "X-ray"]) == ["jabs", "x-ray"]
    assert SCHEMA.require(NEEDS, "jabs, x-ray") == ["jabs", "x-ray"]
    assert SCHEMA.require(DAY, "tomorrow", datetime(2026, 3, 2)) == "tuesday"
    with pytest.raises(JodemError, match="a whole number up to 8"):
        SCHEMA.require(PEOPLE, "9")
    with pytest.raises(JodemError, match="one value, not a list"):
        SCHEMA.require(DOCTOR, ["a", "b"])
