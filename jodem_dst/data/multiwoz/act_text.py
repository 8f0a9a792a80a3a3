"""A system's dialogue acts as plain sentences, always the same ones for the same acts."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from jodem_dst.errors import JodemError

_SLOT_WORDS = {
    "book day": "day",
    "book people": "number of people",
    "book stay": "number of nights",
    "book time": "time",
    "leave at": "departure time",
    "arrive by": "arrival time",
    "phone": "phone number",
    "ref": "reference number",
    "choice": "number of options",
}
_GENERAL = {
    "reqmore": "Is there anything else I can help with?",
    "bye": "Goodbye.",
    "welcome": "You are welcome.",
    "greet": "How can I help?",
}
_OPENINGS = {
    "nooffer": "Sorry, I found no {}",
    "nobook": "Sorry, I could not book the {}",
    "offerbook": "Shall I book the {}",
    "book": "I have booked the {}",
    "offerbooked": "I have booked the {}",
    "recommend": "I recommend the {}",
    "select": "Do you prefer the {}",
}


def act_text(acts: object) -> str:
    """Put `[intent, domain, slot, value]` lists into words. Text is returned as it is."""
    if acts is None or isinstance(acts, str):
        return "" if acts in (None, "null") else str(acts)
    if isinstance(acts, Mapping):  # {"Hotel-Inform": [["Area", "east"]]}
        acts = [[*name.split("-")[::-1], *pair] for name, pairs in acts.items() for pair in pairs]
    if not isinstance(acts, Sequence) or any(
        not isinstance(act, list | tuple) or len(act) != 4 for act in acts
    ):
        raise JodemError("A system turn must be text, or a list of [intent, domain, slot, value].")
    rows = [(str(i).lower(), str(d).lower(), str(s).lower(), str(v)) for i, d, s, v in acts]
    return " ".join(
        _sentence(intent, domain, [row[2:] for row in group if row[2] not in ("", "none")])
        for (intent, domain), group in groupby(rows, key=lambda row: row[:2])
    ).strip()


def _sentence(intent: str, domain: str, pairs: list[tuple[str, str]]) -> str:
    if domain == "general":
        return _GENERAL.get(intent, "")
    if intent == "request":
        asked = " and ".join(_SLOT_WORDS.get(slot, slot) for slot, _ in pairs)
        return f"What {asked or 'else'} would you like for the {domain}?"
    names = " or ".join(value for slot, value in pairs if slot == "name")
    facts = " and ".join(f"the {_SLOT_WORDS.get(s, s)} is {v}" for s, v in pairs if s != "name")
    subject = f"{domain} {names}".strip()
    if intent not in _OPENINGS:
        return f"For the {subject}, {facts}." if facts else f"There is the {subject}."
    mark = "?" if intent in ("offerbook", "select") else "."
    return _OPENINGS[intent].format(subject) + (f" where {facts}" if facts else "") + mark
