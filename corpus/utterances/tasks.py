"""The schemas that `tasks.toml` gives to the single turns, and the questions put before them."""

import random
import tomllib
from functools import cache, cached_property
from pathlib import Path

from jodem_dst.core.records import Record
from jodem_dst.core.schema import Domain, Kind, Schema, Slot
from jodem_dst.core.state import Key

_REQUESTS = (
    "Could I have {}?",
    "Please tell me {}.",
    "May I know {}, please?",
    "I just need {}.",
    "Sure. Can you give me {}?",
    "To go ahead I'll need {}.",
    "Thanks. And {}?",
    "Please enter {}.",
    "Happy to help with that. Let me take {} first.",
)
_NAME = ("What name is it under?", "Who is the booking for?", "And your name?", "Name, please?")
_QUESTIONS = {
    ("date",): ("Which day?", "What date would you like?", "When would you like to come in?"),
    ("time",): ("What time?", "And at what time?", "What time shall I put you down for?"),
    ("people",): ("For how many?", "How many of you will there be?", "How big is the party?"),
    ("first_name", "last_name"): _NAME,
    ("last_name", "first_name"): _NAME,
}


class TaskSlot(Record):
    kind: Kind
    wordings: list[str]
    ask: str = ""
    values: dict[str, list[str]] = {}


class Task(Record):
    """A domain in several wordings. `ignored` lists the source's labels that it has no slot for."""

    wordings: list[str]
    slots: dict[str, TaskSlot]
    ignored: list[str] = []

    @cached_property
    def schemas(self) -> list[tuple[Schema, dict[str, Key]]]:
        """For each wording, the schema and the slot that each label fills."""
        schemas = []
        for number, wording in enumerate(self.wordings):
            domain, description = wording.split(": ", 1)
            slots, keys = {}, {}
            for label, slot in self.slots.items():
                name, text = slot.wordings[number].split(": ", 1)
                slots[name] = Slot(kind=slot.kind, description=text, values=list(slot.values))
                keys[label] = domain, name
            domains = {domain: Domain(description=description, slots=slots)}
            schemas.append((Schema(name=domain, domains=domains), keys))
        return schemas

    def question(self, labels: tuple[str, ...], rng: random.Random) -> str:
        """Ask for these slots, in this order."""
        labels = tuple(label for label in labels if label in self.slots)
        if not labels:
            return ""
        if labels in _QUESTIONS and rng.random() < 0.7:
            return rng.choice(_QUESTIONS[labels])
        *others, last = (self.slots[label].ask for label in labels)
        return rng.choice(_REQUESTS).format(f"{', '.join(others)} and {last}" if others else last)


@cache
def tasks() -> dict[str, Task]:
    """Return every task by its name in the source."""
    tables = tomllib.loads(Path(__file__).with_name("tasks.toml").read_text("utf-8"))
    return {name: Task.model_validate(table) for name, table in tables.items()}
