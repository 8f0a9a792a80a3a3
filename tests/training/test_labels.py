"""Labels derived from states, their repair, and the golden-label rule."""

import pytest
import torch

from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.multiwoz.repair import repair
from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.model.config import NAMED
from jodem_dst.model.folder import Folder
from jodem_dst.model.network.batch import Packing
from jodem_dst.model.scores import HOWS, Scores
from jodem_dst.training.examples import Examples, Source
from jodem_dst.training.labels import Labeller
from jodem_dst.training.loss import is_golden, labels_loss, marginal_loss
from jodem_dst.training.targets import make_targets

SCHEMA, CPU = multiwoz_schema(), torch.device("cpu")
AREA, NAME, PEOPLE = ("hotel", "area"), ("hotel", "name"), ("hotel", "book people")
EATING_AREA = "restaurant", "area"


@pytest.fixture(scope="module")
def tokenize():
    return TurnTokenizer(Folder.open().tokenizer(), 160)


def example(tokenize, *turns, config="default"):
    labeller = Labeller(SCHEMA, NAMED[config].network, tokenize.conversation(turns))
    return labeller.example(Conversation("", turns))


def test_a_value_is_found_in_any_spelling(tokenize):
    labelled = example(tokenize, Turn("In the Center please", "", {AREA: "centre"}))
    [mention] = labelled.slots[0].spans
    assert tokenize.tokenizer.decode(labelled.chunks[0].ids[[mention.start]]) == "center"


def test_a_reference_is_labelled_as_a_copy(tokenize):
    first = Turn("Food in the east", "", {EATING_AREA: "east"})
    second = Turn("A room in the same area", "", {EATING_AREA: "east", AREA: "east"})
    label = next(x for x in example(tokenize, first, second).slots if x.changed and x.chunk)
    assert label.sources == {SCHEMA.keys.index(EATING_AREA): 1}


@pytest.mark.parametrize(("config", "unreachable"), [("default", 2), ("paper", 3)])
def test_labels_that_no_decision_reaches_are_counted(tokenize, config, unreachable):
    state = {AREA: "dontcare", NAME: "never said", PEOPLE: "2", EATING_AREA: "no area at all"}
    corpus = [Conversation("", (Turn("Anywhere, for two", "", state),))]
    examples = Examples([Source(corpus)], SCHEMA, NAMED[config], tokenize)
    assert examples.unreachable(0) == (unreachable, 4)


def test_repair_mends_late_and_flickering_labels_on_a_copy():
    states = [{}, {AREA: "east"}, {}, {AREA: "east"}]
    turns = tuple(Turn("ok" if n else "In the east", "", state) for n, state in enumerate(states))
    mended = repair(Conversation("", turns), SCHEMA)
    assert [turn.state for turn in mended.turns] == [{AREA: "east"}] * 4
    assert turns[0].state == {}


def restating(tokenize, config, *, points_at_value):
    """The second turn repeats a value. These scores set the slot again, rightly or wrongly."""
    turn = Turn("east please", "", {AREA: "east"})
    labelled = example(tokenize, turn, turn, config=config)
    batch = Packing(labelled.chunks, CPU, shared=True).batch([labelled.chunks])
    slots, slot = len(SCHEMA.keys), SCHEMA.keys.index(AREA)
    sizes = [len(HOWS), len(SCHEMA.closed_values), slots + 1, *[batch.role.shape[1]] * 2]
    heads = [torch.zeros(1, 2, slots, size) for size in sizes]
    scores = Scores(torch.zeros(1, 2, 7), torch.full((1, 2, slots), -9.0), *heads, torch.zeros(0))
    scores.gate[0, 1, slot] = scores.how[0, 1, slot, 0] = 9
    token = batch.first[0, 1] + (2 if points_at_value else 3)
    scores.start[0, 1, slot, token] = scores.end[0, 1, slot, token] = 20
    return scores, batch, make_targets([labelled], SCHEMA, CPU)


@pytest.mark.parametrize(("config", "loss"), [("paper", labels_loss), ("default", marginal_loss)])
def test_a_decision_that_gives_the_right_value_is_not_punished(tokenize, config, loss):
    right, wrong = (restating(tokenize, config, points_at_value=flag) for flag in (True, False))
    assert (is_golden(*right).sum(), is_golden(*wrong).sum()) == (1, 0)
    assert loss(*right) < loss(*wrong) - 5


@pytest.mark.parametrize(("asked", "is_kept"), [("", False), ("A guesthouse, perhaps?", True)])
def test_the_word_hotel_is_a_type_only_in_contrast(asked, is_kept):
    turn = Turn("I need a hotel.", asked, {("hotel", "type"): "hotel"})
    assert bool(repair(Conversation("", (turn,)), SCHEMA).turns[0].state) == is_kept
