"""The bot for any schema."""

import json
from datetime import datetime

import pytest

from jodem_demo.host import Host

SLOTS = {
    "doctor": {"description": "Who to see", "values": ["dr patel"]},
    "date": {"kind": "date", "description": "The day of the visit"},
    "fee": {"kind": "amount"},
    "code": {"kind": "text", "description": "Do you have a code?"},
    "symptoms": {"kind": "list"},
    "room": {"kind": "closed", "values": ["upstairs", "downstairs"]},
}
ALL = "v.doctor=Dr Lee; v.date=tomorrow; v.fee=£20; v.code=Ab-1; v.symptoms=cough; v.room=upstairs"
SUMMARY = "doctor dr lee; date 2026-03-03; fee 20 GBP; code Ab-1; symptoms cough; room upstairs"


@pytest.fixture(scope="module")
def host(tracker):
    return Host(tracker, now=datetime(2026, 3, 2, 9))


@pytest.fixture
def say(host, talk_to):
    talk = talk_to(host)
    talk.do(host.paste, json.dumps({"domains": {"v": {"slots": SLOTS, "requests": ["price"]}}}))
    return talk


def test_it_asks_for_each_empty_slot_and_reads_the_result_back(say):
    assert [say(labels) for labels in ("v", *ALL.split(";"))] == [
        "Please tell me who to see.",
        "What is the day of the visit?",
        "What is the fee?",
        "Do you have a code?",
        "What are the symptoms?",
        "What is the room: upstairs or downstairs?",
        f"I have {SUMMARY}. Is that right?",
    ]
    assert "cough and fever" in say("yes; v.symptoms=fever")
    assert say.bookings == []
    assert say("yes").startswith("That is confirmed")


def test_a_slot_is_left_open_after_a_no_or_two_misses(say):
    say("v")
    assert say("no") == "I will leave that open. What is the day of the visit?"
    assert say("?v.price", "How much?").startswith("I only take down details")
    assert say("").startswith("Sorry, I did not catch that. What is the day")
    assert say("") == "I will leave that open. What is the fee?"


def test_what_is_confirmed_changes_only_after_a_yes_and_can_be_cancelled(say):
    say(ALL)
    say("yes")
    assert say("v.room=downstairs").endswith("Is that right?")
    assert SUMMARY in say("no")
    assert (say.state["v"]["room"], say.bookings) == ("upstairs", [f"v: {SUMMARY}"])
    assert say("cancel").startswith("I have cancelled that.")
    assert (say.state, say.bookings) == ({}, [])


@pytest.mark.parametrize(("answer", "doctor"), [("yes", "dr patel"), ("no", "dr patil")])
def test_it_asks_about_a_name_that_may_be_a_slip(say, answer, doctor):
    assert say("v.doctor=Dr Patil") == 'Did you mean dr patel for "doctor"?'
    assert say(answer) == "What is the day of the visit?"
    assert say.state == {"v": {"doctor": doctor}}
