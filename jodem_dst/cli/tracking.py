"""What `track`, `evaluate` and `probe` share: from a file's name to tracked dialogues."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from jodem_dst.core.now import read_now
from jodem_dst.core.schema import Schema
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers import read_dialogues
from jodem_dst.data.readers.sgd import services_of
from jodem_dst.errors import JodemError, invalid
from jodem_dst.inference.tracking import Tracked, track_all
from jodem_dst.tracker import Tracker
from jodem_dst.utils.terminal import progress


def dialogues(file: Path, split: str | None, encoding: str) -> Iterator[Conversation]:
    """Read the first dialogue now, so that a bad file fails before a model is loaded."""
    stream = read_dialogues(file, None if split is None else [split], encoding)
    return chain([next(stream)], stream)


def sgd_schema(file: Path, split: str | None, encoding: str) -> Schema | None:
    """Return all the services of a corpus in SGD's layout, or None for any other file."""
    services = services_of(file, split, encoding)
    return Schema(name="sgd", domains=services) if services else None


def tracked(
    conversations: Iterator[Conversation],
    model: str | None,
    device: str,
    precision: str,
    batch_size: int | None,
    schema: Path | None = None,
    now: str | None = None,
) -> tuple[Schema, Iterator[Tracked]]:
    time = read_now(now)
    predictor = Tracker.load(model, device, precision=precision, schema=schema).predictor
    if schema:
        conversations = _under(predictor.schema, conversations)
    return predictor.schema, track_all(predictor, conversations, batch_size, now=time)


def _under(schema: Schema, conversations: Iterator[Conversation]) -> Iterator[Conversation]:
    """Where a dialogue names its own services, take their slots from `schema`."""

    @lru_cache
    def part(*names: str) -> Schema:
        if absent := [name for name in names if name not in schema.domains]:
            raise JodemError(
                f"A dialogue uses the service {absent[0]}, which --schema lacks. "
                "Leave out --schema, and each dialogue is tracked under its own services."
            )
        settings = {name: getattr(schema, name) for name in Schema.model_fields}
        try:
            return Schema(**settings | {"domains": {name: schema.domains[name] for name in names}})
        except ValidationError as error:
            raise invalid(f"--schema, cut down to {', '.join(names)}", error) from None

    for dialogue in conversations:
        own = dialogue.schema
        yield replace(dialogue, schema=part(*own.domains)) if own else dialogue


def counted(stream: Iterator[Tracked]) -> Iterator[Tracked]:
    with progress("Dialogues", None) as advance:
        for item in stream:
            yield item
            advance("")
