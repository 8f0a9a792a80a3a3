"""The slots that a model tracks, their kinds and their known values."""

from functools import cached_property
from typing import Literal, Self

from pydantic import Field, model_validator

from jodem_dst.core.records import Record
from jodem_dst.core.state import DONTCARE, Key, label
from jodem_dst.core.values import Counts, Lexicon, Normaliser, Times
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
    def normalisers(self) -> dict[Key, Normaliser]:
        return {key: self._normaliser(key) for key in self.keys}

    def normalise(self, key: Key, text: str) -> str | None:
        """Return the state's spelling of `text`, or None if it is no value of this slot."""
        if "".join(form_of(text)) in (DONTCARE, "donotcare"):
            return DONTCARE
        return self.normalisers[key].normalise(text)

    def require(self, key: Key, text: str) -> str:
        """Normalise `text`, or raise with what the slot takes."""
        if value := self.normalise(key, text):
            return value
        takes = {
            "closed": f"one of {', '.join(self.choices(key))}",
            "name": "a name",
            "time": "a time such as 17:30",
            "count": "a whole number",
        }[self.slots[key].kind]
        raise JodemError(f"{text[:80]!r} is no value for {label(key)}. Give {takes}.")

    def _family(self, key: Key) -> list[Slot]:
        return [self.slots[other] for other in (key, *self.slots[key].like)]

    def _normaliser(self, key: Key) -> Normaliser:
        slot = self.slots[key]
        if slot.kind == "time":
            return Times(slot.earliest_hour)
        if slot.kind == "count":
            return Counts(slot.aliases)
        lexicon = Lexicon(closed=slot.kind == "closed")
        for member in self._family(key):
            for value in dict.fromkeys([*member.values, *member.aliases]):
                names = [value, *member.aliases.get(value, ())]
                lexicon.add(value, forms_of(names, self.spellings), member.generic)
        return lexicon
