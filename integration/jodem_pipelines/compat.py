"""What ConvLab 3.0.1 expects of its MultiWOZ module and of Python 3.10."""

import random
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from jodem_dst.data.multiwoz.act_names import legacy_act, unified_slot, unified_value

Act = list[str]
"""[intent, domain, slot, value]"""

_AGENDA = "convlab.policy.rule.multiwoz.policy_agenda_multiwoz"
_FIELDS = {
    "price range": "pricerange",
    "leave at": "leaveAt",
    "arrive by": "arriveBy",
    "train id": "trainID",
    "open hours": "openhours",
}
_SLOTS = {field: slot for slot, field in _FIELDS.items()} | {"car type": "type"}


def slot_name(field: str) -> str:
    """Return the unified name of a field of a goal or a record."""
    return _SLOTS.get(field, field)


def field_name(slot: str) -> str:
    """Return a slot's name in database records and in ConvLab-2 states."""
    return _FIELDS.get(slot, slot)


def reverse_da(acts: Mapping[str, Iterable[Mapping[str, str]]]) -> dict[str, list[list[str]]]:
    """Translate unified acts to the legacy form `{"Hotel-Inform": [["Price", "cheap"]]}`."""
    legacy: dict[str, list[list[str]]] = {}
    for group in acts.values():
        for act in group:
            name, pair = legacy_act(act["intent"], act["domain"], act["slot"], act.get("value", ""))
            legacy.setdefault(name, []).append(pair)
    return legacy


def normalize_domain_slot_value(domain: str, slot: str, value: str) -> tuple[str, str, str]:
    """Translate from the legacy names. ConvLab relies on the error outside the ontology."""
    unified = unified_slot(domain, slot)
    if unified is None:
        raise ValueError(f"{domain} has no slot {slot}")
    return domain.lower(), unified, unified_value(value)


class _RandomOfPython310:
    """The `random` module, but with a `sample` that takes a dict's keys."""

    def __getattr__(self, name: str) -> Any:
        return getattr(random, name)

    def sample(self, population: Iterable[Any], k: int) -> list[Any]:
        return random.sample(list(population), k)


def mend_agenda() -> None:
    """Let the agenda user, once imported, run on Python 3.11. No other module is touched."""
    if agenda := sys.modules.get(_AGENDA):
        vars(agenda)["random"] = _RandomOfPython310()
