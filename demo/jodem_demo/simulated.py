"""ConvLab's simulated user against the pipeline of `jodem simulate`, as a script for the page."""

import secrets
from collections.abc import Iterator, Mapping
from typing import Any

from jodem_demo.bots.town.notes import Notes
from jodem_demo.bots.town.pipeline import dialogue_of
from jodem_demo.chat import Said, Script
from jodem_dst.convlab import JoDeMDST
from jodem_dst.core.state import as_text, label
from jodem_dst.tracker import Tracker
from jodem_pipelines.compat import slot_name
from jodem_pipelines.policies.rule import RuleBot
from jodem_pipelines.simulation.outcomes import Outcome
from jodem_pipelines.simulation.session import Session
from jodem_pipelines.simulation.users import Voice

_PARTS = {
    "fail_info": "tries first",
    "info": "wants",
    "fail_book": "tries to book",
    "book": "books",
    "reqt": "asks for",
}


class Simulator:
    def __init__(self, tracker: Tracker) -> None:
        self._session = Session(Voice(), lambda user: JoDeMDST(tracker), RuleBot())

    def play(self, seed: int | None = None) -> Script:
        """Play a whole dialogue. A visitor can take over from any of its turns."""
        outcome, system = Outcome(secrets.randbits(32) if seed is None else seed), ""
        turns = []
        for exchange in self._session.play(outcome):
            dst = self._session.system.dst
            dialogue, update = dialogue_of(dst), dst.last_update
            said = Said(
                system=system,
                user=exchange.user,
                reply=exchange.system,
                update=update,
                state=dialogue.state,
                snapshot=dialogue.snapshot(),
                notes=Notes(seen=dialogue.state).model_dump(mode="json"),
            )
            turns.append(said)
            system = exchange.system
        goal, failures = list(goal_rows(outcome.goal)), list(explain(outcome))
        return Script(goal=goal, turns=turns, success=outcome.success, failures=failures)


def goal_rows(goal: Mapping[str, Mapping[str, Any]]) -> Iterator[tuple[str, str, str]]:
    """Write a goal under the state's slot names."""
    for domain, parts in goal.items():
        for part, does in _PARTS.items():
            prefix = "book " if part.endswith("book") else ""
            slots = [
                prefix + slot_name(field) + ("" if part == "reqt" else f" {parts[part][field]}")
                for field in parts.get(part, ())
            ]
            if slots:
                yield domain, does, ", ".join(slots)


def explain(outcome: Outcome) -> Iterator[str]:
    """Name each part of the goal that failed, and each slot that is to blame."""
    for failure in outcome.failures:
        yield f"{failure.domain}: {failure.kind}" + (f" ({failure.slot})" if failure.slot else "")
    for last in outcome.exchanges[-1:] if outcome.failures else ():
        for key in outcome.blamed(last):
            held, meant = (as_text(s.get(key)) or "nothing" for s in (last.state, last.truth))
            yield f"{label(key)}: the state holds {held}, and the user said {meant}"
