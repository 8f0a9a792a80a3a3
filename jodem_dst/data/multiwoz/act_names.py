"""MultiWOZ's original names for acts and slots, to and from ConvLab's unified ones.

The table is ConvLab-3's (Apache-2.0).
"""

from typing import Any

LEGACY_SLOTS: dict[str, Any] = {
    "address": "Addr",
    "postcode": "Post",
    "price range": "Price",
    "arrive by": "Arrive",
    "leave at": "Leave",
    "departure": "Depart",
    "destination": "Dest",
    "entrance fee": "Fee",
    "open hours": "Open",
    "price": "Ticket",
    "train id": "Id",
    "book people": "People",
    "book stay": "Stay",
    "book day": "Day",
    "book time": "Time",
    "duration": "Time",
    "taxi": {"type": "Car", "phone": "Phone"},
}
_LEGACY_INTENTS = {"nobook": "NoBook", "nooffer": "NoOffer", "offerbook": "OfferBook"}
_PLACE = "name, address, phone, postcode"
_ACT_SLOTS = {
    domain: ["", *filter(None, slots.split(", "))]
    for domain, slots in {
        "attraction": f"{_PLACE}, area, type, entrance fee, open hours, choice",
        "hotel": f"{_PLACE}, area, type, internet, parking, stars, price range, book people, "
        "book stay, book day, ref, choice",
        "restaurant": f"{_PLACE}, area, food, price range, book people, book time, book day, "
        "ref, choice",
        "taxi": "destination, departure, leave at, arrive by, phone, type",
        "train": "destination, departure, leave at, arrive by, day, duration, book people, "
        "price, train id, ref, choice",
        "police": _PLACE,
        "hospital": "department, address, phone, postcode",
        "general": "",
    }.items()
}
_OTHER_NAMES = {"none": [""], "car": ["type"], "cartype": ["type"], "price": ["entrance fee"]}
_EMPTY = ("?", "none", "not mentioned")
_DONTCARE = ("dont care", "don't care", "do n't care", "do nt care")


def legacy_act(intent: str, domain: str, slot: str, value: str) -> tuple[str, list[str]]:
    """Translate a unified act to a name such as `Hotel-Inform` and a [slot, value] pair."""
    name = f"{domain.capitalize()}-{_LEGACY_INTENTS.get(intent, intent.capitalize())}"
    slots = LEGACY_SLOTS["taxi"] if domain == "taxi" and slot == "type" else LEGACY_SLOTS
    pair = [slots.get(slot, slot.capitalize()) if slot else "none", value or "none"]
    if intent == "request":
        pair[1] = "?"
    return f"general-{intent}" if domain == "general" else name, pair


def _names(domain: str) -> dict[str, str]:
    own = _ACT_SLOTS[domain]
    names = {old: slot for old, slots in _OTHER_NAMES.items() for slot in slots if slot in own}
    names |= {legacy_act("inform", domain, slot, "")[1][0].lower(): slot for slot in own}
    return names | {slot.replace(" ", ""): slot for slot in own}


_UNIFIED_SLOTS = {domain: _names(domain) for domain in _ACT_SLOTS}


def unified_value(value: str) -> str:
    value = value.strip()
    return "" if value in _EMPTY else "dontcare" if value in _DONTCARE else value


def unified_slot(domain: str, slot: str) -> str | None:
    """Translate a slot of an act or of a state. None means that the domain has no such slot."""
    return _UNIFIED_SLOTS.get(domain.lower(), {}).get(slot.lower().replace(" ", ""))
