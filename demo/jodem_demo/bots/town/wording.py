"""The bot's acts as sentences."""

import re
import string
from collections.abc import Mapping, Sequence
from itertools import groupby

from jodem_demo.bots.base import listed
from jodem_pipelines.compat import Act

Facts = Mapping[str, str]

OFFER = "I can find you a restaurant, a hotel, an attraction, a train or a taxi in Cambridge."
_FIXED = {
    "greet": f"{OFFER} What would you like?",
    "reqmore": "Is there anything else I can help with?",
    "welcome": "You are welcome.",
    "bye": "Goodbye, and enjoy Cambridge.",
    "unsure": "Sorry, I do not know that.",
    "missed": "Sorry, I did not catch that.",
    "offerbook": "Would you like to book it?",
    "suits": "Does that suit you?",
    "change": "All right, I have not booked it. What would you like to change?",
    "notbooked": "I can tell you that once it is booked.",
    "nothing": "There is nothing to cancel.",
    "first": "That is the first train of the day.",
    "last": "That is the last train of the day.",
}
_ABOUT_BOOKINGS = {
    "confirm": "Shall I book {}?",
    "confirmchange": "Shall I change your booking to {}?",
    "confirmcancel": "You have booked {}. Shall I cancel that?",
    "book": "I have booked {}.",
    "rebook": "I have changed your booking to {}.",
    "stands": "Your booking stands: {}.",
    "cancel": "I have cancelled {}.",
}
_NARROW = {
    "restaurant": "What kind of food would you like, or which part of town?",
    "hotel": "Which part of town would you like to stay in, or at what price?",
    "attraction": "What would you like to see? There are museums, colleges, parks and more.",
}
_QUESTIONS = {
    "departure": "where are you leaving from",
    "destination": "where are you going",
    "day": "on which day do you travel",
    "leave at": "when would you like to leave",
    "book day": "for which day",
    "book time": "at what time",
    "book stay": "for how many nights",
    "book people": "for how many people",
}
_FACTS = {
    "area": "It is in the {}.",
    "food": "It serves {} food.",
    "stars": "It has {} stars.",
    "type": "It is {}.",
    "phone": "The phone number is {}.",
    "ref": "Your reference number is {}.",
    "train id": "The train is {}.",
    "leave at": "It leaves at {}.",
    "arrive by": "It arrives at {}.",
    "duration": "The journey takes {}.",
    "price": "A ticket costs {}.",
}
_KINDS = {
    "architecture": "historic building",
    "boat": "boat trip",
    "concerthall": "concert hall",
    "entertainment": "place of entertainment",
    "multiple sports": "sports centre",
    "swimmingpool": "swimming pool",
    "guesthouse": "guest house",
}


def speak(acts: Sequence[Act]) -> str:
    """Write a reply. Acts in a row with one intent and domain make one statement."""
    statements = (
        _statement(intent, domain, {slot: value for _, _, slot, value in group if slot})
        for (intent, domain), group in groupby(acts, key=lambda act: (act[0], act[1]))
    )
    return " ".join(dict.fromkeys(statements))


def booking(domain: str, terms: Facts) -> str:
    """Write all that a booking is for."""
    if domain == "taxi":
        times = {"leave at": ", leaving at", "arrive by": ", arriving by"}
        when = "".join(f"{words} {terms[slot]}" for slot, words in times.items() if slot in terms)
        return f"a taxi {_route(terms)}{when}"
    if domain == "train":
        return (
            f"{_count(terms['book people'], 'ticket')} on {terms['train id']} {_route(terms)} on "
            f"{_title(terms['day'])}, leaving at {terms['leave at']} and arriving at "
            f"{terms['arrive by']}"
        )
    name, day = _title(terms["name"]), _title(terms["book day"])
    people = _count(terms["book people"], "person", "people")
    if domain == "hotel":
        return f"{_count(terms['book stay'], 'night')} at {name} for {people} from {day}"
    return f"a table for {people} at {name} on {day} at {terms['book time']}"


