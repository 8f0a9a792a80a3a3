"""SGD's `schema.json`: a list of services, each of which becomes a domain."""

import re
from collections.abc import Iterable

from pydantic import BaseModel, TypeAdapter, ValidationError

from jodem_dst.core.schema import Domain, Kind, Schema, Slot
from jodem_dst.core.state import DONTCARE
from jodem_dst.data.slot_kinds import guess_kind
from jodem_dst.errors import JodemError, invalid, unknown


class ServiceSlot(BaseModel):
    name: str
    description: str = ""
    is_categorical: bool = False
    possible_values: list[str] = []

    def to_slot(self) -> Slot:
        """Return the slot, with the kind that its values, name or description suggest."""
        values = [value for value in self.possible_values if value != DONTCARE]
        if self.is_categorical and values:
            is_count = all(re.fullmatch(r"\d\d?", value) for value in values)
            kind: Kind = "count" if is_count else "closed"
            return Slot(kind=kind, description=self.description, values=values)
        return Slot(kind=guess_kind(self.name, self.description), description=self.description)


class Intent(BaseModel):
    required_slots: list[str] = []
    optional_slots: dict[str, str] = {}
    result_slots: list[str] | None = None


class Service(BaseModel):
    service_name: str
    description: str = ""
    slots: list[ServiceSlot]
    intents: list[Intent] = []

    def to_domain(self) -> Domain:
        """Return the domain. A slot that no intent takes is only ever requested."""
        names = [slot.name for slot in self.slots]
        intents = self.intents or [Intent(optional_slots=dict.fromkeys(names, DONTCARE))]
        taken = {name for i in intents for name in (*i.required_slots, *i.optional_slots)}
        given = {
            name
            for intent in intents
            for name in (names if intent.result_slots is None else intent.result_slots)
            if name not in intent.required_slots
        }
        return Domain(
            description=self.description,
            slots={slot.name: slot.to_slot() for slot in self.slots if slot.name in taken},
            requests=[name for name in names if name in given or name not in taken],
        )


def parse_services(data: object, where: object) -> list[Service]:
    """Check the contents of a `schema.json`."""
    if not isinstance(data, list) or not all(isinstance(entry, dict) for entry in data):
        raise JodemError(f"{where}: give an object with 'domains', or a list of SGD's services.")
    try:
        services = TypeAdapter(list[Service]).validate_python(data)
    except ValidationError as error:
        raise invalid(where, error) from None
    names = [service.service_name for service in services]
    if twice := [name for name in names if names.count(name) > 1]:
        raise JodemError(f"{where}: the service {twice[0]} is defined twice.")
    return services


class Catalogue:
    """A corpus's domains, which gives one shared `Schema` for each set of them."""

    def __init__(self, domains: dict[str, Domain]) -> None:
        self.domains = domains
        self._schemas: dict[tuple[str, ...], Schema] = {}

    def schema(self, services: Iterable[str]) -> Schema:
        """Return the schema of these services, in whatever order they come."""
        names = tuple(sorted(set(services)))
        if names not in self._schemas:
            if missing := [name for name in names if name not in self.domains]:
                raise unknown("service", missing[0], self.domains)
            domains = {name: self.domains[name] for name in names}
            self._schemas[names] = Schema(name="+".join(names), domains=domains)
        return self._schemas[names]
