"""The stream of training batches. It depends on the seed alone, so a run can resume anywhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from jodem_dst.core.schema import Schema
from jodem_dst.data.augmentation.noise import noisy
from jodem_dst.data.augmentation.schemas import rewording, vary_schema
from jodem_dst.data.augmentation.substitution import substitute
from jodem_dst.data.augmentation.values import new_values
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz.repair import repair
from jodem_dst.data.spelling import UNSURE, respell
from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.model.config import Config
from jodem_dst.model.descriptions import Reword, SchemaIndex, schema_texts
from jodem_dst.model.inputs import Chunk
from jodem_dst.training.labels import Example, Labeller
from jodem_dst.training.plan import Item, Step, deal

LONGEST_DIALOGUE = 32
"""In turns. Attention over a whole dialogue is quadratic, so a longer one is learnt in parts."""
_TEACHES_ENCODER = 0.3
"""The share of varied schemas whose descriptions pass a gradient back, which costs time."""
_DESCRIPTION_COST = 0.42
"""What a token of a description then costs, on average, beside one of a turn."""


@dataclass(frozen=True)
class Source:
    """Dialogues that are learnt from in one way."""

    conversations: Sequence[Conversation]
    repeats: float = 1
    """How often each is drawn in an epoch. A fraction draws a sample."""
    repair: bool = False
    omission: float = 0
    is_noisy: bool = False
    """Whether a learned vector may absorb the labels' habits, which tracking then leaves out."""


@dataclass(frozen=True)
class Group:
    """Examples under one schema, with that schema's texts if the network reads them."""

    schema: Schema
    examples: list[Example]
    texts: Sequence[Chunk] = ()
    index: SchemaIndex[NDArray[np.int64]] | None = None
    teaches_encoder: bool = False


class Examples:
    """Varies a dialogue's text, and any schema of its own, anew each time that it is drawn."""

    def __init__(
        self, sources: Sequence[Source], schema: Schema, config: Config, tokenize: TurnTokenizer
    ) -> None:
        self._sources, self._schema, self._config, self._tokenize = (
            sources,
            schema,
            config,
            tokenize,
        )
        vocabulary = tokenize.tokenizer.get_vocab()
        by_frequency = sorted(vocabulary, key=vocabulary.__getitem__)
        rare = by_frequency[len(by_frequency) // 10 :]
        self._words = [w.lower() for w in rare if len(w) > 3 and w.isascii() and w.isalpha()]
        self._description = cache(tokenize.description)
        self._parts = cache(self._prepare)
        self._texts = self._describe(schema)

        places = {id(schema): 0}
        self._schemas, self._items = [schema], []
        for number, source in enumerate(sources):
            for index, conversation in enumerate(source.conversations):
                own = self._schema_of(conversation)
                if places.setdefault(id(own), len(places)) == len(self._schemas):
                    self._schemas.append(own)
                for part, at in enumerate(range(0, len(conversation.turns), LONGEST_DIALOGUE)):
                    turns = conversation.turns[at : at + LONGEST_DIALOGUE]
                    tokens = sum(3 + _size(turn.system) + _size(turn.user) for turn in turns)
                    self._items.append(Item(number, index, part, places[id(own)], tokens))
        self.tokens = round(sum(item.tokens * sources[item.source].repeats for item in self._items))
        """About how many an epoch's dialogues have."""

    def unreachable(self, source: int) -> tuple[int, int]:
        """Count a source's labelled changes that no decision can reach, and all its changes."""
        missed = changes = 0
        for index, conversation in enumerate(self._sources[source].conversations):
            schema = self._schema_of(conversation)
            states = (turn.state or {} for turn in respell(conversation, schema).turns)
            strays = {key for state in states for key, value in state.items() if value == UNSURE}
            labels = [
                s for part in self._parts(source, index) for s in self._label(part, schema).slots
            ]
            missed += len(strays) + sum(label.changed and not label.known for label in labels)
            changes += len(strays) + sum(label.changed for label in labels)
        return missed, changes

    def plan(self, seed: str, batch_tokens: int, processes: int) -> list[Step]:
        """Deal one epoch into steps."""
        share = _DESCRIPTION_COST * self._config.network.is_described
        sizes = (sum(2 + _size(text) for text in schema_texts(s)[0]) for s in self._schemas)
        overheads = [round(share * size) for size in sizes]
        repeats = [source.repeats for source in self._sources]
        return deal(self._items, repeats, overheads, batch_tokens, processes, Random(seed))

    def draw(self, batch: Sequence[Sequence[Item]], seed: str) -> list[Group]:
        rng, groups = Random(seed), []
        for items in batch:
            schema, texts = self._schema, self._texts
            if items[0].schema:
                schema = vary_schema(self._schemas[items[0].schema], self._schemas[1:], rng)
                texts = self._describe(schema, rewording(rng))
            examples = [self._example(item, schema, rng) for item in items]
            teaches = bool(items[0].schema) and rng.random() < _TEACHES_ENCODER
            groups.append(Group(schema, examples, *texts, teaches))
        return groups

    def _example(self, item: Item, schema: Schema, rng: Random) -> Example:
        training, source = self._config.training, self._sources[item.source]
        varied, own = self._parts(item.source, item.dialogue)[item.part], self._schemas[item.schema]
        draw = new_values(varied, own, self._words)
        varied = substitute(varied, own, training.substitution, draw, rng)
        if rng.random() < training.noise:
            varied = noisy(varied, rng)
        example = self._label(varied, schema)
        example.omission, example.is_noisy = source.omission, source.is_noisy
        return example

    def _label(self, conversation: Conversation, schema: Schema) -> Example:
        chunks = self._tokenize.conversation(conversation.turns)
        return Labeller(schema, self._config.network, chunks).example(conversation)

    def _schema_of(self, conversation: Conversation) -> Schema:
        return (self._config.network.is_described and conversation.schema) or self._schema

    def _prepare(self, source: int, index: int) -> list[Conversation]:
        conversation = self._sources[source].conversations[index]
        schema = self._schema_of(conversation)
        conversation = respell(conversation, schema)
        return list(
            _parts(repair(conversation, schema) if self._sources[source].repair else conversation)
        )

    def _describe(
        self, schema: Schema, reword: Reword | None = None
    ) -> tuple[Sequence[Chunk], SchemaIndex[NDArray[np.int64]] | None]:
        if not self._config.network.is_described:
            return (), None
        texts, index = schema_texts(schema, reword)
        return [self._description(text) for text in texts], index


def _size(text: str) -> int:
    """Estimate a text's tokens."""
    return (len(text) + 3) // 4


def _parts(conversation: Conversation) -> Iterator[Conversation]:
    turns = conversation.turns
    for at in range(0, len(turns), LONGEST_DIALOGUE):
        if at:  # An unlabelled turn leads in, so that older values do not count as this turn's.
            lead = replace(turns[at - 1], state=None)
            yield replace(conversation, turns=(lead, *turns[at : at + LONGEST_DIALOGUE]))
        else:
            yield replace(conversation, turns=turns[:LONGEST_DIALOGUE])
