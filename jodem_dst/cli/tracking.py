"""What `track`, `evaluate` and `probe` share: from a file's name to tracked dialogues."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from jodem_dst.core.schema import Schema
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers import read_dialogues
from jodem_dst.data.readers.sgd import services_of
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
) -> tuple[Schema, Iterator[Tracked]]:
    predictor = Tracker.load(model, device, precision=precision).predictor
    return predictor.schema, track_all(predictor, conversations, batch_size)


def counted(stream: Iterator[Tracked]) -> Iterator[Tracked]:
    with progress("Dialogues", None) as advance:
        for item in stream:
            yield item
            advance("")
