"""The tracker, and the dialogues that it follows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from jodem_dst.conversation import Conversation, check_utterance, parse_dialogue
from jodem_dst.errors import JodemError
from jodem_dst.folder import Folder, ModelConfig
from jodem_dst.reader import Reader, Reading
from jodem_dst.runtimes import open_runtime
from jodem_dst.runtimes.base import Memory
from jodem_dst.state import Change, Key, State, Update, flatten, nest
from jodem_dst.update import apply

Tracked = tuple[Conversation, list[Update]]


class Tracker:
    """A loaded model. One tracker serves many dialogues, from many threads."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    @classmethod
    def load(
        cls, model: str | Path | None = None, device: str = "auto", *, precision: str = "auto"
    ) -> "Tracker":
        """Load the bundled model, a model folder or a hub id.

        `device` is `auto`, `cpu` or `cuda`. `precision` is `auto` (`int8` on a CPU, `fp16` on
        CUDA) or `fp32`.
        """
        folder = Folder.open(model)
        runtime = open_runtime(folder, device, precision)
        return cls(Reader(folder.config, folder.tokenizer(), runtime))

    def start(self) -> "Dialogue":
        """Begin a dialogue with an empty state."""
        return Dialogue(self._reader)

    def track(
        self, dialogues: Iterable[Any], *, batch_size: int | None = None
    ) -> Iterator[list[Update]]:
        """Yield each dialogue's updates, in order, taking `dialogues` a batch at a time.

        A dialogue is shaped like a line of a log, or is the list of its turns.
        """
        if isinstance(dialogues, str | Mapping):
            raise JodemError("`track` takes many dialogues. Put a single one in a list.")
        parsed = (parse_dialogue(d, f"Dialogue {i}", str(i)) for i, d in enumerate(dialogues))
        return (updates for _, updates in track_all(self._reader, parsed, batch_size))


class Dialogue:
    """One live dialogue. `copy.copy` gives an independent one, at almost no cost."""

    def __init__(self, reader: Reader) -> None:
        # Each of these is replaced, never altered, and only once a turn has succeeded.
        self._reader = reader
        self._memory = Memory()
        self._turn = 0
        self._state: State = {}
        self._edited: Mapping[Key, int] = {}

    @property
    def state(self) -> dict[str, dict[str, str]]:
        """The filled slots, by domain."""
        return nest(self._state)

    def update(self, text: str, system: str | None = "") -> Update:
        """Read a user turn. `system` is what the system said before it."""
        reading, memory = self._reader.read(self._turn, system or "", text, self._memory)
        update = advance(self._reader.config, self._state, reading, self._turn, self._edited)
        self._state, self._memory, self._turn = flatten(update.state), memory, self._turn + 1
        return update

    def set(self, domain: str, slot: str, value: str | None) -> None:
        """Set a slot, or clear it with None. Words from before the edit cannot undo it."""
        key, schema = (domain, slot), self._reader.config.slots
        schema.check_slot(key)
        state = dict(self._state)
        if value is None or not str(value).strip():
            state.pop(key, None)
        else:
            check_utterance(str(value))
            state[key] = schema.require(key, str(value))
        self._state, self._edited = state, {**self._edited, key: self._turn}


def advance(
    config: ModelConfig,
    state: State,
    reading: Reading,
    turn: int,
    edited: Mapping[Key, int] | None = None,
) -> Update:
    """Apply a turn's decisions to `state`, under a model's own rules."""
    changes: list[Change] = []
    thresholds = config.thresholds
    for decisions in reading:
        state, moved = apply(
            state,
            decisions,
            config.slots,
            threshold=thresholds.gate,
            limit_to_domain=config.network.limit_to_domain,
            edited=edited,
        )
        changes += moved
    requests = [key for d in reading for key, p in d.requests if p >= thresholds.request]
    intents = [intent for decisions in reading for intent in decisions.intents]
    return Update(
        turn=turn,
        state=nest(state),
        changes=changes,
        requests=list(dict.fromkeys(requests)),
        intents=list(dict.fromkeys(intents)),
        domain=reading[-1].domain,
        domain_probabilities=dict(reading[-1].domains),
    )


def follow(config: ModelConfig, readings: Sequence[Reading]) -> list[Update]:
    """Apply a whole dialogue's decisions, each turn to the tracker's own previous state."""
    updates: list[Update] = []
    for turn, reading in enumerate(readings):
        updates.append(
            advance(config, flatten(updates[-1].state) if updates else {}, reading, turn)
        )
    return updates


def track_all(
    reader: Reader, conversations: Iterable[Conversation], batch_size: int | None = None
) -> Iterator[Tracked]:
    """Pair each conversation with its updates."""
    for conversation, readings in reader.read_all(conversations, batch_size):
        yield conversation, follow(reader.config, readings)
