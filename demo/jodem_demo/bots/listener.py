"""The tracker alone, for a visitor who types both sides."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cachetools import LRUCache

from jodem_demo.bots.base import Answer
from jodem_dst.core.state import State
from jodem_dst.dialogue import Dialogue
from jodem_dst.inference.history import History
from jodem_dst.inference.runtimes.base import Memory

LIVE_DIALOGUES = 64
"""How many keep their encodings. Any other is rebuilt from its snapshot's text."""


class Listener:
    """It serves the dialogues of one tracker."""

    def __init__(self) -> None:
        self._memories: LRUCache[History, Memory | None] = LRUCache(LIVE_DIALOGUES)

    def hear(self, dialogue: Dialogue, system: str, user: str, notes: Mapping[str, Any]) -> Answer:
        progress = dialogue.progress
        dialogue = Dialogue(dialogue.tracker, progress, self._memories.pop(progress.history, None))
        update = dialogue.update(user, system)
        self._memories[dialogue.progress.history] = dialogue.memory
        return Answer(dialogue, update, notes=notes)


def with_state(dialogue: Dialogue, state: State) -> Dialogue:
    """Return a dialogue with a bot's changes. Unlike `set`, they do not rule out earlier words."""
    return Dialogue(dialogue.tracker, replace(dialogue.progress, state=state))
