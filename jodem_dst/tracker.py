"""The tracker: a loaded model and a schema."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

from jodem_dst.core.now import Now, read_now
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Update
from jodem_dst.data.readers.messages import parse_dialogue
from jodem_dst.data.schemas import SchemaSource, read_schema
from jodem_dst.dialogue import Dialogue
from jodem_dst.errors import JodemError, naming_absent_packages, wrong_type
from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.runtimes import open_runtime
from jodem_dst.inference.snapshot import Progress, check_values, digest_of, read_snapshot
from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.inference.tracking import track_all
from jodem_dst.model.folder import Folder


class Origin(NamedTuple):
    """The arguments with which another process can load the same model."""

    model: Path | None
    device: str
    precision: str


class Tracker:
    """A loaded model and its schema. One tracker serves many dialogues, from many threads.

    It never changes, so a deep copy is the tracker itself. A pickle holds the model's path and the
    schema, and the process that opens it loads the model.
    """

    def __init__(self, predictor: Predictor, origin: Origin | None = None) -> None:
        self.predictor, self._origin = predictor, origin

    @property
    def schema(self) -> Schema:
        """The slots that this tracker fills. `schema.keys` lists them as (domain, slot)."""
        return self.predictor.schema

    @cached_property
    def schema_digest(self) -> str:
        """What a snapshot holds in place of the schema."""
        return digest_of(self.schema)

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        device: str = "auto",
        *,
        precision: str = "auto",
        schema: SchemaSource | None = None,
    ) -> "Tracker":
        """Load a model.

        Args:
            model: A model folder or a hub id. If None, the bundled model.
            device: `auto`, `cpu`, `cuda` or `cuda:N`.
            precision: `auto` (`int8` on a CPU, `fp16` on CUDA) or `fp32`.
            schema: The path of a schema file, or its data. If None, the model's own.

        Raises:
            JodemError: The model, the schema or the device is absent or unsound.

        Example:
            >>> tracker = Tracker.load(schema="examples/pizza-schema.json")
        """
        wanted = None if schema is None else read_schema(schema)
        folder = Folder.open(model)
        config = folder.config
        if wanted and config.network.is_described:  # Its own schema need not be encoded first.
            config = config.model_copy(update={"slot_schema": wanted})
        tokenize = TurnTokenizer(folder.tokenizer(), config.network.max_tokens)
        with naming_absent_packages():
            predictor = Predictor(config, tokenize, open_runtime(folder, device, precision))
        origin = Origin(None if model is None else folder.path.absolute(), device, precision)
        return cls(predictor.with_schema(wanted) if wanted else predictor, origin)

    def with_schema(self, schema: SchemaSource) -> "Tracker":
        """Return a tracker for another schema, which shares this one's weights.

        Args:
            schema: The path of a schema file, or its data.

        Raises:
            JodemError: The schema is unsound, or the model has learnt its slots and takes no other.

        Example:
            >>> other = tracker.with_schema({"domains": {"visit": {"slots": {"doctor": {}}}}})
        """
        return type(self)(self.predictor.with_schema(read_schema(schema)), self._origin)

    def start(self, now: Now | None = None) -> Dialogue:
        """Begin a dialogue with an empty state.

        Args:
            now: What "tomorrow" counts from. If None, a date that depends on it stays as typed.

        Raises:
            JodemError: `now` is no datetime, date or ISO 8601 string.

        Example:
            >>> dialogue = tracker.start(now=datetime(2026, 3, 2, 9))
        """
        return Dialogue(self, Progress(now=read_now(now)))

    def resume(self, snapshot: Mapping[str, Any]) -> Dialogue:
        """Go on with a dialogue, exactly as the one that gave the snapshot would.

        Args:
            snapshot: What `Dialogue.snapshot` returned, in this process or another.

        Raises:
            JodemError: The snapshot is malformed, from a newer release or from another schema.

        Example:
            >>> tracker.resume(dialogue.snapshot()).state == dialogue.state
            True
        """
        progress = read_snapshot(snapshot, self.schema, self.schema_digest)
        check_values(progress.state, self.schema)
        return Dialogue(self, progress)

    def track(
        self, dialogues: Iterable[Any], *, batch_size: int | None = None, now: Now | None = None
    ) -> Iterator[list[Update]]:
        """Yield each dialogue's updates, in order, taking `dialogues` a batch at a time.

        Args:
            dialogues: Each is shaped like a line of a log, or is the list of its turns.
            batch_size: How many are read at once. If None, it suits the device.
            now: What "tomorrow" counts from, in all of them.

        Raises:
            JodemError: A dialogue is malformed. Those before it are yielded first.

        Example:
            >>> [updates] = tracker.track([[{"role": "user", "content": "A train to Ely"}]])
            >>> updates[-1].state
            {'train': {'destination': 'ely'}}
        """
        if isinstance(dialogues, str | Mapping):
            raise JodemError("`track` takes many dialogues. Put a single one in a list.")
        try:
            numbered = enumerate(dialogues)
        except TypeError:
            raise wrong_type("`dialogues`", dialogues, "a list or another iterable") from None
        if not isinstance(batch_size, Integral | None):
            raise wrong_type("`batch_size`", batch_size, "a whole number")
        parsed = (parse_dialogue(d, f"Dialogue {i}", str(i)) for i, d in numbered)
        tracked = track_all(self.predictor, parsed, batch_size, now=read_now(now))
        return (updates for _, updates in tracked)

    def __copy__(self) -> "Tracker":
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> "Tracker":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin is None:
            raise JodemError("Only a tracker from `Tracker.load` can be pickled.")
        return _load_again, (type(self), self._origin, self.schema.model_dump())


def _load_again(cls: type[Tracker], origin: Origin, schema: dict[str, Any]) -> Tracker:
    return cls.load(origin.model, origin.device, precision=origin.precision, schema=schema)
