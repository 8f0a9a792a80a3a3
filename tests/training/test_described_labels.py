"""What described slots are taught: worded values, lists, refusals and acts."""

from dataclasses import replace
from random import Random

import pytest

from jodem_dst.data.augmentation.substitution import substitute
from jodem_dst.data.augmentation.values import new_values
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.schemas import read_schema
from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.model.config import NetworkConfig
from jodem_dst.model.folder import Folder
from jodem_dst.training.labels import Labeller
from jodem_dst.training.plan import Item, deal
from tests.tiny import PIZZERIA, SIZE, TOPPING

SCHEMA = read_schema(PIZZERIA)
EXTRAS, PIZZAS = ("order", "extras"), ("order", "pizzas")


@pytest.fixture(scope="module")
def label():
    """Label turns, and return the last one's labels with a way to read a mention."""
    tokenize = TurnTokenizer(Folder.open().tokenizer(), 160)

    def last(*turns, schema=SCHEMA):
        chunks = tokenize.conversation(turns)
        labeller = Labeller(schema, NetworkConfig(heads="described"), chunks)
        example = labeller.example(Conversation("", turns))
        ids = [token for chunk in chunks for token in chunk.ids.tolist()]
        slots = [slot for slot in example.slots if slot.chunk == len(chunks) - 1]
        return (
            slots,
            example.rejections,
            lambda m: tokenize.tokenizer.decode(ids[m.start : m.end + 1]),
        )

    return last


def test_a_paraphrase_is_pointed_at_and_its_value_is_named(label):
    [slot], _, words = label(Turn("a huge one", "", {SIZE: "large"}, words=((SIZE, "huge"),)))
    assert [(words(mention), weight) for mention, weight in slot.spans.items()] == [("huge", 0)]
    assert (slot.value, slot.value_weight) == (2, 1)


def test_a_relative_change_is_pointed_at_and_its_sum_is_not_taught(label):
    more = Turn("two more please", "", {PIZZAS: "6"}, words=((PIZZAS, "two more"),))
    [slot], _, words = label(Turn("4 pizzas", "", {PIZZAS: "4"}), more)
    assert [(words(mention), weight) for mention, weight in slot.spans.items()] == [("two more", 1)]
    assert slot.value is None


def test_a_list_gains_by_pointing_and_loses_by_rejecting(label):
    first = Turn("ham and corn", "", {EXTRAS: ["ham", "corn"]})
    second = Turn("no ham, add egg and kale", "", {EXTRAS: ["corn", "egg", "kale"]})
    [slot], [rejection], words = label(first, second)
    assert [words(mention) for [mention] in slot.items] == ["egg", "kale"]
    assert [(words(mention), mention.chunk) for [mention] in rejection.items] == [("ham", 1)]


def test_cancelling_is_not_taught_slot_by_slot(label):
    first, second = Turn("with ham", "", {TOPPING: "ham"}), Turn("forget it", "", {})
    assert [slot.delete for slot in label(first, second)[0]] == [1]
    assert label(first, replace(second, acts={"cancel": True}))[0] == []


def test_substitution_changes_items_and_refusals_with_the_text():
    turn = Turn("corn but no ham", "", {EXTRAS: ["corn"]}, rejected=((EXTRAS, "ham"),))
    swaps = {"corn": "fig", "ham": "cod"}
    varied = substitute(
        Conversation("", (turn,)), SCHEMA, 1, lambda _, old, __: swaps[old], Random(0)
    )
    assert varied.turns == (
        Turn("fig but no cod", "", {EXTRAS: ["fig"]}, rejected=((EXTRAS, "cod"),)),
    )


def test_substitution_leaves_the_base_of_a_relative_change():
    first = Turn("4 pizzas", "", {PIZZAS: "4"})
    more = Turn("two more", "", {PIZZAS: "6"}, words=((PIZZAS, "two more"),))
    draws = [new_values(Conversation("", turns), SCHEMA, []) for turns in ((first,), (first, more))]
    assert [draw([PIZZAS], "4", Random(0)) is None for draw in draws] == [False, True]


def test_an_epoch_has_each_dialogue_as_often_as_its_source_asks_and_one_schema_a_group():
    items = [Item(n % 2, n, 0, n % 5, 40 + n % 7 * 30) for n in range(400)]
    steps = deal(items, [2, 0.5], [100] * 5, 900, 1, Random(0))
    groups = [group for [batch] in steps for group in batch]
    drawn = [item for group in groups for item in group]
    assert sorted(item for item in drawn if item.source == 0) == sorted(items[::2] * 2)
    assert 80 < sum(item.source for item in drawn) < 120
    assert all(len({item.schema for item in group}) == 1 for group in groups)


def test_a_weekday_that_labels_cannot_give_is_not_taught_as_no_value(label):
    day = {"kind": "closed", "values": ["monday", "tuesday", "wednesday", "thursday", "friday"]}
    schema = read_schema({"domains": {"table": {"slots": {"day": day}}}})
    [slot], _, _ = label(Turn("A table for tomorrow", "", {}), schema=schema)
    assert not slot.known
    assert label(Turn("A table, please", "", {}), schema=schema)[0] == []
