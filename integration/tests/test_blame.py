"""What a simulation blames: taken offers, failed parts of a goal, and people's sentences."""

import re
from pathlib import Path

import pytest

from jodem_pipelines.simulation.failures import failures
from jodem_pipelines.simulation.goals import goal_text
from jodem_pipelines.simulation.offers import Offers
from jodem_pipelines.simulation.outcomes import Exchange, Failure, Outcome
from jodem_pipelines.simulation.report import simulation_report
from jodem_pipelines.simulation.run import figures
from jodem_pipelines.simulation.screening import is_faithful
from jodem_pipelines.simulation.setups import Setup
from jodem_pipelines.simulation.wording import Sentence

NAME, AREA, DAY = ("hotel", "name"), ("hotel", "area"), ("train", "day")
TO = "taxi", "destination"
OFFER, ASK = [["recommend", *NAME, "Avalon"]], ["request", "hotel", "phone", ""]


def exchange(state=None, truth=None, acts=(), **more):
    return Exchange("<script>", list(acts), True, state or {}, truth or {}, "ok", [], **more)


@pytest.mark.parametrize(
    ("reply", "said", "state", "errors"),
    [
        (ASK, {}, {NAME: "avalon"}, []),
        (ASK, {}, {}, []),
        (["inform", "hotel", "book day", "monday"], {}, {NAME: "avalon"}, []),
        (ASK, {TO: "the hotel"}, {TO: "avalon"}, []),
        (ASK, {}, {NAME: "worth house"}, [NAME]),
        (ASK, {NAME: "worth house"}, {NAME: "avalon"}, [NAME]),
        (["inform", *AREA, "east"], {AREA: "east"}, {AREA: "east", NAME: "avalon"}, [NAME]),
    ],
)
def test_only_an_offer_that_was_taken_is_allowed(reply, said, state, errors):
    offers = Offers()
    offers.answer(OFFER, [reply])
    assert exchange(state, said, offers=offers.allowed(said)).errors == errors


def test_the_report_blames_the_failed_domain_and_no_taken_offer():
    said, taken = {AREA: "east"}, {NAME: "avalon"}
    states = said | taken, said | {DAY: "monday"}, taken | {AREA: "west", DAY: "monday"}
    exchanges = [exchange(state, said, offers=taken) for state in states]
    goal = {"hotel": {"info": {"area": "east"}}, "train": {}}
    failure = Failure("hotel", "booking misses the goal", "area")
    outcomes = [Outcome(0, goal, exchanges, domains={"hotel": False}, failures=[failure])]
    result = figures(Setup(), 0, outcomes)
    assert result["slots_to_blame"] == {"hotel-area": 1}
    assert result["joint_goal_accuracy"] == 0
    assert result["joint_goal_accuracy_with_offers"] == pytest.approx(100 / 3)
    simulation_report(result, outcomes).write(Path("r.html"))
    page = Path("r.html").read_text()
    assert "<script" not in page
    for part in (
        "&lt;script&gt;",
        "“booking misses the goal” for hotel (area). The state first went wrong in turn 3.",
        "hotel-area: tracked west, wanted east",
        "Hotel: Find one with area “east”.",
        "<figcaption>",
    ):
        assert part in page


def test_a_goal_is_given_in_words():
    parts = {"info": {"leaveAt": "10:00"}, "fail_info": {"leaveAt": "23:00"}, "booked": "?"}
    assert goal_text({"train": parts | {"book": {"people": "2"}, "reqt": {"trainID": "?"}}}) == (
        "Train: Find one with leave at “23:00”. If that fails, try leave at “10:00”. "
        "Book it with people “2”. Ask for its train id."
    )


@pytest.mark.parametrize(
    ("booked", "people", "told", "turn", "expected"),
    [
        (None, "2", "east", {}, ("no booking", None)),
        ("west", "2", "west", {}, ("booking misses the goal", "area")),
        ("east", "3", "east", {}, ("wrong booking detail", "book people")),
        ("east", "2", "west", {}, ("answers miss the goal", None)),
        ("east", "2", None, {}, ("request never made", "phone")),
        ("east", "2", None, {"acts": [ASK]}, ("request not tracked", "phone")),
        (
            "east",
            "2",
            None,
            {"acts": [ASK], "tracked_acts": [ASK]},
            ("request unanswered", "phone"),
        ),
    ],
)
def test_each_rejection_by_convlab_has_its_cause(booked, people, told, turn, expected):
    from convlab.evaluator.multiwoz_eval import MultiWozEvaluator

    evaluator = MultiWozEvaluator()
    goal = {"info": {"area": "east"}, "book": {"people": "2"}, "reqt": {"phone": "?"}}
    evaluator.add_goal({"hotel": goal})
    hotels = {a: evaluator.database.query("hotel", [("area", a)])[0] for a in ("east", "west")}
    acts = [["inform", "hotel", "phone", hotels[told]["phone"]]] if told else []
    if booked:
        acts += [["book", "hotel", "", ""], ["inform", "hotel", "ref", hotels[booked]["Ref"]]]
    evaluator.add_sys_da(acts, {"hotel": {"book people": people}})
    assert not evaluator.task_success()
    assert failures(evaluator, [exchange(**turn)]) == [Failure("hotel", *expected)]


@pytest.mark.parametrize(
    ("act", "faithful", "other"),
    [
        (("inform", "restaurant", "", ""), "We need a restaurant.", "Eclectic food?"),
        (("inform", "train", "", ""), "Find me a train.", "That train suits me."),
        (("inform", "taxi", "arrive by", "*"), "By {arrive by}.", "To leave at {arrive by}."),
        (("inform", "train", "departure", "*"), "From {departure}.", "Going to {departure}."),
        (("inform", "taxi", "leave at", "*"), "At {leave at}.", "From my hotel at {leave at}."),
        (("inform", "hotel", "area", "*"), "The {area}.", "Cost doesn't matter. The {area}."),
        (("inform", "hotel", "area", "*"), "The {area}.", "A guest house in the {area}."),
        (("inform", "hotel", "parking", "yes"), "With parking.", "Does it include parking?"),
        (("request", "hotel", "parking", ""), "Is there parking?", "One with parking, please."),
        (("request", "hotel", "phone", ""), "Its phone?", "Its phone and stars?"),
    ],
)
def test_a_sentence_must_say_its_acts_and_no_more(act, faithful, other):
    sentences = (Sentence(tuple(re.split("[{}]", text))) for text in (faithful, other))
    assert [is_faithful({act}, sentence) for sentence in sentences] == [True, False]
