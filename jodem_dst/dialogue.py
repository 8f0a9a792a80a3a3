"""One live dialogue."""

from collections.abc import Mapping

from jodem_dst.core.state import Key, State, Update, Value, flatten, nest
from jodem_dst.data.dialogues import check_utterance
from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.runtimes.base import Memory
from jodem_dst.inference.tracking import advance


class Dialogue:
    """One live dialogue. `copy.copy` gives an independent one, at almost no cost."""

    def __init__(self, predictor: Predictor) -> None:
        # Each of these is replaced, never altered, and only once a turn has succeeded.
        self.predictor = predictor
        self._memory = Memory()
        self._turn = 0
        self._state: State = {}
        self._edited: Mapping[Key, int] = {}

    @property
    def state(self) -> dict[str, dict[str, Value]]:
        """The filled slots, by domain."""
        return nest(self._state)

    def update(self, text: str, system: str | None = "") -> Update:
        """Read a user turn. `system` is what the system said before it."""
        prediction, memory = self.predictor.predict(self._turn, system or "", text, self._memory)
        update = advance(self.predictor.config, self._state, prediction, self._turn, self._edited)
        self._state, self._memory, self._turn = flatten(update.state), memory, self._turn + 1
        return update

    def set(self, domain: str, slot: str, value: str | list[str] | None) -> None:
        """Set a slot, or clear it with None. Words from before the edit cannot undo it."""
        key, schema = (domain, slot), self.predictor.schema
        schema.check_slot(key)
        state = dict(self._state)
        given = [*map(str, value)] if isinstance(value, list | tuple) else str(value)
        if value is None or not "".join(given).strip():
            state.pop(key, None)
        else:
            check_utterance("".join(given))
            state[key] = schema.require(key, given)
        self._state, self._edited = state, {**self._edited, key: self._turn}
