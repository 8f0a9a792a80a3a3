"""Turns as the encoder reads them (Eq. 1), with the way back from tokens to characters."""

import re
from collections.abc import Sequence

import numpy as np
from tokenizers import Encoding, Tokenizer

from jodem_dst.data.dialogues import Turn, check_utterance
from jodem_dst.model.descriptions import LONGEST_DESCRIPTION
from jodem_dst.model.inputs import SHAPES, SPEAKERS, Chunk, Price, Role

_AS_TRAINED = str.maketrans("‘’“”", "''\"\"") | dict.fromkeys(range(0xD800, 0xE000), ord(" "))
"""Curly quotes and lone surrogates, each swapped for one character so that offsets hold."""
_LONGEST_TEXT = 1000
"""In characters: more than a description's tokens can cover."""
_NUMBER = r"(?<![\d,.])\d{1,9}(?:,\d{3}){0,3}(?:\.\d\d?)?"
_PRICE = re.compile(rf"[£$€] ?({_NUMBER})|({_NUMBER}) ?(?:€|pounds|quid|dollars|euros|GBP|USD|EUR)")


class TurnTokenizer:
    """Splits turns into chunks of at most `max_tokens` tokens."""

    def __init__(self, tokenizer: Tokenizer, max_tokens: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._cls, self._sep = tokenizer.encode("").ids
        tokenizer.encode_special_tokens = True  # A typed "[SEP]" is ordinary text.
        self.tokenizer = tokenizer
        self._room = max_tokens - 3

    def __call__(self, turn: int, system: str, user: str) -> list[Chunk]:
        """Tokenise one turn. Nothing is dropped: a long turn gives several chunks, in order."""
        said, typed = self._encode(system), self._encode(user)
        if len(said) + len(typed) <= self._room:
            parts = [(range(len(said)), range(len(typed)))]
        else:
            *early, last = _cut(said, self._room // 2)
            first, *late = _cut(typed, self._room // 2)
            nothing = range(0)
            parts = [(r, nothing) for r in early] + [(last, first)] + [(nothing, r) for r in late]
        return [
            self._chunk(turn, system, user, [(said, left), (typed, right)]) for left, right in parts
        ]

    def conversation(self, turns: Sequence[Turn]) -> list[Chunk]:
        return [chunk for i, turn in enumerate(turns) for chunk in self(i, turn.system, turn.user)]

    def description(self, text: str) -> Chunk:
        """Tokenise a text of a schema as `[CLS] text [SEP]`, cut at `LONGEST_DESCRIPTION`."""
        inner = self._encode(text[:_LONGEST_TEXT]).ids[: min(LONGEST_DESCRIPTION, self._room)]
        ids = np.array([self._cls, *(inner or [self._sep]), self._sep], np.int64)
        roles = np.full_like(ids, Role.SYSTEM)
        return Chunk(0, text, "", ids, roles, np.zeros_like(ids), [], np.zeros((2, 0), bool))

    def _encode(self, text: str) -> Encoding:
        check_utterance(text)
        return self.tokenizer.encode(text.translate(_AS_TRAINED), add_special_tokens=False)

    def _chunk(
        self, turn: int, system: str, user: str, sides: list[tuple[Encoding, range]]
    ) -> Chunk:
        ids, roles, offsets, words = [self._cls], [int(Role.CLS)], [(0, 0)], [-1]
        shapes = [0]
        for role, text, (encoding, part) in zip(SPEAKERS, (system, user), sides, strict=True):
            cut = slice(part.start, part.stop)
            places, marks = encoding.offsets[cut], _extreme_prices(text)
            shapes += [*(_shape(text, *at) + SHAPES * marks.get(at[0], 0) for at in places), 0]
            ids += [*encoding.ids[cut], self._sep]
            roles += [int(role)] * (len(part) + 1)
            offsets += [*places, (0, 0)]
            words += [*(word or 0 for word in encoding.word_ids[cut]), -1]
        word = np.array([-1, *words, -1])
        inner = word[1:-1]
        edges = np.stack([inner != word[:-2], inner != word[2:]]) & (inner >= 0)
        arrays = np.array(ids, np.int64), np.array(roles, np.int64), np.array(shapes, np.int64)
        return Chunk(turn, system, user, *arrays, offsets, edges)


def _shape(text: str, start: int, end: int) -> int:
    word = text[start:end]
    case = 1 if word.islower() else 2 if word.istitle() else 3 if word.isupper() else 4
    return 2 * case + (start == 0 or text[start - 1].isspace())


def _extreme_prices(text: str) -> dict[int, Price]:
    """Say where the lowest and the highest price begin. A small encoder cannot compare numbers."""
    prices = {m.start(): float((m[1] or m[2]).replace(",", "")) for m in _PRICE.finditer(text)}
    if len(set(prices.values())) < 2:
        return {}
    return {
        min(prices, key=prices.__getitem__): Price.LOWEST,
        max(prices, key=prices.__getitem__): Price.HIGHEST,
    }


def _cut(encoding: Encoding, size: int) -> list[range]:
    """Cut into runs of at most `size` tokens, after a sentence or else a word where one ends."""
    tokens, words = encoding.tokens, encoding.word_ids
    runs, start = [], 0
    while len(tokens) - start > size:
        ends = range(start + size, start + size // 2, -1)
        end = max(ends, key=lambda e: (tokens[e - 1] in ".!?", words[e - 1] != words[e]))
        runs.append(range(start, end))
        start = end
    return [*runs, range(start, len(tokens))]
