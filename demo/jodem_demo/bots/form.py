"""A bot for any schema: it asks for each empty slot, and reads the result back."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

from jodem_demo.bots.base import Answer, Heard, listed
from jodem_demo.bots.doubts import Doubt, find_doubt
from jodem_demo.bots.listener import Listener, with_state
from jodem_dst.core.schema import Schema, Slot
from jodem_dst.core.state import DONTCARE, Key, Value, items_of, nest
from jodem_dst.core.values.base import find_literally
from jodem_dst.dialogue import Dialogue

_MOST_CHOICES = 6
_MOST_TRIES = 2
_CLAUSE = re.compile(r"(who|whose|what|when|where|why|which|how|whether|if)\b")
_DETERMINED = re.compile(r"(the|a|an|your|any)\b")
_MORE = "Is there anything else?"


class Form(BaseModel):
    """One domain's progress: asking for a slot, reading back, awaiting a change, or confirmed."""

    stage: Literal["ask", "confirm", "change", "done"] = "ask"
    asked: str | None = None
    tries: int = 0
    skipped: list[str] = []
    read_back: dict[str, Value] = {}
    confirmed: dict[str, Value] | None = None


class Notes(BaseModel):
    topic: str | None = None
    forms: dict[str, Form] = {}
    doubt: Doubt | None = None
    seen: dict[str, dict[str, Value]] = {}


class FormBot:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def hear(self, dialogue: Dialogue, system: str, user: str, notes: Mapping[str, Any]) -> Answer:
        memory = Notes.model_validate(notes)
        tracked = self._listener.hear(dialogue, system, user, notes)
        heard = Heard(user, tracked.update, memory.seen)
        reply = respond(dialogue.tracker.schema, heard, memory)
        done = [
            f"{_words(domain)}: {_summary(form.confirmed)}"
            for domain, form in memory.forms.items()
            if form.confirmed
        ]
        after = with_state(tracked.dialogue, heard.state)
        return Answer(after, tracked.update, reply, memory.model_dump(mode="json"), done)


def respond(schema: Schema, heard: Heard, notes: Notes) -> str:
    """Return the reply to a turn, and bring `notes` up to date."""
    said = _sentences(schema, heard, notes)
    if not notes.doubt:
        notes.seen = nest(heard.state)
    return " ".join(dict.fromkeys(said))


def offer(schema: Schema) -> str:
    """Say what the bot can do under a schema."""
    tasks = [
        _lower(domain.description.rstrip(".")) or _words(name)
        for name, domain in schema.domains.items()
        if domain.slots
    ]
    more = ["more"] if len(tasks) > _MOST_CHOICES else []
    return f"I can help with this: {listed(tasks[:_MOST_CHOICES] + more, 'or')}."


def _sentences(schema: Schema, heard: Heard, notes: Notes) -> list[str]:
    doubt, notes.doubt = notes.doubt, None
    said = _call_off(heard, notes)
    if said and not heard.domains():
        return [*said, "What would you like instead?"]
    if doubt and not said:
        doubt.settle(heard)
    elif doubt := find_doubt(heard, schema):
        notes.doubt, notes.topic = doubt, doubt.key[0]
        return [*said, doubt.question]

    if asked := [_words(slot) for _, slot in heard.update.requests]:
        said.append(f"I only take down details, so I do not know the {listed(asked, 'or')}.")
    domain = _topic(schema, heard, notes)
    if "bye" in heard.acts and not heard.domains() and not heard.acts & {"yes", "go"}:
        return [*said, "Goodbye."]
    if domain is None:
        return [*said, offer(schema), "What would you like?"]
    if domain != notes.topic:
        heard.acts -= {"yes", "no"}
    notes.topic = domain
    return said + _fill(schema, heard, domain, notes.forms.setdefault(domain, Form()))


def _call_off(heard: Heard, notes: Notes) -> list[str]:
    if "restart" in heard.acts:
        heard.seen, notes.forms, notes.topic = {}, {}, None
        return ["All right, we start again."]
    if "cancel" not in heard.acts:
        return []
    emptied = [domain for domain in nest(heard.seen) if domain not in nest(heard.state)]
    domain = next(iter(emptied), heard.update.domain)
    heard.seen = {key: value for key, value in heard.seen.items() if key[0] != domain}
    form, notes.topic = notes.forms.pop(domain, None), None
    return ["I have cancelled that." if form or emptied else "There is nothing to cancel."]


