"""The labels of a log, read as they were meant. Those of a corpus stay as they are."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key, State, Value, items_of, label
from jodem_dst.core.values import Context, Times
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.errors import JodemError

_EMPTY = re.compile(r"|-|none|null|nan|n/a|not[ _](mentioned|given|specified|provided|set|stated)")
_INDIFFERENT = re.compile(r"do ?n[o'’]?t[ _]?care|any|no preference|does ?n[o'’]?t matter")
_NEGATIVE = re.compile(r"\b(no|none|not|nothing|without)\b|n['’]t\b", re.IGNORECASE)
_WHOLE = re.compile(r"(\d+)(?:\.0+)?")
_AM_OR_PM = re.compile(r"\d\d?([:.]\d\d)? ?[ap]\.?m\.?", re.IGNORECASE)

Respell = Callable[[Key, str], str]


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


class Names:
    """Gives `Train` and `price_range` the spelling of the known domain and slot."""

    def __init__(self, known: Iterable[Key]) -> None:
        self._domains: dict[str, str] = {}
        self._slots: dict[Key, str] = {}
        self._known: set[Key] = set()
        for domain, slot in known:
            self.add(domain, slot)
            self._known.add((domain, slot))

    def add(self, domain: str, slot: str) -> None:
        """Learn a spelling, unless one is known already."""
        self._domains.setdefault(_fold(domain), domain)
        self._slots.setdefault((_fold(domain), _fold(slot)), slot)

    def domain(self, name: str) -> str:
        return self._domains.get(_fold(name), name)

    def key(self, key: Key) -> Key:
        if key in self._known:
            return key
        return self.domain(key[0]), self._slots.get((_fold(key[0]), _fold(key[1])), key[1])


class Labels:
    """Rewrites the names and values in logs. Build it with `for_scoring` or `for_training`."""

    def __init__(
        self, names: Names, schema: Schema | None, respell: Respell, takes_none: Iterable[Key] = ()
    ) -> None:
        self._names, self._schema, self._respell = names, schema, respell
        self._takes_none = set(takes_none)

    @classmethod
    def for_scoring(cls, schema: Schema, now: datetime | None = None) -> "Labels":
        """Spell each label as the tracker would. One that is no value of its slot is kept."""

        def respell(key: Key, text: str) -> str:
            kind = schema.slots[key].kind if key in schema.slots else None
            if kind in (None, "text") or (kind == "time" and Times.recognises(text)):
                return text
            if kind == "count" and (whole := _WHOLE.fullmatch(text)):
                return whole[1]
            context = Context(now=now, snap=False)
            options = [text] if schema.knows(key, text) else text.split("|")
            return "|".join(schema.normalise(key, one, context) or one for one in options)

        return cls(Names([*schema.keys, *schema.requests]), schema, respell)

    @classmethod
    def for_training(cls, dialogues: Sequence[Conversation], schema: Schema | None) -> "Labels":
        """Take names from `schema`. Without one, take a corpus's, or else the commonest."""
        if schema:  # Training respells values itself, and needs some as they were typed.
            return cls(Names([*schema.keys, *schema.requests]), schema, lambda key, text: text)
        logs = [dialogue for dialogue in dialogues if not dialogue.is_corpus]
        names = Names(_keys(dialogue for dialogue in dialogues if dialogue.is_corpus))
        counts = _keys(logs)
        for key in sorted(counts, key=lambda key: (-counts[key], not label(key).islower())):
            names.add(*key)
        return cls(names, None, _uniform(logs, names), _taking_none(logs, names))

    def __call__(self, dialogue: Conversation) -> Conversation:
        """Return the dialogue with its labels rewritten.

        Raises:
            JodemError: A state gives one slot two values, under two spellings.
        """
        if dialogue.is_corpus:
            return dialogue
        return replace(dialogue, turns=tuple(self._turn(t, dialogue.id) for t in dialogue.turns))

    def _turn(self, turn: Turn, dialogue_id: str) -> Turn:
        key_of = self._names.key
        return replace(
            turn,
            state=turn.state and self._state(turn.state, dialogue_id),
            requests=turn.requests and tuple(map(key_of, turn.requests)),
            domains=tuple(map(self._names.domain, turn.domains)),
            rejected=turn.rejected and tuple((key_of(key), text) for key, text in turn.rejected),
            words=tuple((key_of(key), text) for key, text in turn.words),
        )

    def _state(self, written: State, dialogue_id: str) -> State:
        state: dict[Key, Value] = {}
        for name, given in written.items():
            key = self._names.key(name)
            if (value := self._value(key, given)) and state.setdefault(key, value) != value:
                raise JodemError(
                    f"In the dialogue {dialogue_id}, a state spells {label(key)} in two ways, with "
                    f"the values {state[key]!r} and {value!r}. Keep one."
                )
        return state

    def _value(self, key: Key, given: Value) -> Value:
        schema = self._schema
        is_list = bool(schema and key in schema.slots and schema.slots[key].kind == "list")
        if isinstance(given, str) and not is_list:
            return self._item(key, given)
        if isinstance(given, str) and not self._is_listed(key, given):
            given = given.split(",")
        items = list(dict.fromkeys(filter(None, (self._item(key, i) for i in items_of(given)))))
        if schema and key in schema.slots and not is_list:
            return "|".join(items)  # For a slot of one value, a list gives the right answers.
        return DONTCARE if items == [DONTCARE] else items

    def _item(self, key: Key, text: str) -> str:
        text, word = text.strip(), text.strip().lower()
        if _EMPTY.fullmatch(word):
            is_value = self._is_listed(key, word) or (word == "none" and key in self._takes_none)
            return self._respell(key, text) if is_value else ""
        if _INDIFFERENT.fullmatch(word) and not self._is_listed(key, word):
            return DONTCARE
        return self._respell(key, text)

    def _is_listed(self, key: Key, text: str) -> bool:
        if not self._schema or key not in self._schema.slots:
            return False
        return text.casefold() in map(str.casefold, self._schema.values(key))


