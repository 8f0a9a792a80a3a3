"""What a dialogue's steps add up to: its turns, and the state after each as it was corrected."""

from dataclasses import dataclass, field
from typing import Any, Literal

from jodem_demo.chat import Chat, Edit, Line, Said
from jodem_dst.core.state import Change, Key, Value, flatten
from jodem_dst.data.dialogues import Conversation, Turn

Origin = Change | Literal["hand", "bot"]


@dataclass
class Moment:
    """The state between two turns, and where each value came from."""

    state: dict[Key, Value] = field(default_factory=dict)
    origins: dict[Key, Origin] = field(default_factory=dict)
    moved: set[Key] = field(default_factory=set)
    """The slots that the turn before changed, or that were corrected here."""


class Transcript:
    """The present dialogue of a chat. `moments[n]` follows the user turn n, which counts from 1."""

    def __init__(self, chat: Chat) -> None:
        self.id = chat.opening.id
        self.turns: list[Said] = []
        self.moments = [Moment()]
        self.closing = ""
        """What the system has said since the last user turn."""
        self.snapshot: dict[str, Any] | None = None
        for step in chat.present:
            match step:
                case Said():
                    self._add(step)
                case Edit():
                    self._correct(step)
                case Line():
                    self.closing = self.system_words(step.text)

    def system_words(self, typed: str) -> str:
        """Return all that the system has said before the next user turn."""
        return f"{self.closing} {typed.strip()}".strip()

    def reach(self, turn: int, key: Key) -> range:
        """Return the moments that a correction holds for: all until the slot next moves."""
        later = range(turn + 1, len(self.moments))
        return range(turn, next((n for n in later if key in self.moments[n].moved), later.stop))

    def slots(self) -> list[Key]:
        """Return every slot that has held a value, in the order of their first turns."""
        return list(dict.fromkeys(key for moment in self.moments for key in moment.state))

    def to_log(self) -> dict[str, Any]:
        """Only states are labels: the page offers no way to correct a request or an act."""
        turns = tuple(
            Turn(said.user, said.system, moment.state)
            for said, moment in zip(self.turns, self.moments[1:], strict=True)
        )
        log = Conversation(self.id, turns).to_log()
        if self.closing:
            log["turns"].append({"speaker": "system", "utterance": self.closing})
        return log

    def _add(self, said: Said) -> None:
        before, state, tracked = self.moments[-1], flatten(said.state), flatten(said.update.state)
        origins = before.origins | {(c.domain, c.slot): c for c in said.update.changes}
        origins |= {
            key: "bot" for key in {**tracked, **state} if state.get(key) != tracked.get(key)
        }
        moved = {
            key for key in {**before.state, **state} if state.get(key) != before.state.get(key)
        }
        self.moments.append(Moment(state, origins, moved))
        self.turns.append(said)
        self.closing, self.snapshot = said.reply, said.snapshot

    def _correct(self, edit: Edit) -> None:
        turn = min(edit.turn, len(self.turns))
        for number in self.reach(turn, edit.key):
            moment = self.moments[number]
            moment.origins[edit.key] = "hand"
            if edit.value:
                moment.state[edit.key] = edit.value
            else:
                moment.state.pop(edit.key, None)
        self.moments[turn].moved.add(edit.key)
        self.snapshot = edit.snapshot
