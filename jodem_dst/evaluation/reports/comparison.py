"""The result of `jodem compare`, for a terminal and as a page."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from jodem_dst.data.dialogues import Turn
from jodem_dst.evaluation.first_errors import transcript
from jodem_dst.evaluation.reports import (
    JGA,
    Report,
    Section,
    counted,
    print_sections,
    shown,
    span,
    with_interval,
)

Result = dict[str, Any]
_MOST_PRINTED = 10


def print_comparison(result: Result) -> None:
    turns = _turns(result)
    if len(turns.rows) > _MOST_PRINTED:
        rest = f" These are the first {_MOST_PRINTED}: --report and --json give all."
        turns = replace(turns, text=turns.text + rest, rows=turns.rows[:_MOST_PRINTED])
    summary = replace(_figures(result), text="\n".join(_findings(result)))
    print_sections([summary, turns] if turns.rows else [summary])


def comparison_report(result: Result, inputs: Mapping[str, object]) -> Report:
    sections = [_figures(result), _slots(result), _turns(result)]
    return Report("Comparison of two models", inputs, _findings(result), sections)


def _findings(result: Result) -> tuple[str, str, str]:
    interval = result["interval"]
    if not result["differing_turns"]:
        verdict = "The two agree on every labelled turn."
    elif not interval:
        verdict = "One dialogue gives no interval, so it cannot show which is better."
    elif interval[0] <= 0 <= interval[1]:
        verdict = "The interval holds 0, so these dialogues do not show which is better."
    else:
        verdict = f"{'B' if interval[0] > 0 else 'A'} is better: the interval does not hold 0."
    gap = with_interval(result["difference"], interval, " points")
    return (
        f"B's joint goal accuracy less A's is {gap}.",
        verdict,
        f"They differ in {len(result['differing_turns']):,} of {counted(result['turns'], 'turn')}: "
        f"A scores higher in {result['turns_a_better']:,}, and B in {result['turns_b_better']:,}.",
    )


def _figures(result: Result) -> Section:
    rule = " Here it is scored for each service, by SGD's rule." if result["rule"] == "sgd" else ""
    return Section(
        f"JGA on {counted(result['dialogues'], 'dialogue')}",
        f"{JGA}{rule} Higher is better, so a difference above 0 favours B. Its interval is from a "
        "paired bootstrap: dialogues are drawn at random, and both models are scored on each draw.",
        ("Model", "JGA, %", "95% interval"),
        [
            (f"A: {result['model_a']}", result["joint_goal_accuracy_a"], ""),
            (f"B: {result['model_b']}", result["joint_goal_accuracy_b"], ""),
            ("B less A", result["difference"], span(result["interval"])),
        ],
    )


def _slots(result: Result) -> Section:
    slots = [item for turn in result["differing_turns"] for item in turn["slots"].items()]
    right = Counter((name, slot["right"]) for name, slot in slots)
    return Section(
        "By slot",
        "In how many turns the two hold different values, by which of them is right. More is "
        "better for that model.",
        ("Slot", "A is right", "B is right", "Neither"),
        [
            (name, *(right[name, model] for model in ("a", "b", None)))
            for name, _ in Counter(name for name, _ in slots).most_common()
        ],
    )


def _turns(result: Result) -> Section:
    rows = [
        (
            turn["dialogue_id"],
            turn["turn"] + 1,
            transcript([Turn(turn["user"], turn["system"])]),
            name,
            *(shown(slot[side]) for side in ("a", "b", "wanted")),
            slot["right"].upper() if slot["right"] else "neither",
        )
        for turn in result["differing_turns"]
        for name, slot in turn["slots"].items()
        if slot["is_new"]
    ]
    return Section(
        f"Where they part: {len(rows):,}",
        "Each turn in which a slot starts to differ. “Wanted” is the label.",
        ("Dialogue", "Turn", "Words", "Slot", "A tracked", "B tracked", "Wanted", "Right"),
        rows,
    )
