"""The slots that a model tracks, their kinds and their known values."""

import re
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
    Bounds,
    Choices,
    Context,
    Counts,
    Dates,
    Lexicon,
    Lists,
    Names,
    Numbers,
    Texts,
    Times,
    ValueKind,
    Weekdays,
    units,
)
from jodem_dst.core.values.calendars import WEEKDAY
from jodem_dst.core.values.words import form_of, forms_of
from jodem_dst.errors import JodemError, unknown

Kind = Literal["closed", "name", "time", "count", "date", "amount", "text", "list"]
_SETTINGS = {
    "min": ("count", "amount"),
    "max": ("count", "amount"),
    "unit": ("count", "amount"),
    "past": ("date", "closed"),
    "snap": ("name", "list"),
    "paraphrase": ("closed",),
}
"""The kinds for which each setting has a meaning."""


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
    """A time that leaves am or pm open is read as pm below this hour. With 0, it is chosen."""
    min: float | None = None
    max: float | None = None
    """The range of a count or an amount, both ends included."""
    unit: str | None = None
    """What a count counts, such as "nights", or an amount's currency or measure."""
    past: bool = False
    """Whether a date with a part left out, such as "Friday", is the last one and not the next."""
    snap: bool = False
    """Whether a name or a list item that misspells a known value becomes that value."""
    paraphrase: bool = True
    """Whether a closed value may be given for words that are neither it nor one of its aliases."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, kinds in _SETTINGS.items():
            if self.kind not in kinds and getattr(self, name) != Slot.model_fields[name].default:
                raise ValueError(f"'{name}' is for a slot of kind {' or '.join(kinds)}")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("'min' is above 'max'")
        return self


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
    day_first: bool | None = None
    """Whether 3/4 is the third of April. If None, a date that fits both ways stays as typed."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.slots:
            raise ValueError("a schema needs at least one slot")
        for other in (other for slot in self.slots.values() for other in slot.like):
            self.check_slot(other)
        for key, slot in self.slots.items():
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

    def with_domains(self, domains: dict[str, Domain]) -> "Schema":
        """Return a schema with these settings and other domains, checked afresh."""
        settings = {name: getattr(self, name) for name in Schema.model_fields}
        return Schema.model_validate(settings | {"domains": domains})

    def values(self, key: Key) -> list[str]:
        """Return a slot's known values."""
        return self._values[key]

    @cached_property
    def _values(self) -> dict[Key, list[str]]:
        return {
            key: list(dict.fromkeys(v for slot in self.family(key) for v in slot.values))
            for key in self.keys
        }

    def knows(self, key: Key, value: str) -> bool:
        """Say whether `value` is among a slot's known values."""
        return value in self._known[key]

    @cached_property
    def _known(self) -> dict[Key, frozenset[str]]:
        return {key: frozenset(values) for key, values in self._values.items()}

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

    def family(self, key: Key) -> list[Slot]:
        """Return a slot, and those whose values it shares."""
        return [self.slots[other] for other in (key, *self.slots[key].like)]

    def _kind(self, key: Key) -> ValueKind:
        slot, bounds = self.slots[key], Bounds(self.slots[key].min, self.slots[key].max)
        match slot.kind:
            case "closed":
                return self._closed(key)
            case "name":
                return Names(self._lexicon(key), snap=slot.snap)
            case "list":
                return Lists(self._lexicon(key), snap=slot.snap)
            case "time":
                about = f"{label(key)} {slot.description} {self.domains[key[0]].description}"
                return Times(slot.earliest_hour, about)
            case "count":
                unit = slot.unit or units.implied(key[1], slot.description)
                return Counts(slot.aliases, bounds, unit)
            case "date":
                return Dates(day_first=self.day_first, past=slot.past)
            case "amount":
                return Amounts(bounds, slot.unit)
            case "text":
                return Texts(key[1])

    def _closed(self, key: Key) -> Choices:
        slot, values, lexicon = self.slots[key], self.values(key), self._lexicon(key)
        if all(re.fullmatch(r"0|[1-9]\d*", value) for value in values):
            return Numbers(lexicon, Counts(unit=units.implied(key[1], slot.description)))
        if len(values) > 1 and all(re.fullmatch(WEEKDAY, value.lower()) for value in values):
            return Weekdays(lexicon, Dates(day_first=self.day_first, past=slot.past))
        return Choices(lexicon, paraphrase=slot.paraphrase)

    def _lexicon(self, key: Key) -> Lexicon:
        lexicon = Lexicon()
        for member in self.family(key):
            for value in dict.fromkeys([*member.values, *member.aliases]):
                names = [value, *member.aliases.get(value, ())]
                lexicon.add(value, forms_of(names, self.spellings), member.generic)
        return lexicon
