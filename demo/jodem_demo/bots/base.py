"""What a bot is to the page, and what it is given of a turn."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from jodem_dst.core.state import Key, State, Update, Value, flatten
from jodem_dst.dialogue import Dialogue

_QUESTION = re.compile(
    r"\?|^\W*(what|when|where|who|why|which|how|is|are|do|does|can|will)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Answer:
    """One exchange. `dialogue` holds the tracker's changes, and then the bot's."""

    dialogue: Dialogue
    update: Update
    reply: str = ""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """The bot's memory, as JSON data."""
    bookings: Sequence[str] = ()


class Bot(Protocol):
    """It serves every visitor, so all that it knows of a dialogue is in `notes`."""

    def hear(self, dialogue: Dialogue, system: str, user: str, notes: Mapping[str, Any]) -> Answer:
        """Track a user turn and answer it. The arguments stay as they are."""


class Heard:
    """A tracked user turn, whose `state` the bot may change as it answers.

    Args:
        text: The user's words.
        update: What the tracker made of them.
        seen: The state when the bot last spoke. Edits by hand since then count as this turn's.
    """

    def __init__(self, text: str, update: Update, seen: Mapping[str, Mapping[str, Value]]) -> None:
        self.text, self.update = text, update
        self.acts = set(update.acts)
        self.state: dict[Key, Value] = flatten(update.state)
        self.seen: State = flatten(seen)

    @property
    def is_question(self) -> bool:
        return bool(_QUESTION.search(self.text))

    def moved(self, domain: str) -> set[str]:
        """Return the slots of a domain that differ from what the bot last saw."""
        keys = (key for key in {**self.seen, **self.state} if key[0] == domain)
        return {key[1] for key in keys if self.seen.get(key) != self.state.get(key)}

    def requests(self, domain: str) -> list[str]:
        return [slot for asked, slot in self.update.requests if asked == domain]

    def domains(self) -> list[str]:
        """Return the domains that the turn moves, asks about or rules a value out of."""
        keys = [key for key, value in self.state.items() if self.seen.get(key) != value]
        keys += [key for key in self.seen if key not in self.state]
        named = [item[0] for item in (*keys, *self.update.requests, *self.update.rejected)]
        return list(dict.fromkeys(named))

    def put(self, key: Key, value: Value | None) -> None:
        if value:
            self.state[key] = value
        else:
            self.state.pop(key, None)

    def close(self, domain: str) -> None:
        """Empty a domain, and count that as seen."""
        self.state = {key: value for key, value in self.state.items() if key[0] != domain}
        self.seen = {key: value for key, value in self.seen.items() if key[0] != domain}


def listed(items: Sequence[str], last: str = "and") -> str:
    """Join items as "a, b and c"."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)
