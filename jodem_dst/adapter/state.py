"""The shape of `JoDeMDST.state`, which callers save, restore and edit."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, Strict, ValidationError

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Value, flatten, nest
from jodem_dst.errors import JodemError, invalid, wrong_type
from jodem_dst.inference.snapshot import VERSION

_Slots = dict[str, dict[str, Any]]


class Notes(BaseModel):
    """`state["jodem"]`: how much of the history is read, and, as the other keys, a snapshot."""

    model_config = ConfigDict(extra="allow")

    history_read: int = Field(ge=0)
    history_marks: list[int] = []
    state: _Slots
    edited: _Slots

    def snapshot(self, schema: Schema, digest: str) -> dict[str, Any]:
        """Notes from the first release lack a digest and a time, and hold any slot and value."""
        state = {key: as_value(v) for key, v in flatten(self.state).items() if key in schema.slots}
        edited = {
            domain: {slot: turn for slot, turn in slots.items() if (domain, slot) in schema.slots}
            for domain, slots in self.edited.items()
        }
        rest = {"schema_digest": digest, "now": None, **(self.model_extra or {})}
        if isinstance(domain := rest.get("domain"), list) and len(domain) != len(schema.domains):
            rest["domain"] = None  # The first release stored it for models that have no use for it.
        return rest | {"state": nest(state), "edited": edited}


class StateView(BaseModel):
    """The parts of `state` that an update reads or adds to. Any may be missing."""

    belief_state: _Slots | None = None
    belief_state_probs: dict[str, dict[str, dict[str, Any]]] = {}
    entropy: _Slots = {}
    request_state: _Slots = {}
    history: Annotated[list[tuple[Any, Any]], Strict()] = []
    jodem: Notes | None = None


def as_value(given: object) -> Value:
    """Take what a caller wrote into `belief_state` as it is, but as text."""
    return [*map(str, given)] if isinstance(given, list | tuple) else str(given)


def view(state: object) -> StateView:
    """Check `state`, and return a copy of those parts."""
    if not isinstance(state, dict):
        raise wrong_type("JoDeMDST.state", state, "a dict")
    version = notes.get("version") if isinstance(notes := state.get("jodem"), dict) else None
    if isinstance(version, int) and version > VERSION:
        raise JodemError("This dialogue state is from a newer release. Upgrade jodem-dst.")
    try:
        return StateView.model_validate(state)
    except ValidationError as error:
        raise invalid("JoDeMDST.state", error) from None
