"""The texts by which the network knows a schema."""

import pytest

from jodem_dst.data.schemas import read_schema
from jodem_dst.model.descriptions import MOST_CHOICES, as_words, choices, schema_texts
from tests.tiny import PIZZERIA


@pytest.mark.parametrize("name", ["pickUpTime", "pick_up_time", "pick up  time", "pick_up_time_2"])
def test_an_identifier_is_read_as_words(name):
    assert as_words(name).lower() == "pick up time"


def test_a_slot_goes_by_its_domain_its_name_and_any_description():
    texts, index = schema_texts(read_schema(PIZZERIA))
    entries = [texts[number] for number in index.text]
    assert entries[1:3] == ["order topping: Which topping", "order extras"]
    assert entries[5:] == ["order: A pizza", "delivery", "price"]
    assert [texts[n] for n in index.values[0] if n >= 0] == ["no preference", "small", "large"]


def test_a_long_list_of_values_is_not_offered_in_part():
    values = [f"shop {number}" for number in range(MOST_CHOICES + 1)]
    schema = read_schema({"domains": {"d": {"slots": {"s": {"kind": "closed", "values": values}}}}})
    assert choices(schema, ("d", "s")) == ["dontcare"]
