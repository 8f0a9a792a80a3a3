from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jodem_dst import JodemError
from jodem_dst.core.values.numbers import spell
from jodem_dst.data.augmentation.noise import say_time
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.schemas import read_schema

SCHEMA = multiwoz_schema()


@pytest.mark.parametrize(
    ("slot", "typed", "value"),
    [
        ("train-leave at", "5:30 pm", "17:30"),
        ("train-leave at", "9.15", "09:15"),
        ("train-leave at", "12 am", "00:00"),
        ("train-leave at", "quarter to six in the evening", "17:45"),
        ("train-leave at", "25:00", None),
        ("train-leave at", "fvie fifteen ppm", "17:15"),
        ("train-leave at", "nine at night", "21:00"),
        ("hotel-stars", "ffour", "4"),
        ("hotel-book stay", "night", None),
        ("restaurant-name", "restaurant", None),
        ("restaurant-name", "restaurants", None),
        ("restaurant-name", "restuarant", None),
        ("restaurant-name", "J Restaurant", "j restaurant"),
        ("hotel-name", "hotels", None),
        ("restaurant-name", "galleri restaurant", "galleria"),
        ("restaurant-book time", "7:30", "19:30"),
        ("hotel-area", "center", "centre"),
        ("hotel-area", "banana", None),
        ("hotel-area", "don't care", "dontcare"),
        ("hotel-type", "Guest House", "guesthouse"),
        ("hotel-name", "the acorn", "acorn guest house"),
        ("hotel-name", "Acorn Ridge Motel", "acorn ridge motel"),
        ("taxi-destination", "Café Über", "café über"),
        ("train-day", "thrusday", "thursday"),
        ("hotel-book people", "twenty-one", "21"),
        ("hotel-book people", "7pm", None),
        ("hotel-book stay", "for a fortnight", "14"),
        ("hotel-book stay", "2 rooms", None),
        ("hotel-stars", "9 stars", None),
        ("restaurant-name", "Golden Horse", "golden horse"),
        ("restaurant-book time", "7", "19:00"),
        ("restaurant-book time", "seven thirty in the evening", "19:30"),
        ("train-arrive by", "arr by 5pm", "17:00"),
        ("train-departure", "cambrige", "cambridge"),
    ],
)
def test_typed_text_gets_the_databases_spelling(slot, typed, value):
    assert SCHEMA.normalise(tuple(slot.split("-")), typed) == value


def test_every_known_value_is_its_own_spelling():
    pairs = [(key, value) for key in SCHEMA.keys for value in SCHEMA.values(key)]
    assert [pair for pair in pairs if SCHEMA.normalise(*pair) != pair[1]] == []


@given(st.sampled_from(SCHEMA.keys), st.text(max_size=30) | st.text("0123456789:. apm", max_size=8))
def test_normalising_twice_changes_nothing(key, text):
    value = SCHEMA.normalise(key, text)
    assert value is None or SCHEMA.normalise(key, value) == value


@given(st.integers(0, 23), st.sampled_from([0, 5, 15, 30, 45, 59]), st.integers(0, 9))
def test_a_spoken_time_reads_back(hour, minute, seed):
    spoken = say_time(hour, minute, Random(seed))
    assert SCHEMA.normalise(("train", "arrive by"), spoken) == f"{hour:02}:{minute:02}"


@given(st.integers(1, 99))
def test_a_spoken_number_reads_back(number):
    assert SCHEMA.normalise(("hotel", "book stay"), spell(number)) == str(number)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"domains": {}}', "at least one slot"),
        ('{"domains": {"a": {"slots": {"b": {"kind": "closed"}}}}}', "needs a list of values"),
        ('{"domains": {"a": {"slots": {"b": {"knid": "name"}}}}}', "knid"),
        ('{"domains": {"a": {"slots": {"b": {"max": 3}}}}}', "kind count or amount"),
        ('{"domains": {"a": {"slots": {"b": {"kind": "count", "min": 3, "max": 2}}}}}', "above"),
        ('{"domains":\n{', "line 2"),
    ],
)
def test_a_bad_schema_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "schema.json").write_text(text)
    with pytest.raises(JodemError, match=cause):
        read_schema(tmp_path / "schema.json")


@pytest.mark.parametrize(
    ("typed", "value"),
    [("tourist", None), ("entertaining", None), ("museum attraction", "museum"), ("zoo", "zoo")],
)
def test_a_word_for_any_attraction_is_no_kind_of_one(typed, value):
    assert multiwoz_schema().normalise(("attraction", "type"), typed) == value
