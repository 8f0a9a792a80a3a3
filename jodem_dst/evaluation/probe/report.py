"""A probe's result as a page: its findings, and its tables with plots."""

from collections.abc import Mapping
from dataclasses import replace

from jodem_dst.evaluation.probe import sections
from jodem_dst.evaluation.probe.counterfactuals import SOURCES
from jodem_dst.evaluation.probe.diagnostics import BINS, bin_of
from jodem_dst.evaluation.probe.sections import ABSENT, Result
from jodem_dst.evaluation.reports import Plot, Report, Section, counted, plots

_MOST_VALUES, _MOST_SLOTS = 15, 40


def probe_report(result: Result, inputs: Mapping[str, object]) -> Report:
    parts = (_substitution, _slots, _values, sections.decisions, _attention, _spread, _calibration)
    return Report("Robustness probe", inputs, _findings(result), [part(result) for part in parts])


def _findings(result: Result) -> tuple[str, str, str]:
    known, unseen = (result["substitution"][source][-1] for source in SOURCES)
    swaps = "No value was replaced."
    if known["labels_changed"] or unseen["labels_changed"]:
        swaps = (
            f"With a {known['ratio']}% chance of replacing each value, it is "
            f"{known['joint_goal_accuracy']:.1f}% for other known values, and "
            f"{unseen['joint_goal_accuracy']:.1f}% for made-up names."
        )
    spread, planted = result["error_spread"], "No dialogue had a place to plant a wrong value."
    if spread["planted"]:
        planted = (
            f"A wrong value that is planted in the state spoils {spread['mean_slots_spoiled']:.2f} "
            f"other slots on average, and {spread['never_mended']:.0f}% last to the end."
        )
    joint, size = result["joint_goal_accuracy"], counted(result["dialogues"], "dialogue")
    return f"The whole state is right after {joint:.1f}% of the turns of {size}.", swaps, planted


def _ends(result: Result) -> dict[str, Result]:
    """Return the trial with no substitution, and each source's with the most."""
    last = {source: rows[-1] for source, rows in result["substitution"].items()}
    changed = {f"{source}, m = {row['ratio']}": row for source, row in last.items() if row["ratio"]}
    return {"m = 0": result["substitution"]["ontology"][0]} | changed


def _substitution(result: Result) -> Section:
    trials = result["substitution"]
    joint = {source: [row["joint_goal_accuracy"] for row in trials[source]] for source in SOURCES}
    image = plots.lines([row["ratio"] for row in trials["ontology"]], joint, "m, %", "JGA, %")
    caption = "JGA as more values are replaced. A high, level line is best."
    return replace(sections.substitution(result), plots=[Plot(image, caption)])


def _slots(result: Result) -> Section:
    rates = {name: row["slot_error_rates"] for name, row in _ends(result).items()}
    labelled = set(result["labelled_slots"])
    occur = {
        name: {slot: rate for slot, rate in row.items() if rate or slot in labelled}
        for name, row in rates.items()
    }
    names = list(dict.fromkeys(slot for row in occur.values() for slot in row))
    slots = sorted(names, key=lambda slot: -rates["m = 0"].get(slot, 0))[:_MOST_SLOTS]
    series = {name: [row.get(slot) for slot in slots] for name, row in occur.items()}
    caption = "Shorter is better. There is a gap where no label and no tracked state has the slot."
    return Section(
        "Each slot's error rate",
        "The share of all turns after which a slot is wrong, before and after substitution. A slot "
        f"whose bar grows relies on values that it knows. At most {_MOST_SLOTS} are shown.",
        plots=[Plot(plots.bars(slots, series, "Wrong in % of turns"), caption)] if slots else [],
    )


def _values(result: Result) -> Section:
    values = {name: row["values"] for name, row in list(_ends(result).items())[:2]}
    names = list(dict.fromkeys(v for seen in values.values() for v in list(seen)[:_MOST_VALUES]))

    def plot(field: str, unit: str, caption: str) -> Plot:
        series = {n: [seen.get(v, {}).get(field) for v in names] for n, seen in values.items()}
        return Plot(plots.bars(names, series, unit), caption)

    title = f"The values of {result['slot']}"
    if not names:
        return Section(title, "No label gives this slot a value.")
    return Section(
        title,
        "The slot's commonest values, before and after substitution. A tracker that is right only "
        "on the common ones has learnt their frequency. There is a gap where a value never occurs.",
        plots=[
            plot(
                "share", "Share of the labels, %", "How often each is the label. This is no score."
            ),
            plot("f1", "F1, %", "How well each is tracked, by F1 over turns. Longer is better."),
        ],
    )


def _attention(result: Result) -> Section:
    if not (maps := result["attention"]):
        return Section("Attention", ABSENT)
    return Section(
        "Attention",
        f"Where the network looks for the start of the value of {result['slot']}, in turn "
        f"{maps['turn'] + 1} of dialogue {maps['dialogue_id']}. Darker is likelier.",
        plots=[
            Plot(
                plots.heat_strip(maps[when]["tokens"], maps[when]["weights"], when),
                f"{when.capitalize()} substitution. At best, only the value's first token is dark.",
            )
            for when in ("before", "after")
        ],
    )


def _spread(result: Result) -> Section:
    rows = result["error_spread"]["by_turn"]
    joint = {row["turn"] + 1: row["joint_goal_accuracy"] for row in rows}
    turns = range(1, max(joint) + 1)
    series = {"from its own previous state": [joint.get(turn) for turn in turns]}
    caption = (
        "JGA by turn. Higher is better, and a steep fall means that errors pile up. Late turns "
        "rest on few dialogues, and there is a gap where none is labelled."
    )
    plot = Plot(plots.lines(turns, series, "Turn", "JGA, %"), caption)
    return replace(sections.error_spread(result), plots=[plot])


def _calibration(result: Result) -> Section:
    if not result["calibration"]:
        return sections.calibration(result)
    filled = {bin_of(one["confidence"]): one for one in result["calibration"]["bins"]}
    bins = [filled.get(n, {"confidence": (n + 0.5) / BINS}) for n in range(BINS)]
    stated = [100 * one["confidence"] for one in bins]
    right = [100 * one["accuracy"] if "accuracy" in one else None for one in bins]
    series = {"measured": right, "ideal": stated}
    image = plots.lines(stated, series, "Confidence, %", "Changes that are right, %")
    caption = "Nearer to the ideal is better, and below it is too sure. An empty bin leaves a gap."
    return replace(sections.calibration(result), plots=[Plot(image, caption)])
