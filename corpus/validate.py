"""`python -m corpus.validate DATA` scores a model on the validation sets."""

from pathlib import Path
from statistics import fmean

import typer

from corpus.splits import validation_sets
from jodem_dst import Tracker
from jodem_dst.cli import run
from jodem_dst.core.state import DONTCARE, Key, State, flatten, label
from jodem_dst.evaluation.matching import wrong_slots
from jodem_dst.evaluation.metrics import F1, judged_changes, scored
from jodem_dst.evaluation.probe.diagnostics import calibration
from jodem_dst.inference.tracking import Tracked, track_all
from jodem_dst.utils.terminal import cell_text, print_table

_STRICT = ("2.4", "relabelled")
"""These are scored as MultiWOZ is. In the others, `dontcare` equals an empty slot."""


def validate(data: Path, model: Path | None = None, show: str = "", only: str = "") -> None:
    """Print each set's figures. --show lists first errors, and --only names sets, with commas."""
    tracker, rows = Tracker.load(model, "cpu"), []
    for name, conversations in validation_sets(data).items():
        if only and name not in only.split(","):
            continue
        tracked = list(track_all(tracker.predictor, conversations))
        right: list[bool] = []
        requests, acts, rejections = F1(), F1(), F1()
        for conversation, updates in tracked:
            wrong = _wrong(tracker, (conversation, updates), is_strict=name in _STRICT)
            right += [not slots for slots in wrong]
            if name in show.split(",") and any(wrong):
                _show((conversation, updates), wrong)
            for turn, update in zip(conversation.turns, updates, strict=True):
                if turn.requests is not None:
                    requests.add_sets(set(update.requests), set(turn.requests))
                done = {act for act, is_done in turn.acts.items() if is_done}
                acts.add_sets(turn.acts.keys() & update.acts, done)
                if turn.rejected is not None:
                    refused = {(domain, slot) for domain, slot, _ in update.rejected}
                    rejections.add_sets(refused, {key for key, _ in turn.rejected})
        error = (calibration(judged_changes(tracker.schema, tracked)) or {}).get(
            "expected_calibration_error"
        )
        figures = 100 * fmean(right), requests.value, acts.value, rejections.value, error
        rows.append([name, len(right), *map(cell_text, figures)])
    print_table(["set", "turns", "JGA", "request F1", "act F1", "rejection F1", "ECE"], rows)


def _wrong(tracker: Tracker, tracked: Tracked, *, is_strict: bool) -> list[set[Key]]:
    schema = tracked[0].schema or tracker.schema

    def kept(state: State) -> State:
        state = scored(schema, state)
        return {key: value for key, value in state.items() if is_strict or value != DONTCARE}

    pairs = zip(tracked[0].turns, tracked[1], strict=True)
    return [
        wrong_slots(kept(flatten(update.state)), kept(turn.state or {}), schema=schema)
        for turn, update in pairs
    ]


def _show(tracked: Tracked, wrong: list[set[Key]]) -> None:
    conversation, updates = tracked
    for turn, update, now, before in zip(
        conversation.turns, updates, wrong, [set(), *wrong], strict=False
    ):
        got, wanted = flatten(update.state), turn.state or {}
        if new := [f"{label(k)}: {got.get(k)} for {wanted.get(k)}" for k in sorted(now - before)]:
            print(f"{turn.system[-140:]!r} {turn.user!r} -> {'; '.join(new)}")


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command()(validate)
    run(app)
