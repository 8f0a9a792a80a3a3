import pytest

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Update, nest
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.evaluation.matching import exact, normalised
from jodem_dst.evaluation.metrics import Scorer, score

AREA, NAME, PHONE = ("hotel", "area"), ("hotel", "name"), ("hotel", "phone")


@pytest.mark.parametrize(
    ("slot", "prediction", "label", "verdicts"),
    [
        ("type", "guesthouse", "Guest House", (True, True)),
        ("area", "east", "west|east", (True, True)),
        ("name", "the king's college", "kings college", (True, False)),
        ("name", "huntingdon marriott", "huntingdon marriot", (True, False)),
        ("food", "mediterranean", "mediteranean", (False, False)),
        ("leave at", "09:15", "19:15", (False, False)),
    ],
)
def test_the_two_rules(slot, prediction, label, verdicts):
    assert (normalised(slot, prediction, label), exact(slot, prediction, label)) == verdicts


def test_every_metric_on_a_worked_example():
    gold = [{NAME: "the lodge"}, {NAME: "the lodge", AREA: "east"}]
    ours = [{NAME: "lodge", ("hospital", "department"): "x"}, {NAME: "lodge", AREA: "west"}]
    turns = tuple(Turn("", "", state, (PHONE,)) for state in gold)
    updates = [
        Update(0, nest(ours[0]), [], [PHONE], [], "hotel", {}),
        Update(1, nest(ours[1]), [], [], [], "taxi", {}),
    ]
    result = score(multiwoz_schema(), [(Conversation("", turns), updates)]).result()
    assert {slot: n for slot, n in result.pop("slot_error_rates").items() if n} == {
        "hotel-area": 50
    }
    assert result == pytest.approx(
        {
            "joint_goal_accuracy": 50,
            "joint_goal_accuracy_exact": 0,
            "slot_accuracy": 100 * 59 / 60,
            "slot_f1": 200 / 3,
            "domain_accuracy": 50,
            "request_f1": 200 / 3,
            "dialogues": 1,
            "turns": 2,
        }
    )


@pytest.mark.parametrize(
    ("kind", "prediction", "label", "is_right"),
    [
        ("list", ["ham", "olives"], ["Olives", "ham"], True),
        ("list", ["ham"], ["olives", "ham"], False),
        ("list", ["ham", "olives"], ["ham"], False),
        ("amount", "10 GBP", "a tenner", True),
        ("amount", "12.50 USD", "1250 USD", False),
        ("date", "2026-03-03", "3 March 2026", True),
        ("date", "1/12", "11/2", False),
    ],
)
def test_lists_dates_and_amounts_are_compared_as_values(kind, prediction, label, is_right):
    scorer = Scorer(Schema(domains={"d": {"slots": {"s": {"kind": kind}}}}))
    assert (not scorer.add_state({("d", "s"): prediction}, {("d", "s"): label})) == is_right
