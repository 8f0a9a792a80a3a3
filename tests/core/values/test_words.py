"""The kinds whose values are words: closed, name, list and text."""

import pytest

NAME = {"kind": "name", "values": ["golden house", "dr patel"]}


@pytest.mark.parametrize("typed", ["Golden Horse", "Dr Patil", "goldn house"])
def test_a_new_name_stays_new(read, typed):
    assert read(NAME, typed) == typed.lower()


def test_snapping_mends_a_slip_but_not_a_real_word(read):
    snapping = NAME | {"snap": True}
    assert read(snapping, "goldn house") == "golden house"
    assert read(snapping, "Golden Horse") == "golden horse"
    assert read(snapping, "goldn house", snap=False) == "goldn house"


@pytest.mark.parametrize(
    ("values", "typed", "value"),
    [
        (["west", "north"], "wesst", "west"),
        (["west", "north"], "best", None),
        (["A+", "A-"], "a+", "A+"),
        (["True", "False"], "yes", "True"),
        (["next_day", "standard"], "Next day", "next_day"),
        (["1", "2", "3"], "a couple", "2"),
        (["1", "2", "3"], "7", None),
        (["1", "2", "3"], "-3", None),
    ],
)
def test_a_closed_value(read, values, typed, value):
    assert read({"kind": "closed", "values": values}, typed) == value


def test_text_stays_as_typed(read):
    assert read({"kind": "text"}, " aB-12/x! ") == "aB-12/x!"
    assert read({"kind": "text"}, "it is Jo.[Ek@example].org.") == "Jo.Ek@example.org"
    assert read({"kind": "text"}, "...") is None


@pytest.mark.parametrize(
    ("slot", "typed", "is_taken"),
    [
        ("email", "4pm", False),
        ("contactEmailAddress", "the usual one", False),
        ("E-mail", "jo@example.org", True),
        ("email", "jo at example dot org", True),
        ("email subject", "4pm", True),
    ],
)
def test_an_email_slot_takes_only_an_address(read, slot, typed, is_taken):
    assert read({"kind": "text"}, typed, name=slot) == (typed if is_taken else None)