def _topic(schema: Schema, heard: Heard, notes: Notes) -> str | None:
    forms = [name for name, domain in schema.domains.items() if domain.slots]
    touched = [domain for domain in heard.domains() if domain in forms]
    current = notes.topic if notes.topic in forms else None
    if touched:
        return current if current in touched else touched[0]
    guess = heard.update.domain
    is_idle = not current or notes.forms.get(current, Form()).stage == "done"
    is_about = not heard.acts & {"other", "thank", "yes", "no"} and is_idle
    if guess in forms and (is_about or (is_idle and find_literally(heard.text, _words(guess)))):
        return guess
    return current


def _fill(schema: Schema, heard: Heard, domain: str, form: Form) -> list[str]:
    values, acts = nest(heard.state).get(domain, {}), heard.acts
    is_idle = not heard.moved(domain) and not heard.update.requests
    if form.confirmed is not None and values == form.confirmed:
        form.stage = "done"
        if "thank" in acts:
            return ["You are welcome.", _MORE]
        if is_idle and heard.is_question:
            return ["Sorry, I do not know that.", _MORE]
        return ["All right. Goodbye."] if "no" in acts else ["That is all confirmed.", _MORE]
    if form.stage == "confirm" and values == form.read_back:
        if acts & {"yes", "go"}:
            form.stage, form.confirmed = "done", values
            return [f"That is confirmed: {_summary(values)}.", _MORE]
        if "no" in acts and form.confirmed:
            heard.close(domain)
            heard.state |= {(domain, slot): value for slot, value in form.confirmed.items()}
            form.stage = "done"
            return [f"It stays as it was: {_summary(form.confirmed)}.", _MORE]
        if "no" in acts:
            form.stage = "change"
            return ["What should I change it to?"]

    said = []
    if form.stage == "ask" and form.asked and form.asked not in values and is_idle:
        if heard.is_question:
            said.append("Sorry, I do not know that.")
        elif "no" in acts or form.tries >= _MOST_TRIES:
            form.skipped.append(form.asked)
            said.append("I will leave that open.")
        else:
            said.append("Sorry, I did not catch that.")
    slots = schema.domains[domain].slots
    if missing := [slot for slot in slots if slot not in values and slot not in form.skipped]:
        form.tries = form.tries + is_idle if form.asked == missing[0] else 1
        form.stage, form.asked = "ask", missing[0]
        return [*said, _question(schema, (domain, missing[0]))]
    if not values:
        form.skipped, form.asked = [], None
        return ["I have no details yet.", offer(schema)]
    form.stage, form.read_back = "confirm", values
    return [*said, f"I have {_summary(values)}.", "Is that right?"]


def _question(schema: Schema, key: Key) -> str:
    slot = schema.slots[key]
    values = schema.values(key)
    is_listed = slot.kind == "closed" and len(values) <= _MOST_CHOICES
    question = _asking(slot, key[1])
    if not is_listed or {value.lower() for value in values} <= {"yes", "no", "true", "false"}:
        return question
    return f"{question[:-1]}: {listed(values, 'or')}?"


def _asking(slot: Slot, name: str) -> str:
    if slot.description.endswith("?"):
        return slot.description
    about = _lower(slot.description.rstrip(".")) or _words(name)
    if _CLAUSE.match(about):
        return f"Please tell me {about}."
    verb = "are" if slot.kind == "list" and about.endswith("s") else "is"
    return f"What {verb} {about if _DETERMINED.match(about) else f'the {about}'}?"


def _summary(values: Mapping[str, Value]) -> str:
    return "; ".join(
        f"{_words(slot)} {'any' if value == DONTCARE else listed(items_of(value))}"
        for slot, value in values.items()
    )


def _words(name: str) -> str:
    return name.replace("_", " ")


def _lower(text: str) -> str:
    """Let a description stand inside a sentence. An acronym keeps its capitals."""
    return text if text[:2].isupper() and text[1:2].isalpha() else text[:1].lower() + text[1:]
