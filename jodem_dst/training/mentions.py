"""Where in a dialogue's tokens a value, or some words, were said."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key
from jodem_dst.core.values import Lexicon
from jodem_dst.core.values.base import Range, find_literally
from jodem_dst.data.augmentation.substitution import YES_OR_NO
from jodem_dst.data.spelling import find_label
from jodem_dst.model.inputs import SPEAKERS, Chunk

_CUES = Lexicon()


class Mention(NamedTuple):
    chunk: int
    role: int
    start: int  # tokens, counted from the start of the dialogue
    end: int  # inclusive


class Mentions:
    """Searches the `window` chunks before a given one, and that one."""

    def __init__(self, schema: Schema, chunks: Sequence[Chunk], window: int) -> None:
        self._schema, self._chunks, self._window = schema, chunks, window
        self._first = [0, *accumulate(len(chunk.ids) for chunk in chunks)]
        self._in_chunk = cache(self._value_in)

    def of_value(self, at: int, key: Key, value: str) -> list[Mention]:
        return [m for chunk in self._reach(at) for m in self._in_chunk(chunk, key, value)]

    def of_words(self, at: int, words: str) -> list[Mention]:
        """Return the mentions in the latest chunk that has any."""
        for chunk in reversed(self._reach(at)):
            if found := self._search(chunk, lambda text: find_literally(text, words)):
                return found
        return []

    def _reach(self, at: int) -> range:
        return range(max(0, at - self._window), at + 1)

    def _value_in(self, at: int, key: Key, value: str) -> list[Mention]:
        if value == DONTCARE:
            return []
        if cues := self._schema.slots[key].cues:
            return self._search(at, lambda text: [p for cue in cues for p in _CUES.find(text, cue)])
        if value.lower() in YES_OR_NO:  # Most are answers to something else.
            return []
        return self._search(at, lambda text: find_label(self._schema, key, text, value))

    def _search(self, at: int, find: Callable[[str], list[Range]]) -> list[Mention]:
        chunk, first = self._chunks[at], self._first[at]
        return [
            Mention(at, role, first + start, first + end)
            for role in SPEAKERS
            for start, end in _to_tokens(chunk, role, find(chunk.text(role)))
        ]


def _to_tokens(chunk: Chunk, role: int, places: Sequence[Range]) -> Iterator[tuple[int, int]]:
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
