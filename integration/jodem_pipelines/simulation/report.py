"""The figures of a simulation, and its failed dialogues, as a page."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jodem_dst.core.state import label
from jodem_dst.evaluation.reports import Section, write_report
from jodem_pipelines.simulation.outcomes import Exchange, Outcome

_CAPTION = "{dialogues} dialogues: user {user}, policy {policy}, tracker {tracker}, seed {seed}."
_FIGURES = {
    "success": "Success, %",
    "completion": "Completion, %",
    "book_rate": "Book rate, %",
    "inform_f1": "Inform F1, %",
    "turns": "Turns, of both speakers",
    "joint_goal_accuracy": "Joint goal accuracy, %",
    "template_share": "User turns from a template, %",
}


def overview(result: dict[str, Any]) -> Section:
    spans = {
        name: f"{span[0]:.1f} to {span[1]:.1f}"
        for name, span in result["intervals"].items()
        if span
    }
    return Section(
        "Figures",
        _CAPTION.format(**result),
        ("Figure", "Value", "95% interval"),
        [(title, result[name], spans.get(name)) for name, title in _FIGURES.items()],
    )


def write(path: Path, result: dict[str, Any], outcomes: Sequence[Outcome]) -> None:
    from jodem_dst.evaluation.reports.plots import bars

    domains, blamed = result["success_by_domain"], list(result["slots_to_blame"].items())
    failed = [_failure(n, outcome) for n, outcome in enumerate(outcomes) if not outcome.success]
    plots = [bars(list(domains), {"": list(domains.values())}, "Success, %")] if domains else []
    sections = [
        overview(result),
        Section("Success by domain", plots=plots),
        Section(
            "Slots most to blame",
            "A slot is to blame if it was still wrong when a failed dialogue ended."
            + ("" if blamed else " None was."),
            ("Slot", "Failed dialogues"),
            blamed,
        ),
        Section(f"Failed dialogues: {len(failed)}"),
        *failed,
    ]
    write_report(path, "End-to-end evaluation", sections)


def _failure(number: int, outcome: Outcome) -> Section:
    cause = "the state was right throughout"
    if outcome.crash:
        cause = f"crashed with {outcome.crash}"
    elif outcome.first_wrong is not None:
        cause = f"the state first went wrong in turn {outcome.first_wrong}"
    goal = "\n".join(f"{d}: {json.dumps(parts, default=str)}" for d, parts in outcome.goal.items())
    return Section(
        f"Dialogue {number}: {cause}",
        f"Goal\n{goal}",
        ("Turn", "User", "Wrong in the state", "System"),
        [(n, e.user, _differences(e), e.system) for n, e in enumerate(outcome.exchanges)],
        marked_row=outcome.first_wrong,
        is_folded=True,
    )


def _differences(exchange: Exchange) -> str:
    return "\n".join(
        f"{label(key)}: {exchange.state.get(key, 'empty')}, not {exchange.truth.get(key, 'empty')}"
        for key in exchange.wrong
    )
