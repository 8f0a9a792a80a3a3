"""One visitor's dialogue. Every action returns a new one, so a failure or an undo costs nothing."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from jodem_dst.core.state import Change, Key, State, Update, flatten
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.dialogue import Dialogue
from jodem_dst.errors import JodemError

MAX_MESSAGE = 1000
"""In characters."""
MAX_TURNS = 100


class Partner(Protocol):
    """Whoever tracks the visitor's words, and perhaps answers. It never changes."""

    @property
    def state(self) -> State: ...

    def hear(self, user: str, system: str) -> "Answer": ...

    def edited(self, key: Key, value: str | None) -> "Partner": ...


@dataclass(frozen=True)
class Answer:
    partner: Partner
    update: Update
    reply: str = ""


@dataclass(frozen=True)
class Listener:
    """The tracker alone, for a visitor who types both sides."""

    dialogue: Dialogue

    @property
    def state(self) -> State:
        return flatten(self.dialogue.state)

    def hear(self, user: str, system: str) -> Answer:
        dialogue = copy.copy(self.dialogue)
        return Answer(Listener(dialogue), dialogue.update(user, system))

    def edited(self, key: Key, value: str | None) -> "Listener":
        dialogue = copy.copy(self.dialogue)
        dialogue.set(*key, value)
        return Listener(dialogue)


@dataclass(frozen=True)
class Script:
    """A simulated user's whole dialogue, which is shown a turn at a time."""

    goal: Mapping[str, Any]
    turns: tuple[tuple[str, Answer], ...]
    success: bool


@dataclass(frozen=True)
class Chat:
    partner: Partner
    turns: tuple[Turn, ...] = ()
    """Each has its state as the visitor left it, edits included."""
    reply: str = ""
    update: Update | None = None
    origins: Mapping[Key, Change] = field(default_factory=dict)
    """The change that gave each value. A value that was set by hand has none."""
    script: Script | None = None
    previous: "Chat | None" = None

    def say(self, user: str, system: str = "") -> "Chat":
        """Add the visitor's turn. It takes over from any simulated user."""
        if not user.strip():
            return self
        check_length(user)
        check_length(system)
        if len(self.turns) >= MAX_TURNS:
            raise JodemError(f"A dialogue holds {MAX_TURNS} turns. Download it, and start over.")
        system = self.reply or system
        return replace(self._with(user, system, self.partner.hear(user, system)), script=None)

    @property
    def can_play(self) -> bool:
        return self.script is not None and len(self.turns) < len(self.script.turns)

    def play(self) -> "Chat":
        """Show the simulated user's next turn."""
        if not (self.script and self.can_play):
            return self
        user, answer = self.script.turns[len(self.turns)]
        return self._with(user, self.reply, answer)

    def edit(self, key: Key, value: str | None) -> "Chat":
        partner = self.partner.edited(key, value)
        relabelled = (replace(turn, state=partner.state) for turn in self.turns[-1:])
        origins = {other: change for other, change in self.origins.items() if other != key}
        turns = (*self.turns[:-1], *relabelled)
        return replace(self, partner=partner, turns=turns, origins=origins, script=None)

    def undo(self) -> "Chat":
        return self.previous or self

    def to_log(self) -> dict[str, Any]:
        log = Conversation("demo", self.turns).to_log()
        if self.reply:
            log["turns"].append({"speaker": "system", "utterance": self.reply})
        return log

    def _with(self, user: str, system: str, answer: Answer) -> "Chat":
        update, state = answer.update, answer.partner.state
        turn = Turn(user, system, state, tuple(update.requests), tuple(update.intents))
        origins = {**self.origins, **{(c.domain, c.slot): c for c in update.changes}}
        origins = {key: change for key, change in origins.items() if key in state}
        turns = (*self.turns, turn)
        return Chat(answer.partner, turns, answer.reply, update, origins, self.script, self)


def check_length(text: str) -> None:
    if len(text) > MAX_MESSAGE:
        raise JodemError(
            f"That has {len(text):,} characters, and the limit is {MAX_MESSAGE:,}. Shorten it."
        )