def _statement(intent: str, domain: str, facts: Facts) -> str:
    if intent in _FIXED:
        return _FIXED[intent]
    if intent in _ABOUT_BOOKINGS:
        extras = {slot: facts[slot] for slot in ("type", "phone", "ref") if slot in facts}
        sentence = _ABOUT_BOOKINGS[intent].format(booking(domain, facts))
        return " ".join([sentence, *(_fact(domain, *pair) for pair in extras.items())])
    if domain == "train" and intent != "inform" and (said := _about_trains(intent, facts)):
        return said
    match intent:
        case "inform":
            return " ".join(_fact(domain, *pair) for pair in facts.items())
        case "request":
            return f"{listed([_QUESTIONS[slot] for slot in facts]).capitalize()}?"
        case "doubt":
            return "".join(facts.values())
        case "narrow":
            return _NARROW[domain]
        case "count":
            return f"I found {_count(facts['choice'], 'match', 'matches')}."
        case "recommend":
            return f"How about {_title(facts['name'])}, {_a(_place(domain, facts))}?"
        case "nearest":
            return f"The closest is {_title(facts['name'])}, {_a(_place(domain, facts))}."
        case "describe" if domain in ("hospital", "police"):
            what = _title(facts.get("name", "")) or f"The {facts.get('department', 'hospital')}"
            what += " department" if "department" in facts else ""
            where = f"{_title(facts['address']).replace(' ,', ',')}, {facts['postcode'].upper()}"
            return f"{what} is at {where}. {_fact(domain, 'phone', facts['phone'])}"
        case "describe":
            return f"{_title(facts['name'])} is {_a(_place(domain, facts))}."
        case "nooffer" | "nomore":
            return f"I know of no {'other ' * (intent == 'nomore')}{_place(domain, facts)}."
        case "suggest":
            usual = "".join(facts.values()).split("|")
            names = [_title(v) if "food" in facts else _a(_KINDS.get(v, v)) for v in usual]
            return f"Which would you like instead: {listed([*names, 'something else'], 'or')}?"
        case "unknown":
            name = _title(facts["name"])
            return f"I know of no {domain} called {name}. What shall I look for instead?"
        case "sameends":
            place = _title(facts["departure"])
            return f"That would start and end at {place}. Where from, and where to?"
        case "dropped":
            return f"All right, no {domain}."
        case "restart":
            kept = " What you have booked stands." if facts["choice"] != "0" else ""
            return f"All right, we start again.{kept}"
    raise ValueError(f"No wording for {intent} in {domain}.")


def _about_trains(intent: str, facts: Facts) -> str | None:
    match intent:
        case "recommend":
            return (
                f"{facts['train id']} leaves {_title(facts['departure'])} at {facts['leave at']} "
                f"and arrives in {_title(facts['destination'])} at {facts['arrive by']}."
            )
        case "outside":
            words = {"leave at": "leaves before", "arrive by": "arrives after"}
            return f"The closest one {listed([f'{words[s]} {v}' for s, v in facts.items()])}."
        case "noroute":
            return f"There is no direct train {_route(facts)}. Shall we try to or from Cambridge?"
        case "station":
            end = "departure" if "departure" in facts else "destination"
            choices = facts["choice"].split("|")
            known = "" if facts[end] in choices[0] else f"I have no {_title(facts[end])} station. "
            way = "leaving from" if end == "departure" else "going to"
            return f"{known}Which are you {way}: {listed([*map(_title, choices)], 'or')}?"
    return None


def _fact(domain: str, slot: str, value: str) -> str:
    if not value:
        return f"I do not know the {slot}."
    if slot in ("parking", "internet"):
        return f"It has {'free' if value == 'yes' else 'no'} {slot}."
    if (slot, value) == ("entrance fee", "free"):
        return "Entry is free."
    if slot == "type":
        value = _a(_KINDS.get(value, value))
    value = {"address": _title, "food": _title, "postcode": str.upper}.get(slot, str)(value)
    template = "The car is {}." if (domain, slot) == ("taxi", "type") else _FACTS.get(slot)
    return (template or f"The {slot} is {{}}.").format(value)


def _place(domain: str, facts: Facts) -> str:
    """Write "cheap Thai restaurant in the north"."""
    price = facts.get("price range", "") if domain != "attraction" else ""
    stars = f"{facts['stars']}-star" if "stars" in facts else ""
    kind = facts.get("type", "place to stay" if domain == "hotel" else domain)
    words = [price.replace("moderate", "moderately priced"), stars, _title(facts.get("food", ""))]
    words += [_KINDS.get(kind, kind), f"in the {facts['area']}" if "area" in facts else ""]
    comforts = [slot for slot in ("parking", "internet") if slot in facts]
    if extras := [f"{'free' if facts[slot] == 'yes' else 'no'} {slot}" for slot in comforts]:
        words.append(f"with {listed(extras)}")
    return " ".join(filter(None, words))


def _route(facts: Facts) -> str:
    return f"from {_title(facts['departure'])} to {_title(facts['destination'])}"


def _count(number: str, one: str, many: str = "") -> str:
    return f"{number} {one if number == '1' else many or f'{one}s'}"


def _a(words: str) -> str:
    return f"{'an' if re.match('(?!eu)[aeiou]', words.lower()) else 'a'} {words}"


def _title(name: str) -> str:
    return re.sub(r"(?<= )(And|Of|The)(?= )", lambda m: m[0].lower(), string.capwords(name))
