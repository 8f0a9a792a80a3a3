"""The result of `jodem evaluate`, for a terminal and as a page."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jodem_dst.core.state import label
from jodem_dst.evaluation.analysis import Analysis
from jodem_dst.evaluation.first_errors import KINDS, FirstError
from jodem_dst.evaluation.reports import (
    JGA,
    Figure,
    Report,
    Section,
    counted,
    figure_table,
    shown,
    span,
    with_interval,
)
from jodem_dst.utils.terminal import print_table

_REQUESTS = Figure("Request F1", "Over the slots that the user asks about.")
_FIGURES = {
    "joint_goal_accuracy": Figure(
        "Joint goal accuracy (normalised)",
        f"{JGA} Case, punctuation, “the” and a small misspelling of a place are forgiven.",
    ),
    "joint_goal_accuracy_exact": Figure(
        "Joint goal accuracy (exact)", "The same, but only case and spaces are forgiven."
    ),
    "slot_accuracy": Figure(
        "Slot accuracy", "The share of slots that are right, over all turns. Empty ones count too."
    ),
    "slot_f1": Figure("Slot F1", "The harmonic mean of precision and recall, over filled slots."),
    "domain_accuracy": Figure(
        "Domain accuracy", "The share of turns whose domain is right, where the labels give one."
    ),
    "request_f1": _REQUESTS,
}
_FRAME_FIGURES = {
    "joint_goal_accuracy": Figure(
        "Joint goal accuracy (SGD's rule)",
        "JGA is here the mean score of a turn's state for one service: the product of its slots' "
        "scores. A categorical slot must be equal, and another scores its likeness to the label.",
    ),
    "joint_goal_accuracy_seen": Figure(
        "in services of the training split", "The same, for services that the corpus trains on."
    ),
    "joint_goal_accuracy_unseen": Figure("in other services", "The same, for all the others."),
    "request_f1": _REQUESTS,
}


def print_scores(figures: dict[str, Any]) -> None:
    table, domains = _overview(figures), _domains(figures)
    unit = "frames" if "frames" in figures else "turns"
    title = f"{figures['dialogues']:,} dialogues, {figures[unit]:,} {unit}"
    print_table(("Metric", "%", "95% interval"), (row[:3] for row in table.rows), title)
    print_table(domains.header, domains.rows)
    if rates := figures.get("slot_error_rates"):
        print_table(("Slot", "Wrong in % of turns"), sorted(rates.items(), key=lambda r: -r[1]))


def scores_report(analysis: Analysis, inputs: Mapping[str, object]) -> Report:
    figures, errors = analysis.figures, analysis.errors
    kinds: dict[str, list[FirstError]] = defaultdict(list)
    for error in errors:
        kinds[error.kind].append(error)
    kinds = dict(sorted(kinds.items(), key=lambda item: -len(item[1])))
    summary = Section(
        "First errors",
        "A first error is a turn in which a slot goes wrong. The turns that only carry it on are "
        "its cost: they are counted under “turns wrong”. Fewer is better. “Tracked” is the "
        "tracker's value and “wanted” is the label, which can itself be wrong. The evidence and "
        "the confidence, from 0 to 1, are those of the tracker's latest change to the slot.",
        ("Kind", "First errors", "Turns wrong", "What it is"),
        [(k, len(group), sum(e.lasted for e in group), KINDS[k]) for k, group in kinds.items()],
    )
    details = (section for kind, group in kinds.items() for section in _by_slot(kind, group))
    sections = [_overview(figures), _domains(figures), summary, *details]
    return Report("Evaluation", inputs, _findings(figures, errors), sections)


def _findings(figures: dict[str, Any], errors: Sequence[FirstError]) -> tuple[str, str, str]:
    joint = with_interval(
        figures["joint_goal_accuracy"], figures["intervals"]["joint_goal_accuracy"]
    )
    size = f"{counted(figures['turns'], 'turn')} of {counted(figures['dialogues'], 'dialogue')}"
    domains = figures["joint_goal_accuracy_by_domain"]
    weakest = "No turn has a value, in its label or from the tracker."
    if domains:
        domain = min(domains, key=domains.get)
        figure = with_interval(domains[domain], figures["intervals_by_domain"][domain])
        weakest = f"The {'weakest' if len(domains) > 1 else 'only'} domain is {domain}: {figure}."
    commonest = "No slot was ever wrong."
    if errors:
        [((kind, slot), count)] = Counter((e.kind, e.slot) for e in errors).most_common(1)
        commonest = (
            f"Of {counted(len(errors), 'first error')}, the largest group is “{kind}” in "
            f"{label(slot)}, with {count:,}."
        )
    return f"Joint goal accuracy is {joint}, on {size}.", weakest, commonest


def _overview(figures: dict[str, Any]) -> Section:
    return figure_table(
        _FRAME_FIGURES if "frames" in figures else _FIGURES,
        figures,
        "All are in percent, and higher is better. A dash means that the labels do not support a "
        "figure. The intervals are from a bootstrap over dialogues.",
    )


def _domains(figures: dict[str, Any]) -> Section:
    name, turns = "Domain", "the label or the tracker gives it a value"
    if "frames" in figures:
        name, turns = "Service", "it is under discussion"
    return Section(
        f"JGA by {name.lower()}",
        f"Over the slots of one {name.lower()}, in the turns where {turns}. Higher is better.",
        (name, "Joint goal accuracy", "95% interval"),
        [
            (domain, value, span(figures["intervals_by_domain"][domain]))
            for domain, value in figures["joint_goal_accuracy_by_domain"].items()
        ],
    )


def _by_slot(kind: str, errors: Sequence[FirstError]) -> Iterator[Section]:
    yield Section(f"{kind.capitalize()}: {len(errors):,}", KINDS[kind])
    header = "Dialogue", "Turn", "Words", "Tracked", "Wanted", "Evidence", "Confidence"
    for slot, count in Counter(error.slot for error in errors).most_common():
        rows = [_row(error) for error in errors if error.slot == slot]
        title = f"{label(slot)}: {count:,}"
        yield Section(title, "", (*header, "Turns wrong"), rows, is_folded=True)


def _row(error: FirstError) -> tuple[object, ...]:
    where = error.dialogue_id, error.turn + 1, error.words
    values = shown(error.tracked), shown(error.wanted)
    return *where, *values, error.evidence, error.confidence, error.lasted
