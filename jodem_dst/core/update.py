"""Algorithm 1: the one pure step from (previous state, decisions) to (new state, changes)."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime

from jodem_dst.core import cues
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Change, Evidence, How, Key, State, Value, items_of
from jodem_dst.core.values import Context
from jodem_dst.core.values.base import find_literally
from jodem_dst.core.values.words import form_of


@dataclass(frozen=True)
class Decision:
    """What the network would do to one slot.

    `text` is the span's words or the closed value. It is None for a span on [CLS], as
    `evidence.source` is for a copy of none. `fallback` serves if `text` is no value of the slot.
    """

    key: Key
    gate: float
    how: How
    evidence: Evidence
    text: str | None = None
    fallback: str | None = None
    confidence: float = 1.0
    context: str = ""
    """The whole utterance in which `evidence` lies. For a copy or a deletion, the user's."""
    words: str | None = None
    """For a closed value, the words that the network pointed at, if any."""
    items: tuple[str, ...] = ()
    """For a list, the words of each item to add."""
    alternatives: tuple[tuple[str, float], ...] = ()
    """The next likeliest spans or closed values, with their probabilities."""


@dataclass(frozen=True)
class Rejection:
    """A value that the user rules out. `fallback` serves if `text` is no value of the slot."""

    key: Key
    text: str | None
    evidence: Evidence
    fallback: str | None = None
    confidence: float = 1.0
    context: str = ""


@dataclass(frozen=True)
class Decisions:
    """All that the network concludes from one turn. Slots that are left out stay as they are."""

    domains: dict[str, float]
    slots: tuple[Decision, ...] = ()
    requests: tuple[tuple[Key, float], ...] = ()
    intents: tuple[str, ...] = ()
    acts: tuple[str, ...] = ()
    rejections: tuple[Rejection, ...] = ()

    @property
    def domain(self) -> str:
        return max(self.domains, key=self.domains.__getitem__)


def apply(
    previous: State,
    decisions: Decisions,
    schema: Schema,
    *,
    threshold: float = 0.5,
    limit_to_domain: bool = False,
    edited: Mapping[Key, int] | None = None,
    now: datetime | None = None,
    turn: int = 0,
) -> tuple[dict[Key, Value], list[Change]]:
    """Return the new state and its differences from `previous`, one for each slot that moved.

    `restart` and `cancel` come first, then rejections, then new values, and copies last.
    `edited` gives, for slots that were set by hand, the first turn whose words may change them.
    `now` is what "tomorrow" counts from, and `turn` is the number of the turn being applied.
    """
    reader = _Reader(previous, schema, edited or {}, now, turn)
    state: dict[Key, Value] = dict(previous)
    causes: dict[Key, Decision] = {}
    for key in _called_off(previous, decisions):
        del state[key]
        causes[key] = Decision(key, 1.0, "delete", Evidence(turn, "user"))
    reader = replace(reader, previous=dict(state))

    refused = list(reader.rejections(decisions))
    for rejection, value in refused:
        key, held = rejection.key, items_of(state.get(rejection.key))
        if (kept := [item for item in held if not _is_same(item, value)]) != held:
            _put(state, key, kept)
            sure = rejection.confidence
            causes[key] = Decision(key, sure, "delete", rejection.evidence, confidence=sure)

    for decision in sorted(decisions.slots, key=lambda d: d.evidence.source is not None):
        key, source = decision.key, decision.evidence.source
        if decision.gate < threshold or (limit_to_domain and key[0] != decisions.domain):
            continue
        if not reader.may_change(decision):
            continue
        new: Value | None = None
        if decision.how != "delete":
            copied = source and (previous.get(source) or state.get(source))
            values = reader.copy(key, source, copied) if source else reader.values(decision)
            ruled_out = [value for rejection, value in refused if rejection.key == key]
            values = [v for v in values if not any(_is_same(v, other) for other in ruled_out)]
            if not values:
                continue
            is_list = schema.slots[key].kind == "list"
            new = _extend(None if source else state.get(key), values) if is_list else values[0]
        if new != state.get(key):
            _put(state, key, new)
            causes[key] = decision

    changes = [
        Change(
            *key,
            copy(previous.get(key)),
            copy(state.get(key)),
            cause.how,
            cause.confidence,
            cause.evidence,
            cause.gate,
            reader.alternatives(cause, state.get(key), [v for r, v in refused if r.key == key]),
        )
        for key, cause in causes.items()
        if state.get(key) != previous.get(key)
    ]
    return state, changes


def rejected(
    previous: State, decisions: Decisions, schema: Schema, *, now: datetime | None = None
) -> list[tuple[str, str, str]]:
    """Return the (domain, slot, value) of each value that the turn rules out."""
    reader = _Reader(previous, schema, {}, now, 0)
    return [(*rejection.key, value) for rejection, value in reader.rejections(decisions)]


def _called_off(state: State, decisions: Decisions) -> list[Key]:
    if "restart" in decisions.acts:
        return list(state)
    if "cancel" not in decisions.acts:
        return []
    is_single = len({domain for domain, _ in state}) == 1
    return [key for key in state if is_single or key[0] == decisions.domain]


