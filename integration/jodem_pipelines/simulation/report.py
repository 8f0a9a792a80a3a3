"""The figures of a simulation and why its dialogues failed, for a terminal and as a page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from jodem_dst.core.state import label
from jodem_dst.evaluation.reports import (
    JGA,
    Figure,
    Plot,
    Report,
    Section,
    counted,
    figure_table,
    print_sections,
    shown,
    with_interval,
)
from jodem_pipelines.simulation.goals import goal_text
from jodem_pipelines.simulation.outcomes import Exchange, Outcome

Result = dict[str, Any]

_FIGURES = {
    "success": Figure(
        "Success, %", "Dialogues in which every booking and every answer fits the user's goal."
    ),
    "completion": Figure(
        "Completion, %", "Dialogues in which all was booked and answered, rightly or not."
    ),
    "book_rate": Figure("Book rate, %", "How many of the goal's constraints a booking meets."),
    "inform_f1": Figure("Inform F1, %", "What the system told, against what the goal asks."),
    "turns": Figure("Turns", "A dialogue's mean length, for both speakers. Lower is better."),
    "joint_goal_accuracy_with_offers": Figure(
        "JGA, with taken offers, %",
        f"{JGA} It is judged by the user's acts, and may also name an offer that the user took.",
    ),
    "joint_goal_accuracy": Figure(
        "JGA, by the acts alone, %", "The same, but a taken offer counts as an error."
    ),
    "template_share": Figure(
        "User turns from a template, %", "The rest are people's sentences. This is no score."
    ),
}
_KINDS = {
    "request not tracked": "The user asked, and the tracker never passed the request on.",
    "request unanswered": "The tracker passed the request on, and the policy gave no valid answer.",
    "request never made": "The dialogue ended before the user came to ask.",
    "no booking": "The goal has a booking, and none was made.",
    "booking misses the goal": "What was booked breaks this constraint of the goal.",
    "wrong booking detail": "The booking was made with another value than the goal's.",
    "answers miss the goal": "The answers are not those of one record that fits the goal.",
    "impossible goal": "No record in the database fits the goal.",
    "rejected": "ConvLab's evaluator fails the domain for none of the other reasons.",
}


def print_simulation(result: Result) -> None:
    given = ", ".join(f"{name}: {value}" for name, value in _inputs(result).items() if value)
    print_sections([Section(given, "\n".join(_findings(result))), _overview(result)])
    print_sections(section for section in (_causes(result), _blame(result)) if section.rows)


def simulation_report(result: Result, outcomes: Sequence[Outcome]) -> Report:
    failed = [_dialogue(n, outcome) for n, outcome in enumerate(outcomes, 1) if not outcome.success]
    heading = Section(
        f"Failed dialogues: {len(failed)}",
        "“Tracked” is the tracker's value, and “wanted” is what the user's acts say. The turn in "
        "which the state first went wrong is marked. Errors in a domain that succeeded are listed, "
        "but not blamed.",
    )
    sections = [_overview(result), _domains(result), _causes(result), _blame(result), heading]
    return Report("End-to-end evaluation", _inputs(result), _findings(result), sections + failed)


def _inputs(result: Result) -> dict[str, object]:
    names = "user", "wording", "policy", "tracker", "model"
    return {name.capitalize(): result[name] for name in names} | {
        "Seed": str(result["seed"]),
        "ConvLab": result["convlab_version"],
    }


def _findings(result: Result) -> tuple[str, str, str]:
    if not result["dialogues"]:
        return "No dialogue was finished.", "None failed.", "No slot is to blame."
    success = with_interval(result["success"], result["intervals"]["success"])
    first = f"Success is {success}, in {counted(result['dialogues'], 'dialogue')}."
    failed = {failure["seed"]: failure["state_was_right"] for failure in result["failures"]}
    second = f"{counted(len(result['crashes']), 'dialogue')} crashed."
    if failed:
        domain, kind, slot, count = _causes(result).rows[0][:4]
        second = (
            f"The state was right in {sum(failed.values())} of the {len(failed)} that ended in "
            f"failure. The commonest failure is {_named(domain, kind, slot)}, in {count}."
        )
    elif not result["crashes"]:
        second = "None failed."
    third = "No slot is to blame."
    if blamed := result["slots_to_blame"]:
        slot, count = next(iter(blamed.items()))
        third = f"The slot most to blame is {slot}, in {counted(count, 'dialogue')}."
    return first, second, third


def _named(domain: object, kind: object, slot: object) -> str:
    return f"“{kind}” for {domain}" + (f" ({slot})" if slot else "")


def _overview(result: Result) -> Section:
    return figure_table(_FIGURES, result, "Higher is better, unless a row says otherwise.")


def _domains(result: Result) -> Section:
    from jodem_dst.evaluation.reports.plots import bars

    rates = result["success_by_domain"]
    caption = "The share of the goals with this domain in which it succeeded. Longer is better."
    images = [bars(list(rates), {"": list(rates.values())}, "Success, %")] if rates else []
    return Section(
        "Success by domain",
        "A dialogue succeeds only if all its domains do.",
        plots=[Plot(image, caption) for image in images],
    )


def _causes(result: Result) -> Section:
    causes: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for failure in result["failures"]:
        causes[failure["domain"], failure["kind"]].append(failure)
    rows = []
    for (domain, kind), group in causes.items():
        slots = Counter(failure["slot"] for failure in group if failure["slot"])
        right = {failure["seed"]: failure["state_was_right"] for failure in group}
        named = ", ".join(slot for slot, _ in slots.most_common())
        rows.append((domain, kind, named, len(right), sum(right.values()), _KINDS[kind]))
    return Section(
        "What failed",
        "The parts of the goals that were not met. A dialogue can have several, and fewer is "
        "better. Where the state was right, look at the requests, the policy and the goal.",
        ("Domain", "Failure", "Slots", "Dialogues", "With a right state", "What it is"),
        sorted(rows, key=lambda row: -row[3]),
    )


def _blame(result: Result) -> Section:
    blamed = list(result["slots_to_blame"].items())
    return Section(
        "Slots most to blame",
        "A slot is to blame if it was still wrong when a failed dialogue ended, unless its domain "
        "succeeded. An offer that the user took is no error. Fewer is better."
        + ("" if blamed else " None was."),
        ("Slot", "Failed dialogues"),
        blamed,
    )


def _dialogue(number: int, outcome: Outcome) -> Section:
    failed = "; ".join(
        _named(*cause, ", ".join(failure.slot for failure in group if failure.slot))
        for cause, group in groupby(outcome.failures, attrgetter("domain", "kind"))
    )
    state = "The state was right wherever it mattered."
    if outcome.first_wrong is not None:
        state = f"The state first went wrong in turn {outcome.first_wrong + 1}."
    cause = f"crashed with {outcome.crash}" if outcome.crash else f"{failed}. {state}"
    return Section(
        f"Dialogue {number}: {cause}",
        f"Goal\n{goal_text(outcome.goal)}",
        ("Turn", "User", "Wrong after the turn", "System's reply"),
        [(n, e.user, _differences(e), e.system) for n, e in enumerate(outcome.exchanges, 1)],
        marked_row=outcome.first_wrong,
        is_folded=True,
    )


def _differences(exchange: Exchange) -> str:
    slots = [
        f"{label(key)}: tracked {shown(exchange.state.get(key))}, "
        f"wanted {shown(exchange.truth.get(key))}"
        for key in exchange.errors
    ]
    requests = [f"request not tracked: {label(key)}" for key in exchange.missed_requests]
    return "\n".join(slots + requests)
