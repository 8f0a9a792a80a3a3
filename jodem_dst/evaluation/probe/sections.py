"""A probe's result as tables, and with plots for the report."""

from dataclasses import replace
from typing import Any

from jodem_dst.evaluation.probe.counterfactuals import SOURCES
from jodem_dst.evaluation.reports import Section
from jodem_dst.model.scores import HOWS

Result = dict[str, Any]
ABSENT = "Absent: this needs the insides of a JoDeM network, and something to measure."
_MOST_VALUES = 15


def tables(result: Result) -> list[Section]:
    """The sections that a terminal shows."""
    return [_accuracy(result), _decisions(result), _errors(result), _calibration(result)]


def sections(result: Result) -> list[Section]:
    from jodem_dst.evaluation.reports import plots

    trials, turns = result["substitution"], result["error_spread"]["by_turn"]
    ratios = [row["ratio"] for row in trials["ontology"]]
    joint = {source: [row["joint_goal_accuracy"] for row in trials[source]] for source in SOURCES}
    ends = {"m = 0": trials["ontology"][0]} | {
        f"{source}, m = {ratios[-1]}": trials[source][-1] for source in SOURCES
    }
    rates = {name: row["slot_error_rates"] for name, row in ends.items()}
    slots = sorted(rates["m = 0"], key=lambda slot: -rates["m = 0"][slot])
    by_slot = {name: [rate.get(slot) for slot in slots] for name, rate in rates.items()}
    values = {name: row["values"] for name, row in list(ends.items())[:2]}
    names = list(dict.fromkeys(v for seen in values.values() for v in list(seen)[:_MOST_VALUES]))
    by_value = [
        plots.bars(
            names,
            {n: [seen.get(v, {}).get(field) for v in names] for n, seen in values.items()},
            unit,
        )
        for field, unit in (("share", "Share of the labels, %"), ("f1", "F1, %"))
        if names
    ]
    by_turn = {"own previous state": [row["joint_goal_accuracy"] for row in turns]}
    attention, reliability = Section("Attention", ABSENT), _calibration(result)
    if maps := result["attention"]:
        attention = Section(
            "Attention",
            f"Where the pointer of {result['slot']} looks in turn {maps['turn']} of "
            f"{maps['dialogue_id']}, before and after substitution.",
            plots=[
                plots.heat_strip(maps[when]["tokens"], maps[when]["weights"], when)
                for when in ("before", "after")
            ],
        )
    if calibration := result["calibration"]:
        stated = [100 * one["confidence"] for one in calibration["bins"]]
        right = {
            "measured": [100 * one["accuracy"] for one in calibration["bins"]],
            "ideal": stated,
        }
        plot = plots.lines(stated, right, "Confidence, %", "Changes that are right, %")
        reliability = replace(reliability, plots=[plot])
    turn_plot = plots.lines([row["turn"] for row in turns], by_turn, "Turn", "JGA, %")
    return [
        replace(_accuracy(result), plots=[plots.lines(ratios, joint, "m, %", "JGA, %")]),
        Section(
            "Each slot's error rate", plots=[plots.bars(slots, by_slot, "Wrong in % of turns")]
        ),
        Section(f"The values of {result['slot']}", plots=by_value),
        _decisions(result),
        attention,
        replace(_errors(result), plots=[turn_plot]),
        reliability,
    ]


def _accuracy(result: Result) -> Section:
    fields = ("joint_goal_accuracy", "kept", "labels_changed")
    return Section(
        "Slot value substitution",
        f"{result['dialogues']:,} dialogues, seed {result['seed']}. Each value is replaced with "
        "a chance of m percent, if the text spells it out.",
        ("Values", "m", "JGA", "% of JGA kept", "% of labels changed"),
        [
            (source, row["ratio"], *(row[field] for field in fields))
            for source, rows in result["substitution"].items()
            for row in rows
        ],
    )


def _decisions(result: Result) -> Section:
    rows = [
        (s, r["ratio"], r["gate_accuracy"], r["value_accuracy"], *r["update_types"].values())
        for s, trials in result["substitution"].items()
        for r in trials
        if r["update_types"]
    ]
    text = (
        "From the labelled previous state. Gate: a slot moves just when its label does. "
        "Value: if both move, they agree. The rest is the mix of update types, in percent."
    )
    types = ("Closed" if how == "value" else how.capitalize() for how in HOWS)
    header = ("Values", "m", "Gate", "Value", *types)
    return Section("The gate against the value", text if rows else ABSENT, header, rows)


def _errors(result: Result) -> Section:
    spread, alpha = result["error_spread"], result["avalanche_coefficient"]
    spoiled = spread["mean_slots_spoiled"]
    return Section(
        "Error spread",
        "Slot accuracy counts every slot of every turn, empty ones too.",
        ("Figure", "Value"),
        [
            ("JGA", result["joint_goal_accuracy"]),
            (
                "JGA from the true previous state",
                spread["joint_goal_accuracy_with_true_previous_state"],
            ),
            ("Slot accuracy", result["slot_accuracy"]),
            ("Mean number of turns", result["mean_turns"]),
            ("Avalanche coefficient", None if alpha is None else f"{alpha:.3f}"),
            ("Wrong values planted", spread["planted"]),
            ("Turns that one lives", spread["mean_life"]),
            ("Turns that were left", spread["mean_turns_left"]),
            ("% never mended", spread["never_mended"]),
            ("Other slots that one spoils", None if spoiled is None else f"{spoiled:.3f}"),
        ],
    )


def _calibration(result: Result) -> Section:
    if not (calibration := result["calibration"]):
        return Section("Calibration", ABSENT)
    return Section(
        "Calibration",
        f"Expected calibration error: {calibration['expected_calibration_error']:.3f}",
        ("Changes", "Mean confidence", "Share right"),
        [(one["count"], one["confidence"], one["accuracy"]) for one in calibration["bins"]],
    )
