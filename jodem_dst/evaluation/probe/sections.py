"""A probe's result as tables that say what they hold."""

from typing import Any

from jodem_dst.evaluation.reports import JGA, Section, counted
from jodem_dst.model.scores import HOWS

Result = dict[str, Any]
ABSENT = "Absent: this needs the insides of a JoDeM network, and something to measure."


def tables(result: Result) -> list[Section]:
    """The sections that a terminal shows."""
    return [substitution(result), decisions(result), error_spread(result), calibration(result)]


def substitution(result: Result) -> Section:
    fields = ("joint_goal_accuracy", "kept", "labels_changed")
    size = counted(result["dialogues"], "dialogue")
    return Section(
        "Slot value substitution",
        f"Does the tracker read values, or remember them? In {size}, with seed {result['seed']}, "
        "each value that the text spells out is replaced with a chance of m percent, in the text "
        "and the labels alike.\n"
        "“Ontology” puts in other known values: the schema's, or else this corpus's. “Unseen” puts "
        "in made-up names that training never draws, and known values where a slot takes no name.\n"
        f"{JGA} “Kept” is JGA as a share of JGA at m = 0. For both, higher is better. The last "
        "column only says how much of the corpus was changed.",
        ("Values", "m", "JGA", "% of JGA kept", "% of labels changed"),
        [
            (source, row["ratio"], *(row[field] for field in fields))
            for source, rows in result["substitution"].items()
            for row in rows
        ],
    )


def decisions(result: Result) -> Section:
    rows = [
        (s, r["ratio"], r["gate_accuracy"], r["value_accuracy"], *r["update_types"].values())
        for s, trials in result["substitution"].items()
        for r in trials
        if r["update_types"]
    ]
    text = (
        "Which of two decisions fails? Each turn starts from the labelled previous state. “Gate” "
        "is the share of slots that move just when their label does. “Value” is the share of "
        "those moves that reach the right value. Both are in percent, and higher is better.\n"
        "The other columns share out the tracker's changes by their source: the user's words, the "
        "system's, a copy of another slot, a deletion or a listed value. No mix is best, but it "
        "should not shift with m."
    )
    types = ("Closed" if how == "value" else how.capitalize() for how in HOWS)
    header = ("Values", "m", "Gate", "Value", *types)
    return Section("The gate against the value", text if rows else ABSENT, header, rows)


def error_spread(result: Result) -> Section:
    spread = result["error_spread"]
    return Section(
        "Error spread",
        "Does one error lead to more? Besides the plain run, each dialogue is tracked from its "
        "labelled previous states, and once with a wrong value planted in the tracker's state.",
        ("Figure", "Value", "What it is"),
        [
            ("JGA", result["joint_goal_accuracy"], "In percent. Higher is better."),
            (
                "JGA from the true previous state",
                spread["joint_goal_accuracy_with_true_previous_state"],
                "Higher is better. The gap to JGA is the cost of old errors.",
            ),
            (
                "Slot accuracy",
                result["slot_accuracy"],
                "The percentage of slots that are right, empty ones too. Higher is better.",
            ),
            (
                "Mean number of turns",
                result["mean_turns"],
                "l: the user turns of a dialogue, labelled or not.",
            ),
            (
                "Avalanche coefficient",
                _thousandths(result["avalanche_coefficient"]),
                "JGA^(1/l) / slot accuracy. Near 1, errors do not pile up over a dialogue. "
                "Higher is better.",
            ),
            ("Wrong values planted", spread["planted"], "At most one in a dialogue."),
            (
                "Turns that one lives",
                spread["mean_life"],
                "For how long a planted value keeps its slot wrong, on average. Lower is better.",
            ),
            ("Turns that were left", spread["mean_turns_left"], "The most that it could live."),
            (
                "% never mended",
                spread["never_mended"],
                "Planted values that last to the end. Lower is better.",
            ),
            (
                "Other slots that one spoils",
                _thousandths(spread["mean_slots_spoiled"]),
                "How many come out otherwise for it, on average. Lower is better.",
            ),
        ],
    )


def calibration(result: Result) -> Section:
    if not (measured := result["calibration"]):
        return Section("Calibration", ABSENT)
    return Section(
        "Calibration",
        "Can a confidence be trusted? The tracker's changes are put in ten bins by confidence, "
        "and in each the share that is right should equal the mean confidence.\n"
        f"Expected calibration error: {measured['expected_calibration_error']:.3f}. It is the "
        "mean gap between the two, from 0 to 1. Lower is better.",
        ("Changes", "Mean confidence", "Share right"),
        [(one["count"], one["confidence"], one["accuracy"]) for one in measured["bins"]],
    )


def _thousandths(value: float | None) -> str | None:
    return None if value is None else f"{value:.3f}"
