"""From a decision's words to values, or to nothing if the words do not bear them out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from jodem_dst.core import cues
from jodem_dst.core.decisions import Decision, Decisions, Rejection
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key, State, Value, items_of
from jodem_dst.core.values import Context
from jodem_dst.core.values.base import find_literally

_PLAIN = str.maketrans("\xa0\u202f\n\t’", "    '")
"""The words around a span are matched with ordinary spaces and apostrophes."""


@dataclass(frozen=True)
class Reader:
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
            read = (self.schema.normalise(key, item) for item in decision.items)
            return [value for value in read if value]
        if text is None:
            return []
        context = self._context(decision)
        if decision.how != "value":
            return items_of(self._read(key, text, decision.fallback, context))
        value = self.schema.normalise(key, text)
        if value and value != DONTCARE:
            context = context if decision.words else context.around(decision.context, 0, 0)
            value = self.schema.kinds[key].confirm(decision.words, value, context)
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
        """Say whether a decision may change its slot. It takes new words to undo an edit."""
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

    def _related(self, key: Key) -> Iterator[str]:
        slots = self.schema.slots
        for other, value in self.previous.items():
            if other != key and other in slots and slots[other].kind == slots[key].kind:
                yield from (item for item in items_of(value) if item != DONTCARE)

    def _context(self, found: Decision | Rejection) -> Context:
        old, evidence = self.previous.get(found.key), found.evidence
        said = found.context.translate(_PLAIN)
        is_placed = evidence.start is not None and evidence.end is not None
        return Context(
            before=said[: evidence.start] if is_placed else "",
            after=said[evidence.end :] if is_placed else "",
            old=old if isinstance(old, str) and old != DONTCARE else None,
            related=tuple(self._related(found.key)),
            now=self.now,
            is_repeat=evidence.turn < self.turn,
        )
