"""Labels derived from states: for each slot and turn, every decision that gives the right value."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key, State
from jodem_dst.core.values import Lexicon
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.spelling import UNSURE
from jodem_dst.model.config import NetworkConfig
from jodem_dst.model.inputs import SPEAKERS, Chunk, Role
from jodem_dst.model.scores import INTENTS

INDIRECT = 0.5
"""The weight for a right value that this turn gives no reason to write. Below one, it keeps the
network from restating old values, which would undo a user's edits."""
_CUES = Lexicon(closed=False)


class Mention(NamedTuple):
    chunk: int
    role: int
    start: int  # tokens, counted from the start of the dialogue
    end: int  # inclusive


@dataclass
class SlotLabel:
    """One slot in one turn, if it is filled before or after. Numbers are weights, up to one."""

    chunk: int
    slot: int
    changed: bool
    known: bool = True
    delete: float = 0
    spans: dict[Mention, float] = field(default_factory=dict)
    """Every mention in the window. One with no weight still shows the pointers where to look."""
    sources: dict[int, float] = field(default_factory=dict)
    value: int | None = None
    value_weight: float = 0

    @property
    def is_reachable(self) -> bool:
        return any((self.delete, self.value_weight, *self.spans.values(), *self.sources.values()))


@dataclass
class Example:
    """A tokenised dialogue and its labels, which sit on the last chunk of each turn."""

    chunks: list[Chunk]
    omission: float
    slots: list[SlotLabel] = field(default_factory=list)
    labelled: list[int] = field(default_factory=list)
    domains: dict[int, int] = field(default_factory=dict)
    acts: dict[int, list[bool]] = field(default_factory=dict)


class Labeller:
    """Labels one dialogue whose states are in the schema's spelling."""

    def __init__(self, schema: Schema, config: NetworkConfig, chunks: list[Chunk]) -> None:
        self.schema, self.config, self.chunks = schema, config, chunks
        self._first = [0]
        for chunk in chunks:
            self._first.append(self._first[-1] + len(chunk.ids))
        self._mentions = cache(self._find)

    def example(self, conversation: Conversation, omission: float = 0) -> Example:
        example = Example(self.chunks, omission)
        last_chunk = {chunk.turn: index for index, chunk in enumerate(self.chunks)}
        domains = conversation.domain_labels(self.schema.domains)
        previous: State | None = {}
        for number, (turn, domain) in enumerate(zip(conversation.turns, domains, strict=True)):
            at = last_chunk[number]
            if domain:
                example.domains[at] = list(self.schema.domains).index(domain)
            if turn.requests is not None:
                asked = [key in turn.requests for key in self.schema.requests]
                example.acts[at] = asked + [intent in turn.intents for intent in INTENTS]
            if turn.state is not None:
                example.labelled.append(at)
                example.slots += self._slots(at, previous, turn.state)
            previous = turn.state
        return example

    def _slots(self, at: int, previous: State | None, state: State) -> Iterator[SlotLabel]:
        for index, key in enumerate(self.schema.keys):
            old, new = (previous or {}).get(key), state.get(key)
            if old is None and new is None:
                continue
            label = SlotLabel(at, index, changed=old != new)
            # After an unlabelled turn, nothing says in which turn a value came.
            if new == UNSURE or (new is None and old == UNSURE) or previous is None:
                label.known = label.changed = False
            elif new is None:
                label.delete = 1
            else:
                self._routes(label, key, new, previous)
                label.known = not label.changed or label.is_reachable
            yield label

    def _routes(self, label: SlotLabel, key: Key, value: str, previous: State) -> None:
        at, slot = label.chunk, self.schema.slots[key]
        window = range(max(0, at - self.config.window), at + 1)
        mentions = [mention for chunk in window for mention in self._mentions(chunk, key, value)]
        is_spoken = not slot.cues and any(m.chunk == at and m.role == Role.USER for m in mentions)
        weight = 1.0 if label.changed else INDIRECT
        if not is_spoken and value != DONTCARE and not slot.cues:
            label.sources = {
                index: weight
                for index, other in enumerate(self.schema.keys)
                if other != key and previous.get(other) == value
            }
        # A copy is preferred to the old words, since it follows an edit of the slot it names.
        old_words = 0 if is_spoken else INDIRECT if label.sources else weight
        for mention in mentions:
            label.spans[mention] = 0 if slot.cues else 1 if mention.chunk == at else old_words
        if self.config.closed_values and value in self.schema.choices(key):
            label.value = self.schema.closed_values.index(value)
            is_cued = slot.cues and any(mention.chunk == at for mention in mentions)
            has_other_route = label.sources or any(label.spans.values())
            label.value_weight = 1 if is_cued else 0 if is_spoken else weight
            label.value_weight *= 0.2 if has_other_route else 1

    def _find(self, at: int, key: Key, value: str) -> list[Mention]:
        if value == DONTCARE:
            return []
        chunk, cues = self.chunks[at], self.schema.slots[key].cues
        mentions = []
        for role in SPEAKERS:
            text = chunk.text(role)
            if cues:
                places = [place for cue in cues for place in _CUES.find(text, cue)]
            else:
                places = self.schema.kinds[key].find(text, value)
            for start, end in _to_tokens(chunk, role, places):
                mentions.append(Mention(at, role, self._first[at] + start, self._first[at] + end))
        return mentions


def _to_tokens(
    chunk: Chunk, role: int, places: Sequence[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """Widen character ranges to whole words, and drop those that lie outside the chunk."""
    if not places:
        return
    own = chunk.roles == role
    starts, ends = ((own & edge).nonzero()[0].tolist() for edge in chunk.edges)
    for left, right in places:
        first = bisect_right(starts, left, key=lambda token: chunk.offsets[token][0]) - 1
        last = bisect_left(ends, right, key=lambda token: chunk.offsets[token][1])
        if first >= 0 and last < len(ends):
            yield starts[first], ends[last]
