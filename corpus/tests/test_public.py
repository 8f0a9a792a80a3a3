"""The samples of SGD and of the single turns."""

from collections import Counter

import pytest

from corpus import sgd, utterances
from corpus.utterances.sources import Span, Utterance
from corpus.utterances.tasks import tasks
from corpus.utterances.values import Unsound, Value, values_of


def is_in_its_schema(dialogue):
    slots, requests = dialogue.schema.slots, dialogue.schema.requests
    return all(
        turn.state.keys() <= slots.keys() and set(turn.requests or ()) <= set(requests)
        for turn in dialogue.turns
    )


def test_sgds_sample_covers_the_services_in_several_wordings(data):
    dialogues = sgd.load(data("sgd/sgd.zip"), "train", 26 * sgd.GROUP, seed=0)
    assert len({dialogue.id for dialogue in dialogues}) == 26 * sgd.GROUP
    assert all(map(is_in_its_schema, dialogues))
    assert len({id(dialogue.schema) for dialogue in dialogues}) <= 27
    # SGD-X adds the number of its version to a service's name: Banks_1 becomes Banks_13.
    names = {name.split("_")[1]: name for d in dialogues for name in d.schema.domains}
    assert len({number[1:] for number in names}) > 3
    kinds = {name[: name.index("_") + 2] for d in dialogues for name in d.schema.domains}
    assert len(kinds) == 26


def test_single_turns_are_even_distinct_and_seldom_empty(data):
    dialogues = utterances.load(data("utterances"), "validation", 750)
    assert set(Counter(d.id.split("-")[0] for d in dialogues).values()) == {50}
    assert all(map(is_in_its_schema, dialogues))
    assert sum(not dialogue.turns[0].state for dialogue in dialogues) < 75


def read(text, label, words):
    span = Span(label, text.index(words), text.index(words) + len(words))
    return values_of(Utterance("table", text, (span,)), tasks()["table"])[label]


@pytest.mark.parametrize(
    ("text", "label", "words", "value"),
    [
        ("Come at 9:15 AM", "time", "9:15", Value("09:15", "9:15 AM")),
        ("Dinner at 7", "time", "7", Value("19:00", "7")),
        ("Seats for six people", "people", "six people", Value("6", "six")),
        ("On 3 June.", "date", "3 June.", Value("3 June")),
    ],
)
def test_a_span_becomes_a_value(text, label, words, value):
    assert read(text, label, words) == value


@pytest.mark.parametrize(
    ("text", "label", "words"),
    [
        ("Come in 2 hours", "time", "in 2 hours"),
        ("2 adults and a baby", "people", "2 adults and a baby"),
        ("At 8pm tomorrow", "time", "8pm"),
    ],
)
def test_a_turn_that_would_mislead_is_dropped(text, label, words):
    with pytest.raises(Unsound):
        read(text, label, words)
