"""The `=` line: what one user turn changes."""

import re
from collections.abc import Sequence

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import ACTS, DONTCARE, Key
from jodem_dst.data.dialogues import Turn

_PATTERNS = {"time": r"([01]\d|2[0-3]):[0-5]\d", "count": r"\d+"}


class Labels:
    """The labels of the user turn that follows `history`, checked as they are added."""

    def __init__(self, schema: Schema, history: Sequence[Turn], system: str, user: str) -> None:
        self.schema, self.system, self.user = schema, system, user
        earlier = [text for turn in history for text in (turn.system, turn.user)]
        self.said = "\n".join([*earlier, system, user]).lower()
        self.previous = dict(history[-1].state or {}) if history else {}
        self.state = dict(self.previous)
        self.acts: list[str] = []
        self.requests: list[Key] = []
        self.domains: list[str] = []
        self.rejected: dict[tuple[Key, str], str] = {}
        self.given: dict[Key, tuple[str, str]] = {}

    def add(self, label: str) -> None:
        """Apply one label, or raise `ValueError`."""
        if label.startswith("!"):
            if label[1:] not in ACTS:
                raise ValueError(f"unknown act {label}")
            self.acts.append(label[1:])
            return
        name, _, value = label.removeprefix("?").partition(": ")
        key = _key(name)
        if label.startswith("?"):
            if key not in self.schema.requests:
                raise ValueError(f"{name} is not among the requests")
            self.requests.append(key)
        else:
            self.schema.check_slot(key)
            self._change(key, value)
        self.domains.append(key[0])

    def turn(self) -> Turn:
        """Return the labelled turn. Where a slot has several words, those that set it are last."""
        words = [(key, text) for (key, _), text in self.rejected.items() if text]
        refused = {key for key, _ in words}
        for key, (value, text) in self.given.items():
            if text or key in refused:
                words.append((key, text or value))
        return Turn(
            self.user,
            self.system,
            self.state,
            requests=tuple(self.requests),
            intents=tuple(act for act in self.acts if act in ("thank", "bye")),
            domains=tuple(dict.fromkeys(self.domains)),
            acts={act: act in self.acts for act in ACTS},
            rejected=tuple(self.rejected),
            words=tuple(words),
        )

    def _change(self, key: Key, text: str) -> None:
        slot = self.schema.slots[key]
        if text == "-":
            if self.state.pop(key, None) is None:
                raise ValueError(f"{'.'.join(key)} is empty, so it cannot be withdrawn")
        elif text == DONTCARE:
            self.state[key] = text
        elif text.startswith("@"):
            source = (self.previous | self.state).get(_key(text[1:]))
            if source is None:
                raise ValueError(f"{text[1:]} has no value to copy")
            self.state[key] = source
        elif text.startswith("not ") and text.partition(" ~ ")[0] not in self.schema.values(key):
            items, words = self._items(key, text.removeprefix("not "))
            for item in items:
                self._reject(key, item, words)
        else:
            items, words = self._items(key, text)
            if isinstance(held := self.state.get(key), list):
                kept = {item.lower() for item in items}
                self.rejected |= {(key, item): "" for item in held if item.lower() not in kept}
            self.state[key] = items if slot.kind == "list" else items[0]
            self.given[key] = items[0], words

    def _reject(self, key: Key, value: str, words: str) -> None:
        self.rejected[key, value] = words
        held = self.state.get(key, [])
        kept = [
            v for v in ([held] if isinstance(held, str) else held) if v.lower() != value.lower()
        ]
        if not kept:
            self.state.pop(key, None)
        elif isinstance(held, list):
            self.state[key] = kept

    def _items(self, key: Key, text: str) -> tuple[list[str], str]:
        slot = self.schema.slots[key]
        value, _, words = text.partition(" ~ ")
        if slot.kind == "closed" and value not in self.schema.values(key):
            raise ValueError(f"{value!r} is not one of {self.schema.values(key)}")
        if not re.fullmatch(_PATTERNS.get(slot.kind, ".+"), value):
            raise ValueError(f"{value!r} is no {slot.kind}")
        if words and slot.kind not in ("closed", *_PATTERNS):
            raise ValueError(f"a {slot.kind} is written as typed, with no ~")
        items = value.split(" + ") if slot.kind == "list" else [value]
        for typed in [words] if words else [] if slot.kind == "closed" else items:
            if not re.search(rf"(?<![^\W\d]){re.escape(typed.lower())}", self.said):
                raise ValueError(f"nobody has typed {typed!r}")
        return items, words


def _key(name: str) -> Key:
    domain, dot, slot = name.partition(".")
    if not dot:
        raise ValueError(f"{name!r} is not domain.slot")
    return domain, slot
