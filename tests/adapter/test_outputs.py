import math

import pytest

from jodem_dst.adapter.outputs import entropy, user_action
from jodem_dst.core.state import Change, Evidence, Update

BARE, THANK = ["inform", "train", "", ""], ["thank", "general", "", ""]


@pytest.mark.parametrize(
    ("text", "sureness", "intents", "state", "acts"),
    [
        ("I need a train", 0.6, [], {}, [BARE]),
        ("Can I go by rail?", 0.95, [], {("hotel", "area"): "east"}, [BARE]),
        ("Thanks. A train too", 0.95, ["thank"], {}, [BARE, THANK]),
        ("Thanks", 0.95, ["thank"], {}, [THANK]),
        ("That train is fine", 0.95, [], {("train", "day"): "monday"}, []),
        ("Hm", 0.4, [], {("hotel", "area"): "east"}, []),
        ("Hello", 0.4, [], {}, [["greet", "general", "", ""], BARE]),
    ],
)
def test_the_acts_of_a_turn_that_moves_no_slot(text, sureness, intents, state, acts):
    update = Update(0, {}, [], [], intents, "train", {"train": sureness})
    assert user_action(text, update, state, []) == acts


@pytest.mark.parametrize(
    ("confidence", "others", "outcomes"),
    [(1, [], 1), (0.5, [], 2), (0.5, [0.9], 2), (1 / 3, [1 / 3], 3), (0.2, [0.2] * 3, 5)],
)
def test_entropy_grows_with_the_alternatives(confidence, others, outcomes):
    alternatives = [(str(number), p) for number, p in enumerate(others)]
    change = Change("a", "b", None, "c", "user", confidence, Evidence(0), 1, alternatives)
    assert entropy(change) == pytest.approx(math.log(outcomes, 5))