def _put(state: dict[Key, Value], key: Key, value: Value | None) -> None:
    if value:
        state[key] = value
    else:
        state.pop(key, None)


def _is_same(one: str, other: str) -> bool:
    return one == other or "".join(form_of(one)) == "".join(form_of(other))


def _extend(old: Value | None, added: list[str]) -> Value:
    if added == [DONTCARE]:
        return DONTCARE
    items: list[str] = []
    for item in (*items_of(old), *added):
        if item != DONTCARE and not any(_is_same(item, held) for held in items):
            items.append(item)
    return items


@dataclass(frozen=True)
class _Reader:
    """Turns one turn's words into values."""

    previous: State
    schema: Schema
    edited: Mapping[Key, int]
    now: datetime | None
    turn: int

    def values(self, decision: Decision) -> list[str]:
        """Return the value that a decision sets, or the items that it adds."""
        key, text = decision.key, decision.text
        if decision.items and text != DONTCARE:
            return [value for item in decision.items if (value := self.schema.normalise(key, item))]
        if text is None:
            return []
        context = self._context(decision)
        if decision.how != "value":
            return items_of(self._read(key, text, decision.fallback, context))
        value = self.schema.normalise(key, text)
        if value and value != DONTCARE and decision.words:
            value = self._read(key, decision.words, value, context)
        return items_of(value)

    def copy(self, key: Key, source: Key, value: Value | None) -> list[str]:
        """Return another slot's value, or its items, in this slot's spelling."""
        items, kind = items_of(value), self.schema.slots[key].kind
        if len(items) > 1 and kind != "list":
            return []
        if kind == self.schema.slots[source].kind == "time":
            return items  # Reading "10:30" again could move it to the evening.
        context = Context(now=self.now)
        return [new for item in items if (new := self.schema.normalise(key, item, context))]

    def rejections(self, decisions: Decisions) -> Iterator[tuple[Rejection, str]]:
        for rejection in decisions.rejections:
            key, text, value = rejection.key, rejection.text, rejection.fallback
            if rejection.evidence.turn < self.edited.get(key, 0):
                continue
            if text is not None:
                value = self._read(key, text, value, self._context(rejection))
            if value:
                yield rejection, value

    def alternatives(
        self, decision: Decision, chosen: Value | None, ruled_out: list[str]
    ) -> list[tuple[str, float]]:
        if chosen is None or decision.how == "delete":
            return []
        key, found = decision.key, dict[str, float]()
        for text, probability in decision.alternatives:
            context = replace(self._context(decision), before="", after="")
            if decision.how != "value" and text in decision.context:
                before, _, after = decision.context.partition(text)
                context = replace(context, before=before, after=after)
            if value := self.schema.normalise(key, text, context):
                found[value] = min(1.0, found.get(value, 0) + probability)
        # A slip and a new name cannot be told apart, so the known name gets half the belief.
        for text in decision.items or items_of(decision.text):
            for value in (similar := self.schema.kinds[key].similar(text)):
                found[value] = max(found.get(value, 0), decision.confidence / 2 / len(similar))
        left_out = (*items_of(chosen), *ruled_out)
        others = [pair for pair in found.items() if pair[0] not in left_out]
        return sorted(others, key=lambda pair: -pair[1])

    def may_change(self, decision: Decision) -> bool:
        """Say whether a decision may change a slot, which it may not undo an edit without words."""
        key = decision.key
        if key not in self.edited:
            return True
        if decision.evidence.turn < self.edited[key]:
            return False
        said, source = decision.context, decision.evidence.source
        if decision.how == "delete":
            return cues.withdraws(said)
        if source:
            return cues.refers(said, source)
        if decision.how != "value":
            typed = decision.items or items_of(decision.text)
            is_read = any(self.schema.normalise(key, t, self._context(decision)) for t in typed)
            return is_read or not cues.is_empty(" ".join(typed))
        if decision.text == DONTCARE:
            return cues.is_indifferent(said)
        if decision.words and not cues.is_empty(decision.words):
            return True
        named = any(find_literally(said, cue) for cue in self.schema.slots[key].cues)
        return named or bool(self.schema.kinds[key].find(said, decision.text or ""))

    def _read(self, key: Key, words: str, guess: str | None, context: Context) -> str | None:
        """Read `words`, or else take the network's `guess` if they may be a paraphrase of it."""
        if value := self.schema.normalise(key, words, context):
            return value
        return guess if guess and self.schema.kinds[key].allows(words, guess, context) else None

    def _context(self, found: Decision | Rejection) -> Context:
        old, evidence, said = self.previous.get(found.key), found.evidence, found.context
        is_placed = evidence.start is not None and evidence.end is not None
        return Context(
            before=said[: evidence.start] if is_placed else "",
            after=said[evidence.end :] if is_placed else "",
            old=old if isinstance(old, str) and old != DONTCARE else None,
            now=self.now,
            is_repeat=evidence.turn < self.turn,
        )
