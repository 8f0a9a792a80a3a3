"""Labels derived from states: for each slot and turn, every decision that gives the right value."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import ACTS, DONTCARE, Key, State, Value, items_of
from jodem_dst.core.values import Context
from jodem_dst.data.augmentation.substitution import YES_OR_NO
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.spelling import UNSURE
from jodem_dst.model.config import NetworkConfig
from jodem_dst.model.descriptions import choices, named_values
from jodem_dst.model.inputs import Chunk, Role
from jodem_dst.model.scores import INTENTS
from jodem_dst.training.mentions import Mention, Mentions

INDIRECT = 0.5
"""The weight for a right value that this turn gives no reason to write. Below one, it keeps the
network from restating old values, which would undo a user's edits."""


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
    items: list[list[Mention]] = field(default_factory=list)
    """The mentions of each item that a list gains."""

    @property
    def is_reachable(self) -> bool:
        weights = self.delete, self.value_weight, *self.spans.values(), *self.sources.values()
        return any(weights) or bool(self.items)


@dataclass
class RejectionLabel:
    """The values that one turn rules out for one slot: the mentions of each, or a closed value."""

    chunk: int
    slot: int
    items: list[list[Mention]]
    value: int | None


@dataclass
class Example:
    """A tokenised dialogue and its labels, which sit on the last chunk of each turn."""

    chunks: list[Chunk]
    omission: float
    is_noisy: bool = False
    slots: list[SlotLabel] = field(default_factory=list)
    labelled: list[int] = field(default_factory=list)
    domains: dict[int, int] = field(default_factory=dict)
    acts: dict[int, list[bool | None]] = field(default_factory=dict)
    """The requests, then the acts that the network knows. None is unlabelled."""
    rejections: list[RejectionLabel] = field(default_factory=list)
    rejections_labelled: list[int] = field(default_factory=list)


def act_names(config: NetworkConfig) -> tuple[str, ...]:
    return ACTS if config.is_described else INTENTS


