"""Intervals, JGA by domain, first errors, and the comparison of two models."""

import json
import re
from dataclasses import replace

import pytest

from jodem_dst.core.state import Change, Evidence, Update, nest
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.evaluation.analysis import analyse
from jodem_dst.evaluation.comparison import compare
from jodem_dst.evaluation.intervals import Ratio
from jodem_dst.evaluation.metrics import Scorer
from jodem_dst.evaluation.reports.comparison import comparison_report
from jodem_dst.evaluation.reports.scores import scores_report

SCHEMA = multiwoz_schema()
AREA, DAY, TABLE = ("hotel", "area"), ("train", "day"), ("restaurant", "area")
EAST, WEST = {AREA: "east"}, {AREA: "west"}


def tracked(*pairs):
    """Make a dialogue and its updates from each turn's (tracked, wanted) states."""
    turns = tuple(Turn(f"<b>words {n}", "", wanted) for n, (_, wanted) in enumerate(pairs))
    updates = [Update(n, nest(state), [], [], [], "", {}) for n, (state, _) in enumerate(pairs)]
    return Conversation("d", turns), updates


def analysed(*dialogues):
    return analyse(Scorer(SCHEMA), dialogues, with_errors=True)


def test_an_interval_is_near_the_normal_one_and_needs_two_dialogues():
    ratio = Ratio()
    ratio.add(1, 1)
    assert ratio.interval() is None
    for number in range(1, 400):
        ratio.add(number % 2 == 0, 1)
    assert ratio.interval() == pytest.approx((45.1, 54.9), abs=0.5)


def test_dialogues_are_resampled_and_not_turns():
    short, long = (
        analysed(*[tracked(*[(EAST, EAST)] * n), tracked(*[(WEST, EAST)] * n)] * 10).figures
        for n in (1, 8)
    )
    low, high = long["intervals"]["joint_goal_accuracy"]
    assert short["intervals"]["joint_goal_accuracy"] == (low, high)
    assert (low, high) == pytest.approx((30, 70), abs=5)
    accuracy = 100 - (100 - low) / 30, 100 - (100 - high) / 30
    assert long["intervals"]["slot_accuracy"] == pytest.approx(accuracy)
    assert long["intervals"]["request_f1"] is None


def test_a_domain_is_scored_where_either_side_gives_it_a_value():
    dialogue = tracked(({}, {}), (EAST, EAST), (EAST | {DAY: "monday"}, EAST), (WEST, EAST))
    by_domain = analysed(dialogue).figures["joint_goal_accuracy_by_domain"]
    assert by_domain == pytest.approx({"hotel": 200 / 3, "train": 0})


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([({}, EAST)] * 3, [(0, "missed", 3)]),
        ([({}, {}), (EAST, {})], [(1, "extra", 1)]),
        (
            [(WEST, EAST), (EAST, EAST), (WEST, EAST)],
            [(0, "wrong value", 1), (2, "wrong value", 1)],
        ),
        ([(EAST, EAST), (EAST, WEST), (EAST, {})], [(1, "not updated", 1), (2, "not updated", 1)]),
        ([(EAST, EAST), ({}, EAST)], [(1, "deleted", 1)]),
        ([({TABLE: "east"}, EAST)], [(0, "wrong slot", 1)] * 2),
        ([(WEST, None), (WEST, EAST), (WEST, None), (WEST, EAST)], [(1, "wrong value", 2)]),
    ],
)
def test_an_error_is_listed_once_with_its_kind(turns, expected):
    assert [(e.turn, e.kind, e.lasted) for e in analysed(tracked(*turns)).errors] == expected


def test_the_report_gives_words_evidence_and_confidence_as_text(tmp_path):
    dialogue, updates = tracked((WEST, None), (WEST, EAST))
    change = Change(*AREA, None, "west", "user", 0.87, Evidence(0, "user", 3, 8), 0.9)
    updates[0] = replace(updates[0], changes=[change])
    scores_report(analysed((dialogue, updates)), {"Model": "<i>"}).write(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    words = "User: &lt;b&gt;words 0\nUser: &lt;b&gt;words 1"
    cells = "d", "2", words, "west", "east", "user, turn 1: “words”", "0.87", "1"
    assert "".join(f"<td>{cell}</td>" for cell in cells) in page
    assert page.index("&lt;i&gt;") < page.index("<li>") < page.index("<h2>")
    assert len(re.findall("<li>", page)) == 3
    assert "“wrong value” in hotel-area" in page


def test_a_comparison_is_paired():
    # Both fail on half of the dialogues, and B mends one turn of each of the others.
    hard = tracked((WEST, EAST), (WEST, EAST))
    a, b = tracked((EAST, EAST), ({}, EAST)), tracked((EAST, EAST), (EAST, EAST))
    result = compare(*((Scorer(SCHEMA), [hard, own] * 10) for own in (a, b)))
    assert (result["joint_goal_accuracy_a"], result["joint_goal_accuracy_b"]) == (25, 50)
    assert result["difference"] == 25
    assert result["interval"] == pytest.approx((15, 35), abs=2.5)
    assert (result["turns_a_better"], result["turns_b_better"]) == (0, 10)
    assert [turn["turn"] for turn in result["differing_turns"]] == [1] * 10
    assert result["differing_turns"][0]["slots"] == {
        "hotel-area": {"a": None, "b": "east", "wanted": "east", "right": "b", "is_new": True}
    }
    named = result | {"model_a": "old", "model_b": "new"}
    assert comparison_report(named, {}).findings[1].startswith("B is better")


@pytest.fixture
def log(tmp_path):
    trips = (
        Conversation(town, (Turn(f"A train to {town}", "", {("train", "destination"): town}),))
        for town in ("ely", "norwich")
    )
    (tmp_path / "log.jsonl").write_text("".join(json.dumps(t.to_log()) + "\n" for t in trips))
    return tmp_path / "log.jsonl"


def test_compare_agrees_with_evaluate(jodem, log, request, tmp_path):
    other, page = request.config.rootpath / "tests/released/v1/model", tmp_path / "r.html"
    alone = jodem("evaluate", log, "--json", "--report", page).json()
    assert alone["intervals"]["joint_goal_accuracy"] == [100, 100]
    assert "No slot was ever wrong" in page.read_text()
    result = jodem("compare", log, "bundled", other, "--json", "--report", page).json()
    assert result["joint_goal_accuracy_a"] == alone["joint_goal_accuracy"]
    assert (result["difference"], result["interval"]) == (-100, [-100, -100])
    assert "A train to norwich" in page.read_text()
    assert "agree on every labelled turn" in jodem("compare", log, other, other).out


def test_bad_arguments_name_their_cause(jodem, log, tmp_path):
    out = tmp_path / "out"
    assert "is the input" in jodem("evaluate", log, "--report", log).refusal()
    assert "same file" in jodem("evaluate", log, "--report", out, "--predictions", out).refusal()
    assert "is the input" in jodem("compare", log, "bundled", "bundled", "--report", log).refusal()
    assert "no model folder" in jodem("compare", log, "bundled", out).refusal()
    out.write_text("User: hello")
    assert "'state' label" in jodem("compare", out, "bundled", "bundled").refusal()
