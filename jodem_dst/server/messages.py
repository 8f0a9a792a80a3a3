"""The bodies of requests and replies, from which the OpenAPI document is drawn."""

from typing import Literal

from pydantic import BaseModel, Field, StrictStr

from jodem_dst.core.records import Record
from jodem_dst.core.state import Change, Key, Value
from jodem_dst.inference.snapshot import Snapshot


class UpdateRequest(Record):
    """A user turn."""

    user: StrictStr = Field(description="What the user said.")
    system: StrictStr | None = Field(None, description="What the system said before it.")
    snapshot: Snapshot | None = Field(
        None, description="From the last reply. Without it, a new dialogue begins."
    )
    now: StrictStr | None = Field(
        None,
        description='What "tomorrow" counts from, in ISO 8601. It holds for later turns too.',
        examples=["2026-03-02T09:00"],
    )


class Update(BaseModel):
    """The result of a turn, as `jodem track --json` prints it."""

    turn: int
    state: dict[str, dict[str, Value]]
    changes: list[Change]
    requests: list[Key]
    intents: list[str]
    domain: str
    acts: list[str]
    rejected: list[tuple[str, str, str]]


class UpdateReply(BaseModel):
    update: Update
    snapshot: Snapshot


class Health(BaseModel):
    status: Literal["ok"]
    version: str


class Refusal(BaseModel):
    detail: str = Field(description="The cause, and the remedy.")
