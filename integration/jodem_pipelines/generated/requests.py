"""Request labels for a corpus that has no dialogue acts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key, State
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz.act_names import unified_slot
from jodem_pipelines.generated.templates import Template, squash
from jodem_pipelines.simulation.keywords import BYE, THANKS, domains_named, slots_asked


class RequestLabeller:
    """Takes the acts of the template that was cut from an utterance, or else keyword rules.

    Templates are only looked up. None of their text is copied.
    """

    def __init__(self, schema: Schema, templates: Iterable[Template]) -> None:
        self._schema = schema
        self._asked: dict[str, list[tuple[Key, ...]]] = {}
        for template in templates:
            domain, intent = template.act.lower().split("-")
            keys = tuple((domain, unified_slot(domain, slot) or "") for slot in template.slots)
            if intent == "request":
                self._asked.setdefault(squash(template.text), []).append(keys)

    def __call__(self, conversation: Conversation) -> Conversation:
        return replace(conversation, turns=tuple(self._label(conversation)))

    def _label(self, conversation: Conversation) -> Iterator[Turn]:
        topics: list[str] = []  # The latest comes first.
        previous: State = {}
        for turn in conversation.turns:
            moved = [key for key, value in (turn.state or {}).items() if previous.get(key) != value]
            if len(offered := domains_named(turn.system)) == 1:
                topics = offered + topics
            options = self._asked.get(squash(turn.user), [])
            if len({keys[0][0] for keys in options}) == 1:
                topics = [options[0][0][0], *topics]
            if fitting := [keys for topic in topics[:1] for keys in options if keys[0][0] == topic]:
                requests: tuple[Key, ...] | None = fitting[0]
            else:
                requests = self._by_rule(turn.user, moved, topics)
            named = domains_named(turn.user)
            topics = [*(named if len(named) == 1 else ()), *topics]
            topics = [domain for domain, slot in moved if slot != "name" or not named] + topics
            rules = {"thank": THANKS, "bye": BYE}
            is_closing = not requests and not moved and not named
            intents = tuple(name for name, rule in rules.items() if rule.search(turn.user))
            yield replace(turn, requests=requests, intents=intents if is_closing else ())
            previous = turn.state or {}

    def _by_rule(self, text: str, moved: list[Key], topics: list[str]) -> tuple[Key, ...] | None:
        """Return None if a request's domain is unclear."""
        requests: dict[Key, None] = {}
        booked = [domain for domain, slot in moved if slot.startswith("book")]
        for sentence in re.split(r"(?<=[.?!])\s+", text):
            if len(named := domains_named(sentence)) == 1:
                topics = named + topics
            for slot in slots_asked(sentence):
                likely = [*(booked if slot == "ref" else ()), *topics[:1], *(d for d, _ in moved)]
                if slot == "price" and topics[:1] != ["train"]:
                    slot = "entrance fee" if topics[:1] == ["attraction"] else "price range"
                keys = [(domain, slot) for domain in likely]
                key = next((key for key in keys if key in self._schema.requests), None)
                if key is None:
                    return None
                requests[key] = None
        return tuple(requests)
