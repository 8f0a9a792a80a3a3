"""The tracker, and the dialogues that it follows."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Update
from jodem_dst.data.readers.messages import parse_dialogue
from jodem_dst.dialogue import Dialogue
from jodem_dst.errors import JodemError
from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.runtimes import open_runtime
from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.inference.tracking import track_all
from jodem_dst.model.folder import Folder


class Tracker:
    """A loaded model. One tracker serves many dialogues, from many threads."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor

    @property
    def schema(self) -> Schema:
        """The slots that this tracker fills."""
        return self.predictor.schema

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
        return cls(
            Predictor(
                folder.config,
                TurnTokenizer(folder.tokenizer(), folder.config.network.max_tokens),
                runtime,
            )
        )

    def start(self) -> "Dialogue":
        """Begin a dialogue with an empty state."""
        return Dialogue(self.predictor)

    def track(
        self, dialogues: Iterable[Any], *, batch_size: int | None = None
    ) -> Iterator[list[Update]]:
        """Yield each dialogue's updates, in order, taking `dialogues` a batch at a time.

        A dialogue is shaped like a line of a log, or is the list of its turns.
        """
        if isinstance(dialogues, str | Mapping):
            raise JodemError("`track` takes many dialogues. Put a single one in a list.")
        parsed = (parse_dialogue(d, f"Dialogue {i}", str(i)) for i, d in enumerate(dialogues))
        return (updates for _, updates in track_all(self.predictor, parsed, batch_size))
