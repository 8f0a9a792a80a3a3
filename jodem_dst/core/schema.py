"""The slots that a model tracks, their kinds and their known values."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, model_validator

from jodem_dst.core.records import Record
from jodem_dst.core.state import DONTCARE, Key, Value, label
from jodem_dst.core.values import (
    NO_CONTEXT,
    Amounts,
    Choices,
    Context,
    Counts,
    Dates,
    Lexicon,
    Lists,
    Names,
    Texts,
    Times,
    ValueKind,
)
from jodem_dst.core.values.words import form_of, forms_of
from jodem_dst.errors import JodemError, unknown

Kind = Literal["closed", "name", "time", "count", "date", "amount", "text", "list"]


class Slot(Record):
    """One slot of a schema file."""

    kind: Kind = "name"
    description: str = ""
    """What the slot holds, in a line. Without one, the slot goes by its name."""
    values: list[str] = []
    aliases: dict[str, list[str]] = {}
    generic: list[str] = []
    """Words that may stand beside a known value without changing it, such as "restaurant"."""
    like: list[Key] = []
    """Slots whose values, aliases and generic words this slot shares."""
    cues: list[str] = []
    """For a yes-or-no slot, the words that name it. They are its evidence."""
    earliest_hour: int = Field(default=0, ge=0, le=12)
    """A time without am or pm whose hour is below this one is read as pm."""


class Domain(Record):
    """One domain of a schema file."""

    description: str = ""
    slots: dict[str, Slot] = {}
    requests: list[str] = []
    scored: bool = True
    """Whether the metrics count this domain's slots."""


class Schema(Record):
    """Domains and slots, in the order that the network uses."""

    version: Literal[1] = 1
    name: str = "custom"
    domains: dict[str, Domain]
    spellings: list[list[str]] = []
    """Groups of phrases that are interchangeable inside a value, such as "saint" and "st"."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.slots:
            raise ValueError("a schema needs at least one slot")
        for key, slot in self.slots.items():
            for other in slot.like:
                self.check_slot(other)
            if slot.kind == "closed" and not self.values(key):
                raise ValueError(f"the closed slot {key} needs a list of values")
            if strays := slot.aliases.keys() - set(self.values(key)):
                raise ValueError(f"{key} has aliases for {sorted(strays)}; add them to its values")
        return self

    @cached_property
    def slots(self) -> dict[Key, Slot]:
        return {(d, s): slot for d, body in self.domains.items() for s, slot in body.slots.items()}

    @cached_property
    def keys(self) -> list[Key]:
        return list(self.slots)

    @cached_property
    def requests(self) -> list[Key]:
        return [(d, slot) for d, body in self.domains.items() for slot in body.requests]

    @cached_property
    def closed_values(self) -> list[str]:
        """Every value that the network can name without pointing at it."""
        return list(dict.fromkeys(value for key in self.keys for value in self.choices(key)))

    def values(self, key: Key) -> list[str]:
        """Return a slot's known values."""
        return list(dict.fromkeys(v for slot in self._family(key) for v in slot.values))

    def choices(self, key: Key) -> list[str]:
        """Return the part of `closed_values` that suits one slot."""
        is_listed = self.slots[key].kind in ("closed", "count")
        return [DONTCARE, *(self.values(key) if is_listed else ())]

    def check_slot(self, key: Key) -> None:
        """Raise unless the schema has this slot."""
        domain, slot = key
        if domain not in self.domains:
            raise unknown("domain", domain, self.domains)
        if slot not in self.domains[domain].slots:
            raise unknown(f"{domain} slot", slot, self.domains[domain].slots)

    @cached_property
    def kinds(self) -> dict[Key, ValueKind]:
        """For each slot, what reads, finds and makes up its values."""
        return {key: self._kind(key) for key in self.keys}

    def normalise(self, key: Key, text: str, context: Context = NO_CONTEXT) -> str | None:
        """Return the state's spelling of `text`, or None if it is no value of this slot.

        For a list slot, `text` is one item.
        """
        if "".join(form_of(text)) in (DONTCARE, "donotcare"):
            return DONTCARE
        return self.kinds[key].normalise(text, context)

    def require(self, key: Key, given: str | Sequence[str], now: datetime | None = None) -> Value:
        """Normalise a value that is set by hand, or raise with what the slot takes.

        A list slot takes its items, or one string with commas between them. No name is snapped.
        """
        if self.slots[key].kind != "list":
            if not isinstance(given, str):
                raise JodemError(f"{label(key)} holds one value, not a list.")
            return self._require_one(key, given, now)
        typed = given.split(",") if isinstance(given, str) else given
        items = [self._require_one(key, text, now) for text in typed if text.strip()]
        if items == [DONTCARE]:
            return DONTCARE
        if not items or DONTCARE in items:
            raise JodemError(f"Give {label(key)} at least one item, or dontcare alone.")
        return list(dict.fromkeys(items))

    def _require_one(self, key: Key, text: str, now: datetime | None) -> str:
        if value := self.normalise(key, text, Context(now=now, snap=False)):
            return value
        takes = self.kinds[key].takes
        raise JodemError(f"{text[:80]!r} is no value for {label(key)}. Give {takes}.")

    def _family(self, key: Key) -> list[Slot]:
        return [self.slots[other] for other in (key, *self.slots[key].like)]

    def _kind(self, key: Key) -> ValueKind:
        slot = self.slots[key]
        match slot.kind:
            case "closed":
                return Choices(self._lexicon(key), self.values(key))
            case "name":
                return Names(self._lexicon(key), self.values(key))
            case "list":
                return Lists(self._lexicon(key), self.values(key))
            case "time":
                return Times(slot.earliest_hour)
            case "count":
                return Counts(slot.aliases)
            case "date":
                return Dates()
            case "amount":
                return Amounts()
            case "text":
                return Texts()

    def _lexicon(self, key: Key) -> Lexicon:
        lexicon = Lexicon(closed=self.slots[key].kind == "closed")
        for member in self._family(key):
            for value in dict.fromkeys([*member.values, *member.aliases]):
                names = [value, *member.aliases.get(value, ())]
                lexicon.add(value, forms_of(names, self.spellings), member.generic)
        return lexicon
