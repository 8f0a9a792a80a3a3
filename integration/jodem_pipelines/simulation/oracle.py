"""The state that the simulated user's own acts imply: the ceiling, and the label for a tracker."""

from collections.abc import Mapping
from typing import Any

from convlab.dst import DST

from jodem_dst.core.state import Key, State, as_texts, flatten, nest
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_pipelines.compat import Act, field_name

MULTIWOZ = multiwoz_schema()
Goal = Mapping[str, Mapping[str, Any]]


def is_reference(value: str) -> bool:
    return "same" in value.split() or value in [f"the {domain}" for domain in MULTIWOZ.domains]


def true_state(previous: State, acts: list[Act], goal: Goal) -> dict[Key, str]:
    """Apply a user turn's informs, with references such as "the same day" resolved."""
    state = as_texts(previous)
    for intent, domain, slot, value in acts:
        key = domain, slot
        if intent == "inform" and key in MULTIWOZ.slots and value:
            meant = _resolve(key, value, state, goal) if is_reference(value) else value
            state[key] = MULTIWOZ.normalise(key, meant) or meant
    return state


def _resolve(key: Key, reference: str, state: Mapping[Key, str], goal: Goal) -> str:
    domain, slot = key
    if domain == "taxi":
        return state.get((reference.removeprefix("the "), "name"), reference)
    name = field_name(slot.removeprefix("book "))
    parts = (goal[domain].get(part, {}) for part in ("fail_info", "info", "fail_book", "book"))
    return str(next((part[name] for part in parts if name in part), reference))


class OracleDST(DST):
    """Reads the user agent's acts, and passes on the state's changes and the requests."""

    def __init__(self, user: Any) -> None:
        self._user = user
        self.info_dict: dict[str, Any] = {}
        self.init_session()

    def init_session(self) -> None:
        self.state: dict[str, Any] = {
            "user_action": [],
            "system_action": [],
            "belief_state": nest(dict.fromkeys(MULTIWOZ.keys, "")),
            "booked": {},
            "request_state": {},
            "terminated": False,
            "history": [],
        }

    def update(self, action: object) -> dict[str, Any]:
        acts, before = self._user.get_out_da(), flatten(self.state["belief_state"])
        after = true_state(before, acts, self._user.policy.get_goal())
        self.state["belief_state"] = nest(dict.fromkeys(MULTIWOZ.keys, "") | after)
        self.state["user_action"] = [
            *(["inform", *key, value] for key, value in after.items() if before.get(key) != value),
            *(list(act) for act in acts if act[0] == "request" or act[1] == "general"),
        ]
        return self.state


class OnActs(DST):
    """Gives an act-level tracker, such as ConvLab's `RuleDST`, the user agent's own acts."""

    def __init__(self, tracker: Any, user: Any) -> None:
        self._tracker, self._user = tracker, user
        self.init_session()

    def init_session(self) -> None:
        self._tracker.init_session()
        self.state: dict[str, Any] = self._tracker.state

    def update(self, action: object) -> dict[str, Any]:
        acts = self._user.get_out_da()
        # RuleDST logs an inform that names no slot of the state into the working folder.
        known = [a for a in acts if a[0] != "inform" or (a[1], a[2]) in MULTIWOZ.slots]
        self._tracker.update(known)
        self.state["user_action"] = acts
        return self.state
