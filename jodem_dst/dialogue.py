"""One live dialogue."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from jodem_dst.core.state import Update, Value, flatten, nest
from jodem_dst.data.dialogues import check_utterance
from jodem_dst.errors import wrong_type
from jodem_dst.inference.history import extend, recall
from jodem_dst.inference.runtimes.base import Memory
from jodem_dst.inference.snapshot import Progress, write_snapshot
from jodem_dst.inference.tracking import advance

if TYPE_CHECKING:
    from jodem_dst.tracker import Tracker


class Dialogue:
    """One live dialogue, from `Tracker.start` or `Tracker.resume`, for one thread at a time.

    `copy.copy` and `copy.deepcopy` give an independent one, at almost no cost. It can be pickled.
    """

    def __init__(
        self, tracker: "Tracker", progress: Progress, memory: Memory | None = None
    ) -> None:
        # Each of these is replaced, never altered, and only once a turn has succeeded.
        self.tracker, self.progress = tracker, progress
        self.memory = memory
        """The encodings of `progress.history`. If None, the next turn rebuilds them."""

    @property
    def state(self) -> dict[str, dict[str, Value]]:
        """The filled slots, by domain."""
        return nest(self.progress.state)

    def update(self, text: str, system: str | None = "") -> Update:
        """Read a user turn.

        Args:
            text: What the user said.
            system: What the system said before it.

        Raises:
            JodemError: An utterance is no string, or is too long. The dialogue stays as it was.

        Example:
            >>> Tracker.load().start().update("To Ely", system="Where is your train going?").state
            {'train': {'destination': 'ely'}}
        """
        system = system or ""
        check_utterance(text)
        check_utterance(system)
        predictor, before = self.tracker.predictor, self.progress
        turn = before.history.turn
        memory = self.memory or recall(predictor, before.history)
        prediction, memory = predictor.predict(turn, system, text, memory)
        update = advance(
            predictor.config, before.state, prediction, turn, before.edited, now=before.now
        )
        history = extend(predictor, before.history, (system, text), memory)
        self.progress = replace(before, history=history, state=flatten(update.state))
        self.memory = memory
        return update

    def set(self, domain: str, slot: str, value: str | list[str] | None) -> None:
        """Set a slot by hand. Words from before the edit cannot undo it.

        Args:
            domain: The slot's domain.
            slot: The slot's name.
            value: Read as typed words are. A list slot takes a list. None clears the slot.

        Raises:
            JodemError: There is no such slot, or it does not take this value.

        Example:
            >>> dialogue = Tracker.load().start()
            >>> dialogue.set("train", "leave at", "7 pm")
            >>> dialogue.state
            {'train': {'leave at': '19:00'}}
        """
        for name, given in (("A domain", domain), ("A slot", slot)):
            if not isinstance(given, str):
                raise wrong_type(name, given, "a string")
        key, schema, before = (domain, slot), self.tracker.schema, self.progress
        schema.check_slot(key)
        state = dict(before.state)
        words = [*map(_words, value)] if isinstance(value, list | tuple) else _words(value)
        if "".join(words).strip():
            check_utterance("".join(words))
            state[key] = schema.require(key, words, before.now)
        else:
            state.pop(key, None)
        edited = {**before.edited, key: before.history.turn}
        self.progress = replace(before, state=flatten(nest(state)), edited=edited)

    def snapshot(self) -> dict[str, Any]:
        """Return plain, versioned JSON data, from which `Tracker.resume` goes on exactly.

        It holds the state and the text of the latest turns, and no encodings.

        Example:
            >>> saved = json.dumps(dialogue.snapshot())
            >>> dialogue = tracker.resume(json.loads(saved))
        """
        return write_snapshot(self.progress, self.tracker.schema_digest)

    def __copy__(self) -> "Dialogue":
        return Dialogue(self.tracker, self.progress, self.memory)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Dialogue":
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return Dialogue, (self.tracker, self.progress)


def _words(value: object) -> str:
    """Numbers, dates and the like stand for their text. A container's text is never meant."""
    if isinstance(value, Collection) and not isinstance(value, str):
        raise wrong_type("A value", value, "a string, a list of strings or None")
    return "" if value is None else str(value)
