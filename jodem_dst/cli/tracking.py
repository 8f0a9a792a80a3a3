"""What `track`, `evaluate` and `probe` share: from a file's name to tracked dialogues."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from itertools import chain
from pathlib import Path

from pydantic import ValidationError
from tokenizers import Tokenizer

from jodem_dst.core.now import read_now
from jodem_dst.core.schema import Schema
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.labels import Labels
from jodem_dst.data.readers import read_dialogues
from jodem_dst.data.readers.sgd import services_of
from jodem_dst.data.readers.speakers import Speakers
from jodem_dst.data.schema_induction import Ontology
from jodem_dst.errors import JodemError, invalid
from jodem_dst.evaluation.mismatch import Mismatch
from jodem_dst.evaluation.scope import Scope
from jodem_dst.inference.tracking import Tracked, track_all
from jodem_dst.tracker import Tracker
from jodem_dst.utils.terminal import progress, say


def dialogues(
    file: Path,
    split: str | None,
    encoding: str,
    user_names: Sequence[str] | None = None,
    system_names: Sequence[str] | None = None,
) -> Iterator[Conversation]:
    """Read the first dialogue now, so that a bad file fails before a model is loaded."""
    speakers = Speakers(user_names or (), system_names or ())
    stream = read_dialogues(file, None if split is None else [split], encoding, speakers)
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
    ontology: Ontology | None = None,
) -> tuple[Schema, Iterator[Tracked]]:
    """Given the file's `ontology`, even an empty one, make the result ready for scoring."""
    time = read_now(now)
    predictor = Tracker.load(model, device, precision=precision, schema=schema).predictor
    if schema:
        conversations = under(predictor.schema, conversations)
    if ontology is None:
        return predictor.schema, track_all(predictor, conversations, batch_size, now=time)
    tokenizer = predictor.tokenize.tokenizer
    scope, conversations = to_score(conversations, predictor.schema, ontology, tokenizer, time)
    stream = track_all(predictor, conversations, batch_size, now=time)
    return scope.schema, ((dialogue, scope.updates(updates)) for dialogue, updates in stream)


def to_score(
    conversations: Iterable[Conversation],
    schema: Schema,
    ontology: Ontology,
    tokenizer: Tokenizer | None = None,
    now: datetime | None = None,
) -> tuple[Scope, Iterator[Conversation]]:
    """Read the labels against a model's schema, and say where the two do not match."""
    scope = Scope(schema, ontology.slots())
    if scope.left_out:
        say(scope.note)
    labelled = map(scope.dialogue, map(Labels.for_scoring(schema, now), conversations))
    return scope, Mismatch(schema, tokenizer).watch(labelled, say)


def under(schema: Schema, conversations: Iterator[Conversation]) -> Iterator[Conversation]:
    """Where a dialogue names its own services, take their slots from `schema`."""

    @lru_cache
    def part(*names: str) -> Schema:
        if absent := [name for name in names if name not in schema.domains]:
            raise JodemError(
                f"A dialogue uses the service {absent[0]}, which --schema lacks. "
                "Leave out --schema, and each dialogue is tracked under its own services."
            )
        try:
            return schema.with_domains({name: schema.domains[name] for name in names})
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