class Labeller:
    """Labels one dialogue whose states are in the schema's spelling."""

    def __init__(self, schema: Schema, config: NetworkConfig, chunks: list[Chunk]) -> None:
        self.schema, self.config, self.chunks = schema, config, chunks
        self._mentions = Mentions(schema, chunks, config.window)
        self._values = named_values(schema, config)

    def example(self, conversation: Conversation, omission: float = 0) -> Example:
        example = Example(self.chunks, omission)
        last_chunk = {chunk.turn: index for index, chunk in enumerate(self.chunks)}
        domains = conversation.domain_labels(self.schema.domains)
        previous: State | None = {}
        for number, (turn, domain) in enumerate(zip(conversation.turns, domains, strict=True)):
            at = last_chunk[number]
            if domain:
                example.domains[at] = list(self.schema.domains).index(domain)
            example.acts[at] = self._acts(turn)
            if turn.state is not None:
                example.labelled.append(at)
                example.slots += self._slots(at, previous, turn)
                if self.config.is_described:
                    example.rejections += self._rejections(at, previous or {}, turn)
                    example.rejections_labelled += [at] * (turn.rejected is not None)
            previous = turn.state
        return example

    def _acts(self, turn: Turn) -> list[bool | None]:
        asked, done = turn.requests, dict(turn.acts)
        if asked is not None:
            done = {intent: intent in turn.intents for intent in INTENTS} | done
        flags = [None if asked is None else key in asked for key in self.schema.requests]
        return flags + [done.get(act) for act in act_names(self.config)]

    def _slots(self, at: int, previous: State | None, turn: Turn) -> Iterator[SlotLabel]:
        state = turn.state or {}
        is_described = self.config.is_described
        is_called_off = is_described and (turn.acts.get("cancel") or turn.acts.get("restart"))
        for index, key in enumerate(self.schema.keys):
            old, new = (previous or {}).get(key), state.get(key)
            # Labels cannot give a weekday for "tomorrow", so their silence is not a no.
            if is_described and old == new and self.schema.kinds[key].needs_now(turn.user):
                yield SlotLabel(at, index, changed=False, known=False)
                continue
            if new is None and (old is None or is_called_off):
                continue
            label = SlotLabel(at, index, changed=old != new)
            # After an unlabelled turn, nothing says in which turn a value came.
            if new == UNSURE or (new is None and old == UNSURE) or previous is None:
                label.known = label.changed = False
            elif new is None:
                label.delete = 1
                refused = {value for other, value in turn.rejected or () if other == key}
                label.changed = not (is_described and refused.issuperset(_items(old)))
            elif isinstance(new, list):
                self._additions(label, key, [item for item in new if item not in _items(old)])
            else:
                self._routes(label, key, new, previous, turn)
                label.known = not label.changed or label.is_reachable
            yield label

    def _additions(self, label: SlotLabel, key: Key, added: list[str]) -> None:
        found = [_latest(self._mentions.of_value(label.chunk, key, item)) for item in added]
        label.changed, label.known = bool(added), all(found)
        if self.config.is_described:
            label.items = found if label.known else []
        elif found:  # Learned slots point at one span a turn.
            label.spans = dict.fromkeys(found[0], 1.0)

    def _routes(self, label: SlotLabel, key: Key, value: str, previous: State, turn: Turn) -> None:
        at, slot = label.chunk, self.schema.slots[key]
        named = choices(self.schema, key) if self.config.is_described else self.schema.choices(key)
        if self.config.closed_values and value in named:
            label.value = self._values[label.slot].index(value)
        if label.changed and self._by_words(label, key, value, previous.get(key), turn):
            return
        mentions = self._mentions.of_value(at, key, value)
        is_spoken = not slot.cues and any(m.chunk == at and m.role == Role.USER for m in mentions)
        weight = 1.0 if label.changed else INDIRECT
        if not is_spoken and not slot.cues and value.lower() not in (DONTCARE, *YES_OR_NO):
            label.sources = {
                index: weight
                for index, other in enumerate(self.schema.keys)
                if other != key and previous.get(other) == value
            }
        # A copy is preferred to the old words, since it follows an edit of the slot it names.
        old_words = 0 if is_spoken else INDIRECT if label.sources else weight
        for mention in mentions:
            label.spans[mention] = 0 if slot.cues else 1 if mention.chunk == at else old_words
        if label.value is not None:
            is_cued = slot.cues and any(mention.chunk == at for mention in mentions)
            has_other_route = label.sources or any(label.spans.values())
            label.value_weight = 1 if is_cued else 0 if is_spoken else weight
            label.value_weight *= 0.2 if has_other_route else 1

    def _by_words(
        self, label: SlotLabel, key: Key, value: str, old: Value | None, turn: Turn
    ) -> bool:
        """Point at the labelled words. If they only paraphrase the value, it must be named."""
        refused = [value for other, value in turn.rejected or () if other == key]
        context = Context(old=old if isinstance(old, str) and old != DONTCARE else None)
        for words in (words for other, words in turn.words if other == key):
            read = self.schema.normalise(key, words, context)
            mentions = self._mentions.of_words(label.chunk, words)
            if not mentions or (read != value and (read in refused or (refused and not read))):
                continue
            is_named = read != value and label.value is not None
            label.spans = dict.fromkeys(mentions, 0.0 if is_named else 1.0)
            label.value_weight = float(is_named)
            is_relative = read == value and self.schema.normalise(key, words) != value
            label.value = None if is_relative else label.value
            return True
        return False

    def _rejections(self, at: int, previous: State, turn: Turn) -> Iterator[RejectionLabel]:
        for index, key in enumerate(self.schema.keys):
            values = [value for other, value in turn.rejected or () if other == key]
            if isinstance(kept := (turn.state or {}).get(key), list):
                values += [item for item in _items(previous.get(key)) if item not in kept]
            if not (values := [v for v in dict.fromkeys(values) if v not in (UNSURE, DONTCARE)]):
                continue
            items = [_latest(self._mentions.of_value(at, key, value)) for value in values]
            said = [words for other, words in turn.words if other == key]
            if len(said) == len(values) and kept in (None, previous.get(key)):
                worded = (self._mentions.of_words(at, words) for words in said)
                items = [new or old for new, old in zip(worded, items, strict=True)]
            names = self._values[index]
            value = names.index(values[0]) if len(values) == 1 and values[0] in names else None
            yield RejectionLabel(at, index, list(filter(None, items)), value)


def _items(value: Value | None) -> list[str]:
    return [value] if isinstance(value, str) else items_of(value)


def _latest(mentions: list[Mention]) -> list[Mention]:
    """Keep the last speaker's mentions in the last chunk that has any."""
    return [m for m in mentions if m[:2] == mentions[-1][:2]]
