"""The town's places and trains, under the state's slot names."""

from collections.abc import Mapping, Sequence
from typing import Any

from jodem_dst.core.state import DONTCARE, State

Entry = Mapping[str, str]
"""A place or a train. A fact that the database lacks is left out."""

PLACES = ("restaurant", "hotel", "attraction")
_SLOTS = {
    "pricerange": "price range",
    "leaveAt": "leave at",
    "arriveBy": "arrive by",
    "trainID": "train id",
}


class Directory:
    """`tables` is ConvLab's MultiWOZ database, by domain."""

    def __init__(self, tables: Mapping[str, Any]) -> None:
        self.entries: dict[str, list[Entry]] = {
            domain: [_entry(record) for record in records]
            for domain, records in tables.items()
            if domain != "taxi"
        }
        fleet = tables["taxi"]
        self.cars = [f"{c} {t.title()}" for c in fleet["taxi_colors"] for t in fleet["taxi_types"]]

    def find(self, domain: str, wanted: Mapping[str, str]) -> list[Entry]:
        return [entry for entry in self.entries[domain] if not unmet(entry, wanted)]

    def values(self, domain: str, slot: str) -> Sequence[str]:
        """Return what a slot holds in each entry that has it."""
        return [entry[slot] for entry in self.entries[domain] if slot in entry]

    def matches(self, state: State) -> dict[str, int]:
        """Count the entries that fit each domain of a state."""
        domains = {domain for domain, _ in state if domain in self.entries}
        return {domain: len(self.find(domain, wishes(state, domain))) for domain in domains}


def wishes(state: State, domain: str) -> dict[str, str]:
    """Return the values that narrow a search: all but `dontcare` and a booking's details."""
    return {
        slot: str(value)
        for (its, slot), value in state.items()
        if its == domain and value != DONTCARE and not slot.startswith("book ")
    }


def unmet(entry: Entry, wanted: Mapping[str, str]) -> list[str]:
    """Return the slots in which an entry is not as wanted."""
    return [slot for slot, value in wanted.items() if not _meets(entry, slot, value)]


def arrival(train: Entry) -> str:
    """Return a time that sorts by arrival: 25:07 for 01:07 on the next day."""
    time = train["arrive by"]
    return f"{int(time[:2]) + 24}{time[2:]}" if time < train["leave at"] else time


def _meets(entry: Entry, slot: str, value: str) -> bool:
    if slot == "leave at":
        return entry[slot] >= value
    if slot == "arrive by":
        return arrival(entry) <= (value if value != "00:00" else "24:00")
    return entry.get(slot, "").lower() == value


def _entry(record: Mapping[str, Any]) -> Entry:
    known = {k: v for k, v in record.items() if isinstance(v, str) and v != "?"}
    entry = {_SLOTS.get(field, field): value for field, value in known.items()}
    if "name" in entry:
        entry["name"] = entry["name"].lower()
    if entry.get("arrive by", "").startswith("24"):
        entry["arrive by"] = f"00{entry['arrive by'][2:]}"
    return entry
