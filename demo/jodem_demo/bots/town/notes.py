"""What the bot remembers of a dialogue, and the turn that it is answering."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from jodem_demo.bots.base import Heard
from jodem_demo.bots.doubts import Doubt
from jodem_dst.core.state import Update, Value
from jodem_pipelines.compat import Act

Terms = dict[str, str]
"""All that a booking is for, as it is read back."""


class Task(BaseModel):
    """One domain's progress, from `search` through `offer`, `details` and `confirm` to `done`.

    `narrow` waits for a first wish, and `paused` follows a no to a place or train that was taken.
    """

    stage: Literal["search", "narrow", "offer", "details", "confirm", "paused", "done"] = "search"
    offer: str | None = None
    """The place's name, or the train's time of departure."""
    wishes: dict[str, str] = {}
    """The search that gave the offer."""
    is_taken: bool = False
    ruled_out: list[tuple[str, str]] = []
    read_back: Terms = {}


class Booking(BaseModel):
    domain: str
    terms: Terms
    facts: dict[str, str]
    """The reference, and a taxi's car and phone number."""
    slots: dict[str, Value]
    task: Task
    """With `slots`, what to go back to if a change is turned down."""


class Notes(BaseModel):
    topic: str | None = None
    waiting: list[str] = []
    """Domains that the user has brought up, and the bot has yet to come to."""
    tasks: dict[str, Task] = {}
    bookings: list[Booking] = []
    issued: int = 0
    """The number of references given, cancelled ones included."""
    doubt: Doubt | None = None
    cancelling: str | None = None
    """The reference of a booking that the bot has offered to cancel."""
    seen: dict[str, dict[str, Value]] = {}


class Turn(Heard):
    """A user turn, and the bot's acts so far. A reply asks one thing, at its end."""

    def __init__(self, text: str, update: Update, notes: Notes) -> None:
        super().__init__(text, update, notes.seen)
        self.statements: list[Act] = []
        self.question: list[Act] = []

    def say(self, intent: str, domain: str, facts: Mapping[str, str] | None = None) -> None:
        self.statements += _acts(intent, domain, facts)

    def ask(self, intent: str, domain: str, facts: Mapping[str, str] | None = None) -> None:
        self.question = _acts(intent, domain, facts)


def _acts(intent: str, domain: str, facts: Mapping[str, str] | None) -> list[Act]:
    return [[intent, domain, slot, value] for slot, value in (facts or {"": ""}).items()]
