"""The stream of training batches. It depends on the seed alone, so a run can resume anywhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key
from jodem_dst.data.augmentation.names import made_up_name
from jodem_dst.data.augmentation.noise import add_noise
from jodem_dst.data.augmentation.substitution import known_value, substitute
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz.repair import repair
from jodem_dst.data.spelling import UNSURE, respell
from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.model.config import Config
from jodem_dst.training.labels import Example, Labeller

LONGEST_DIALOGUE = 32
"""In turns. Attention over a whole dialogue is quadratic, so a longer one is learnt in parts."""
_POOL = 400
"""How many dialogues are sorted by length together."""


@dataclass(frozen=True)
class _Item:
    conversation: Conversation
    omission: float
    tokens: int


class Examples:
    """Repairs labels once, and varies the text anew each time that a dialogue is drawn."""

    def __init__(
        self,
        corpus: Sequence[Conversation],
        trusted: Sequence[Conversation],
        schema: Schema,
        config: Config,
        tokenize: TurnTokenizer,
    ) -> None:
        self._schema, self._config, self._tokenize = schema, config, tokenize
        vocabulary = tokenize.tokenizer.get_vocab()
        by_frequency = sorted(vocabulary, key=vocabulary.__getitem__)
        rare = by_frequency[len(by_frequency) // 10 :]
        self._words = [w.lower() for w in rare if len(w) > 3 and w.isascii() and w.isalpha()]
        self.changes = self.unreachable = 0
        self._items: list[_Item] = []
        for conversation in corpus:
            self._add(conversation, is_trusted=False)
        self.corpus_changes, self.corpus_unreachable = self.changes, self.unreachable
        for conversation in trusted:
            self._add(conversation, is_trusted=True)
        self.tokens = sum(item.tokens for item in self._items)

    def _add(self, conversation: Conversation, *, is_trusted: bool) -> None:
        training = self._config.training
        conversation = respell(conversation, self._schema)
        if not is_trusted:  # These labels are no value of their slot.
            strays = {
                k for t in conversation.turns for k, v in (t.state or {}).items() if v == UNSURE
            }
            self.changes += len(strays)
            self.unreachable += len(strays)
        if training.repair_labels and not is_trusted:
            conversation = repair(conversation, self._schema)
        for part in _parts(conversation):
            example = self._label(part, 0)
            self.changes += sum(label.changed for label in example.slots)
            self.unreachable += sum(label.changed and not label.known for label in example.slots)
            tokens = sum(len(chunk.ids) for chunk in example.chunks)
            self._items.append(_Item(part, 0 if is_trusted else training.omission, tokens))

    def plan(self, seed: str, batch_tokens: int, processes: int) -> list[list[list[int]]]:
        """Deal one epoch into steps, each a batch for every process.

        A step's dialogues are of like length, so that little is padded and no process waits long.
        """
        rng = Random(seed)
        order = rng.sample(range(len(self._items)), len(self._items))
        batches: list[list[int]] = [[]]
        size = 0
        for at in range(0, len(order), _POOL):
            pool = sorted(order[at : at + _POOL], key=lambda index: self._items[index].tokens)
            for index in pool if at // _POOL % 2 else reversed(pool):
                if size >= batch_tokens:
                    batches.append([])
                    size = 0
                batches[-1].append(index)
                size += self._items[index].tokens
        steps = [
            [batches[(at + process) % len(batches)] for process in range(processes)]
            for at in range(0, len(batches), processes)
        ]
        rng.shuffle(steps)
        return steps

    def draw(self, batch: Sequence[int], seed: str) -> list[Example]:
        rng, training = Random(seed), self._config.training
        examples = []
        for item in (self._items[index] for index in batch):
            varied = substitute(
                item.conversation, self._schema, training.substitution, self._new_value, rng
            )
            if rng.random() < training.noise:
                turns = (replace(turn, user=add_noise(turn.user, rng)) for turn in varied.turns)
                varied = replace(varied, turns=tuple(turns))
            examples.append(self._label(varied, item.omission))
        return examples

    def _label(self, conversation: Conversation, omission: float) -> Example:
        chunks = self._tokenize.conversation(conversation.turns)
        return Labeller(self._schema, self._config.network, chunks).example(conversation, omission)

    def _new_value(self, keys: Sequence[Key], old: str, rng: Random) -> str | None:
        if self._schema.slots[keys[0]].kind != "name":
            return None
        if rng.random() < 0.5:
            return known_value(self._schema, keys, rng)
        return made_up_name(old, rng, held_out=False, words=self._words)


def _parts(conversation: Conversation) -> Iterator[Conversation]:
    turns = conversation.turns
    for at in range(0, len(turns), LONGEST_DIALOGUE):
        if at:  # An unlabelled turn leads in, so that older values do not count as this turn's.
            lead = replace(turns[at - 1], state=None)
            yield replace(conversation, turns=(lead, *turns[at : at + LONGEST_DIALOGUE]))
        else:
            yield replace(conversation, turns=turns[:LONGEST_DIALOGUE])