def _keys(dialogues: Iterable[Conversation]) -> Counter[Key]:
    turns = (turn for dialogue in dialogues for turn in dialogue.turns)
    return Counter(key for turn in turns for key in (*(turn.state or ()), *(turn.requests or ())))


def _uniform(logs: Sequence[Conversation], names: Names) -> Respell:
    """Respell the slots whose labels are all whole numbers, or all times of day."""
    seen: dict[Key, set[str]] = defaultdict(set)
    for turn in (turn for dialogue in logs for turn in dialogue.turns):
        for key, value in (turn.state or {}).items():
            seen[names.key(key)].update(map(str.strip, items_of(value)))
    spelt: dict[tuple[Key, str], str] = {}
    for key, texts in seen.items():
        values = [
            t for t in texts if not any(p.fullmatch(t.lower()) for p in (_EMPTY, _INDIFFERENT))
        ]
        if all(map(_WHOLE.fullmatch, values)):
            spelt |= {(key, text): text.partition(".")[0] for text in values}
        elif all(_AM_OR_PM.fullmatch(text) or Times.recognises(text) for text in values):
            times = filter(_AM_OR_PM.fullmatch, values)
            spelt |= {(key, text): Times().normalise(text) or text for text in times}
    return lambda key, text: spelt.get((key, text), text)


def _taking_none(logs: Sequence[Conversation], names: Names) -> list[Key]:
    """Find the slots in which "none" is a value: it mostly appears as the user declines."""
    votes: Counter[Key] = Counter()
    for dialogue in logs:
        before: set[Key] = set()
        for turn in (turn for turn in dialogue.turns if turn.state is not None):
            held = (turn.state or {}).items()
            nones = {names.key(key) for key, value in held if str(value).lower() == "none"}
            for key in nones - before:
                votes[key] += 1 if _NEGATIVE.search(turn.user) else -1
            before = nones
    return [key for key, vote in votes.items() if vote > 0]
