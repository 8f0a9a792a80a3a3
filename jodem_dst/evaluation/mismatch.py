"""Warnings that a file does not suit a model, whose figures would otherwise be low in silence."""

from collections.abc import Callable, Collection, Iterable, Iterator

from tokenizers import Tokenizer

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key, label
from jodem_dst.data.dialogues import Conversation

UNKNOWN_SHARE = 0.1
"""Of the users' tokens. English with some emoji stays well below this."""
_ALL_OF_THE_FIRST, _THEN_ONE_IN = 200, 20
"""Which dialogues are tokenised."""
_SHOWN = 8


class Mismatch:
    """Compares dialogues with a model's slots and its tokenizer, if it has one."""

    def __init__(self, schema: Schema, tokenizer: Tokenizer | None = None) -> None:
        self._schema, self._tokenizer = schema, tokenizer
        self._strays: set[Key] = set()
        self._dialogues = self._tokens = self._unknown = 0

    def watch(
        self, dialogues: Iterable[Conversation], warn: Callable[[str], None]
    ) -> Iterator[Conversation]:
        """Pass the dialogues on, and warn after the last."""
        for dialogue in dialogues:
            self._add(dialogue)
            yield dialogue
        if self._strays:
            warn(
                f"Warning: the labels have slots that the model lacks: {_listed(self._strays)}. "
                "They count as wrong. Correct their names, or give a --schema that has them."
            )
        if self._unknown > UNKNOWN_SHARE * self._tokens:
            warn(
                f"Warning: {self._unknown / self._tokens:.0%} of the users' tokens are unknown to "
                "the model, which cannot read them. Check the file's language and --encoding. For "
                "another language, train with a network.encoder that knows it."
            )

    def check(self, dialogues: Iterable[Conversation], warn: Callable[[str], None]) -> None:
        for _ in self.watch(dialogues, warn):
            pass

    def _add(self, dialogue: Conversation) -> None:
        slots = (dialogue.schema or self._schema).slots
        self._strays.update(k for t in dialogue.turns for k in t.state or () if k not in slots)
        self._dialogues += 1
        is_sampled = self._dialogues <= _ALL_OF_THE_FIRST or not self._dialogues % _THEN_ONE_IN
        if self._tokenizer and is_sampled:
            # A lone surrogate, which JSON can hold, is no text to the tokenizer.
            text = " ".join(turn.user for turn in dialogue.turns).encode(errors="ignore").decode()
            tokens = self._tokenizer.encode(text, add_special_tokens=False).tokens
            self._tokens += len(tokens)
            self._unknown += tokens.count(getattr(self._tokenizer.model, "unk_token", ""))


def other_slots(drawn: Schema, known: Schema) -> list[str]:
    """Warn if the slots that were drawn from labels are not those of the model to start from."""
    new, lost = drawn.slots.keys() - known.slots.keys(), known.slots.keys() - drawn.slots.keys()
    if not new and not lost:
        return []
    return [
        "Warning: the labels' slots are not the starting model's, and the new model tracks only "
        f"the labels'. New: {_listed(new) or 'none'}. No longer tracked: {_listed(lost) or 'none'}."
    ]


def _listed(keys: Collection[Key]) -> str:
    names = sorted(map(label, keys))
    more = f" and {len(names) - _SHOWN:,} more" if names[_SHOWN:] else ""
    return ", ".join(names[:_SHOWN]) + more
