"""How far a dialogue has come, and that as plain, versioned data."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, StrictInt, StrictStr, ValidationError, model_validator

from jodem_dst.core.now import read_now
from jodem_dst.core.records import Record
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key, State, Value, flatten, items_of, label, nest
from jodem_dst.data.dialogues import check_utterance
from jodem_dst.errors import JodemError, invalid, wrong_type
from jodem_dst.inference.history import History

VERSION = 1
MOST_TURNS = 64
"""Twice the longest window that a network can have."""


@dataclass(frozen=True)
class Progress:
    """All that a dialogue needs to go on."""

    history: History = field(default_factory=History)
    state: State = field(default_factory=dict)
    edited: Mapping[Key, int] = field(default_factory=dict)
    """For each slot that was set by hand, the first turn whose words may change it."""
    now: datetime | None = None


def _within_limit(text: str) -> str:
    check_utterance(text)
    return text


_Text = Annotated[StrictStr, AfterValidator(_within_limit)]
_Turn = Annotated[StrictInt, Field(ge=0, le=2**31)]


class Snapshot(Record):
    """A dialogue between two turns. Keep it, and hand it back as it is."""

    version: StrictInt = Field(ge=1)
    schema_digest: StrictStr = Field(description="Stands for the slots' names and kinds.")
    turn: _Turn = Field(description="The number of user turns so far.")
    now: StrictStr | None = Field(description='What "tomorrow" counts from, in ISO 8601.')
    recent: list[tuple[_Text, _Text]] = Field(
        max_length=MOST_TURNS, description="The latest turns, each as [system, user]."
    )
    domain: list[Annotated[float, Field(ge=0, le=1)]] | None = Field(
        description="The last turn's domain probabilities, for a model that carries them on."
    )
    state: dict[str, dict[str, _Text | list[_Text]]]
    edited: dict[str, dict[str, _Turn]] = Field(description="The turn at which a slot was set.")

    @model_validator(mode="before")
    @classmethod
    def _check_version(cls, data: object) -> object:
        version = data.get("version") if isinstance(data, Mapping) else None
        if isinstance(version, int) and version > VERSION:
            raise ValueError(f"it is from a newer release (version {version}). Upgrade jodem-dst")
        return data

    @model_validator(mode="after")
    def _check_turns(self) -> Self:
        edits = (turn for slots in self.edited.values() for turn in slots.values())
        if max([len(self.recent), *edits]) > self.turn:
            raise ValueError("'turn' is less than 'recent' or 'edited' imply")
        return self


def digest_of(schema: Schema) -> str:
    """Descriptions and known values are left out, so that editing them ends no dialogue."""
    slots = sorted([*key, slot.kind] for key, slot in schema.slots.items())
    return hashlib.sha256(json.dumps(slots).encode()).hexdigest()[:16]


def write_snapshot(progress: Progress, digest: str) -> dict[str, Any]:
    history = progress.history
    return {
        "version": VERSION,
        "schema_digest": digest,
        "turn": history.turn,
        "now": progress.now and progress.now.isoformat(),
        "recent": [list(exchange) for exchange in history.recent],
        "domain": history.domain and list(history.domain),
        "state": nest(progress.state),
        "edited": nest(progress.edited),
    }


def read_snapshot(data: object, schema: Schema, digest: str) -> Progress:
    """Check a snapshot's shape, and that its slots are those of `schema`, whose digest is given."""
    if not isinstance(data, Mapping | Snapshot):
        raise wrong_type("A snapshot", data, "the dict that `Dialogue.snapshot` gave")
    try:
        saved = Snapshot.model_validate(data)
    except ValidationError as error:
        raise invalid("The snapshot", error) from None
    if saved.schema_digest != digest:
        raise JodemError(
            "The snapshot is from another schema: its slots or their kinds differ. "
            "Resume it under that schema, or start a new dialogue."
        )
    if saved.domain is not None and len(saved.domain) != len(schema.domains):
        raise JodemError("The snapshot: 'domain' must hold a probability for each domain.")
    state = flatten(saved.state)
    edited = {(d, s): turn for d, slots in saved.edited.items() for s, turn in slots.items()}
    try:
        for key in (*state, *edited):
            schema.check_slot(key)
        now = read_now(saved.now)
    except JodemError as error:
        raise JodemError(f"The snapshot: {error}") from None
    domain = None if saved.domain is None else tuple(saved.domain)
    return Progress(History(saved.turn, tuple(saved.recent), domain), state, edited, now)


def check_values(state: State, schema: Schema) -> None:
    """Raise if a snapshot's state holds what no turn or edit could have put there."""
    for key, value in state.items():
        if not _fits(key, value, schema):
            raise JodemError(
                f"The snapshot: {str(value)[:80]!r} is no value for {label(key)} in this schema."
            )


def _fits(key: Key, value: Value, schema: Schema) -> bool:
    kind = schema.slots[key].kind
    if value == DONTCARE:
        return True
    if kind == "closed":
        return value in schema.values(key)
    return isinstance(value, list) == (kind == "list") and all(items_of(value))
