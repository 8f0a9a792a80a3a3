"""JoDeM as a ConvLab tracker. It needs no NLU."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from jodem_dst.adapter.history import USERS, exchanges, marks, unread
from jodem_dst.adapter.outputs import entropy, user_action
from jodem_dst.adapter.state import StateView, as_value, view
from jodem_dst.core.now import Now
from jodem_dst.core.state import Change, Key, Update, Value, flatten, label, nest
from jodem_dst.data.multiwoz.act_text import act_text
from jodem_dst.dialogue import Dialogue
from jodem_dst.errors import JodemError
from jodem_dst.inference.history import Exchange
from jodem_dst.inference.snapshot import read_snapshot
from jodem_dst.tracker import Tracker

try:
    from convlab.dst import DST
except ImportError as error:
    raise ImportError(
        f"ConvLab is not installed or not complete ({error}). Run `jodem setup-convlab`."
    ) from None

__all__ = ["JoDeMDST"]


class JoDeMDST(DST):
    """A word-level tracker. It can be pickled and deep-copied.

    All that a dialogue needs is in `state`, as plain data, so it can be saved, restored and edited.

    Args:
        model: None for the bundled model, a folder, a hub id or a loaded `Tracker`.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        now: What "tomorrow" counts from.

    Example:
        >>> JoDeMDST().update("I need a hotel")["user_action"]
        [['inform', 'hotel', '', '']]
    """

    def __init__(
        self,
        model: str | Path | Tracker | None = None,
        device: str = "auto",
        *,
        now: Now | None = None,
    ) -> None:
        super().__init__()
        self.tracker = model if isinstance(model, Tracker) else Tracker.load(model, device)
        self.info_dict: dict[str, Any] = {}
        self._blank = self.tracker.start(now)
        self.init_session()

    def init_session(self) -> None:
        """Begin a dialogue with an empty state."""
        notes = {"jodem": _notes(self._blank, [])}
        self.state: dict[str, Any] = _bookkeeping() | self._slots({}, {}, {}) | notes
        self.last_update: Update | None = None
        """The latest turn as the library reports it, with evidence, acts and alternatives."""
        self._dialogue = self._blank

    def update(self, action: str) -> dict[str, Any]:
        """Read a user turn, and any earlier ones in `state["history"]` that are still unread.

        Raises:
            JodemError: `action` is no text, or `state` is malformed. `state` stays as it was.
        """
        if not isinstance(action, str):
            raise JodemError("JoDeMDST reads the user's text. Build the agent with no NLU.")
        saved = view(self.state)
        notes = saved.jodem
        new = (
            unread(saved.history, notes.history_read, notes.history_marks)
            if notes
            else saved.history
        )
        is_recorded = new and new[-1][0] in USERS and new[-1][1] == action
        added = [] if is_recorded else [["user", action]]
        return self._read(saved, exchanges([*new, *added]), added)

    def update_turn(self, sys_utt: str | None, user_utt: str) -> dict[str, Any]:
        """Read one exchange, and add it to the history. It raises as `update` does."""
        added = [["sys", sys_utt or "null"], ["user", user_utt]]
        return self._read(view(self.state), [(act_text(sys_utt), user_utt)], added)

    def _read(
        self, saved: StateView, turns: list[Exchange], added: list[list[str]]
    ) -> dict[str, Any]:
        """Nothing is written until every turn has been read."""
        own, foreign = self._belief(saved)
        dialogue, by_hand = self._resume(saved, own)
        moved: dict[Key, Change | None] = dict.fromkeys(by_hand)
        for system, user in turns:
            update = dialogue.update(user, system)
            moved |= {(change.domain, change.slot): change for change in update.changes}

        filled = dialogue.progress.state
        sure, doubt = {}, {}
        for key in filled:
            if key not in moved:
                earlier = saved.belief_state_probs.get(key[0], {}).get(key[1], {})
                sure[key] = earlier.get("inform", 1.0)
                doubt[key] = saved.entropy.get(key[0], {}).get(key[1], 0.0)
            elif change := moved[key]:
                sure[key], doubt[key] = change.confidence, entropy(change)
            else:
                sure[key] = 1.0
        for domain, slot in update.requests:
            saved.request_state.setdefault(domain, {})[slot] = 0
        history = [*saved.history, *added]
        news = self._slots({**filled, **foreign}, sure, doubt) | {
            "user_action": user_action(user, update, filled, moved),
            "request_state": saved.request_state,
            "jodem": _notes(dialogue, history),
        }

        self.state.update(_bookkeeping() | self.state | news)
        self.state["history"] += added
        self._dialogue, self.last_update = dialogue, update
        return self.state

    def _belief(self, saved: StateView) -> tuple[dict[Key, Value] | None, dict[Key, Any]]:
        """Split `belief_state` into the schema's slots and others, which are only passed on."""
        if saved.belief_state is None:
            return None, {}
        belief, slots = flatten(saved.belief_state), self.tracker.schema.slots
        foreign = {key: value for key, value in belief.items() if key not in slots}
        if foreign:
            names = ", ".join(map(label, foreign))
            warnings.warn(f"Not in the schema, so not tracked: {names}.", stacklevel=4)
        return {key: as_value(value) for key, value in belief.items() if key in slots}, foreign

    def _resume(
        self, saved: StateView, belief: dict[Key, Value] | None
    ) -> tuple[Dialogue, list[Key]]:
        """Return the dialogue that `state` stands for, and the slots that were edited in it."""
        tracker, left = self.tracker, self._blank.progress
        if saved.jodem:
            data = saved.jodem.snapshot(tracker.schema, tracker.schema_digest)
            left = read_snapshot(data, tracker.schema, tracker.schema_digest)
        state = left.state if belief is None else belief
        by_hand = [key for key in {**left.state, **state} if state.get(key) != left.state.get(key)]
        edited = {**left.edited, **dict.fromkeys(by_hand, left.history.turn)}
        is_live = left.history == self._dialogue.progress.history
        progress = replace(left, state=state, edited=edited)
        return Dialogue(tracker, progress, self._dialogue.memory if is_live else None), by_hand

    def _slots(
        self, values: Mapping[Key, Any], sure: Mapping[Key, float], doubt: Mapping[Key, float]
    ) -> dict[str, Any]:
        """Return the parts of `state` that list every slot, in the schema's order."""
        keys = self.tracker.schema.keys
        return {
            "belief_state": nest({**dict.fromkeys(keys, ""), **values}),
            "belief_state_probs": nest({key: {"inform": sure.get(key, 0.0)} for key in keys}),
            "entropy": nest({key: doubt.get(key, 0.0) for key in keys}),
        }


def _bookkeeping() -> dict[str, Any]:
    return {
        "user_action": [],
        "system_action": [],
        "booked": {},
        "request_state": {},
        "terminated": False,
        "history": [],
    }


def _notes(dialogue: Dialogue, history: list[Any]) -> dict[str, Any]:
    return dialogue.snapshot() | {"history_read": len(history), "history_marks": marks(history)}
