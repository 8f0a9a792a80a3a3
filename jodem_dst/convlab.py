"""JoDeM as a ConvLab tracker. It needs no NLU."""

import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from jodem_dst.core.state import Key, State, Update, flatten, nest
from jodem_dst.data.multiwoz.act_text import act_text
from jodem_dst.errors import JodemError
from jodem_dst.inference.runtimes.base import Memory
from jodem_dst.inference.tracking import advance
from jodem_dst.tracker import Tracker

try:
    from convlab.dst import DST
except ImportError as error:
    raise ImportError(
        f"ConvLab is not installed or not complete ({error}). Run `jodem setup-convlab`."
    ) from None

__all__ = ["JoDeMDST"]
_STATE_VERSION = 1


class JoDeMDST(DST):
    """A word-level tracker. `model` is None, a folder, a hub id or a loaded `Tracker`.

    All that a dialogue needs is in `state`, as plain data, so it can be saved, restored and edited.
    """

    def __init__(self, model: str | Path | Tracker | None = None, device: str = "auto") -> None:
        super().__init__()
        self._source = model, device
        tracker = model if isinstance(model, Tracker) else Tracker.load(model, device)
        self.predictor = tracker.predictor
        self.info_dict: dict[str, Any] = {}
        self.init_session()

    def init_session(self) -> None:
        """Begin a dialogue with an empty state."""
        self.state: dict[str, Any] = {
            "user_action": [],
            "system_action": [],
            "belief_state": self._every_slot({}),
            "belief_state_probs": self._probabilities({}),
            "booked": {},
            "request_state": {},
            "terminated": False,
            "history": [],
            "jodem": {
                "version": _STATE_VERSION,
                "turn": 0,
                "history_read": 0,
                "recent": [],
                "domain": None,
                "state": {},
                "edited": {},
            },
        }
        self._memory = Memory()
        self._memory_of = self.state["jodem"]
        self._last: Update | None = None

    def update(self, action: str) -> dict[str, Any]:
        """Read a user turn, and any earlier ones in `state["history"]` that are still unread."""
        if not isinstance(action, str):
            raise JodemError("JoDeMDST reads the user's text. Build the agent with no NLU.")
        history = self.state["history"]
        read = self._own()["history_read"]
        unread = history[read if read <= len(history) else -2 :]
        is_recorded = unread and unread[-1][0] in ("user", "usr") and unread[-1][1] == action
        added = [] if is_recorded else [["user", action]]
        self._read(_exchanges([*unread, *added]), added)
        return self.state

    def update_turn(self, sys_utt: str | None, user_utt: str) -> dict[str, Any]:
        """Read one exchange, and add it to the history."""
        added = [["sys", sys_utt or "null"], ["user", user_utt]]
        self._read([(act_text(sys_utt), user_utt)], added)
        return self.state

    def __reduce__(self) -> tuple[Any, ...]:
        # ConvLab sends trackers to worker processes. Each loads the model for itself.
        return type(self), self._source, {"state": self.state}

    def __deepcopy__(self, memo: dict[int, Any]) -> "JoDeMDST":
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | {"state": copy.deepcopy(self.state, memo)}
        return twin

    def _own(self) -> dict[str, Any]:
        if "jodem" not in self.state:  # A state from elsewhere, such as `default_state()`.
            given = self.state
            self.init_session()
            given.update(self.state | given)
            self.state = given
        own: dict[str, Any] = self.state["jodem"]
        if own["version"] > _STATE_VERSION:
            raise JodemError("This dialogue state is from a newer release. Upgrade jodem-dst.")
        return own

    def _read(self, exchanges: list[tuple[str, str]], added: list[list[str]]) -> None:
        """Nothing is written until every exchange has been read."""
        own, config = self._own(), self.predictor.config
        memory, turn = self._recall(own), own["turn"]
        state, left = flatten(self.state["belief_state"]), flatten(own["state"])
        by_hand = [key for key in {**left, **state} if state.get(key) != left.get(key)]
        edited = {(d, s): at for d, slots in own["edited"].items() for s, at in slots.items()}
        edited |= dict.fromkeys(by_hand, turn)
        moved = dict.fromkeys(by_hand, 1.0)
        for system, user in exchanges:
            prediction, memory = self.predictor.predict(turn, system, user, memory)
            update = advance(config, state, prediction, turn, edited)
            state, turn = flatten(update.state), turn + 1
            moved |= {(change.domain, change.slot): change.confidence for change in update.changes}

        self.state["history"] += added
        # The cache of the oldest turn in the window depends on a whole window before it.
        recent = [*own["recent"], *map(list, exchanges)]
        self.state["jodem"] = self._memory_of = own | {
            "turn": turn,
            "history_read": len(self.state["history"]),
            "recent": recent[max(0, len(recent) - 2 * config.network.window) :],
            "domain": list(update.domain_probabilities.values()),
            "state": nest(state),
            "edited": nest(edited),
        }
        self._memory, self._last = memory, update
        self._publish(state, moved, update)

    def _publish(self, state: State, moved: dict[Key, float], update: Update) -> None:
        earlier = self.state["belief_state_probs"]
        sure = {
            (d, s): moved.get((d, s)) or earlier.get(d, {}).get(s, {}).get("inform", 1.0)
            for d, s in state
        }
        self.state["belief_state"] = self._every_slot(state)
        self.state["belief_state_probs"] = self._probabilities(sure)
        self.state["user_action"] = [
            *(["inform", *key, state[key]] for key in moved if key in state),
            *(["request", *key, ""] for key in update.requests),
            *([intent, "general", "", ""] for intent in update.intents),
        ]
        for domain, slot in update.requests:
            self.state["request_state"].setdefault(domain, {})[slot] = 0

    def _recall(self, own: dict[str, Any]) -> Memory:
        """Return the cached encodings, rebuilt from text if `state` was replaced."""
        if own == self._memory_of:
            return self._memory
        memory = Memory()
        for turn, (system, user) in enumerate(own["recent"], own["turn"] - len(own["recent"])):
            _, memory = self.predictor.predict(turn, system, user, memory)
        return replace(memory, domain=own["domain"] and np.array(own["domain"], np.float32))

    def _every_slot(self, state: State) -> dict[str, dict[str, str]]:
        return nest(dict.fromkeys(self.predictor.schema.keys, "") | dict(state))

    def _probabilities(self, sure: dict[Key, float]) -> dict[str, dict[str, Any]]:
        return nest({key: {"inform": sure.get(key, 0.0)} for key in self.predictor.schema.keys})


def _exchanges(entries: list[Any]) -> list[tuple[str, str]]:
    """Pair each user entry with the system entries before it."""
    exchanges, said = [], []
    for index, (speaker, content) in enumerate(entries):
        if speaker not in ("user", "usr"):
            said.append(act_text(content))
            continue
        # The RL environment writes each exchange a second time, as 'usr', after the update.
        if speaker == "user" or index + 1 == len(entries):
            exchanges.append((" ".join(filter(None, said)), content))
        said = []
    return exchanges
