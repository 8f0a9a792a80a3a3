"""From a start and an end pointer to runs of whole words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jodem_dst.core.state import Evidence
from jodem_dst.inference.probabilities import Floats, softmax
from jodem_dst.model.inputs import SPEAKERS, Chunk, Role

CANDIDATES = 4
"""How many of the likeliest starts and ends are paired up."""
MOST_ITEMS = 12
"""How many spans one pair of pointers can give in a turn."""
_LIKELY = 0.05
"""A start or an end with this probability is taken to belong to some mention."""
_ITEM_SHARE = 0.3
"""Of several spans, each starts at least this likely, relative to the likeliest."""


@dataclass(frozen=True)
class Span:
    """Words that were pointed at, or no text for a pointer on [CLS]."""

    evidence: Evidence
    text: str | None = None
    probability: float = 0.0
    utterance: str = ""


class Window:
    """The chunks that a turn may point into, end to end. `longest` limits a span, in tokens."""

    def __init__(self, chunks: Sequence[Chunk], longest: int) -> None:
        self.now, self._chunks, self._longest = chunks[-1], chunks, longest
        sizes = [len(chunk.ids) for chunk in chunks]
        self._owner = np.arange(len(chunks)).repeat(sizes)
        self._first = np.cumsum(sizes) - sizes
        self._roles = np.concatenate([chunk.roles for chunk in chunks])
        self._edges = np.concatenate([chunk.edges for chunk in chunks], axis=1)
        self._nothing = Span(Evidence(self.now.turn), utterance=self.now.user)

    def ranked(self, start: Floats, end: Floats, role: Role | None = None) -> list[Span]:
        """Return the likeliest spans of one speaker or either, best first. [CLS] may lead."""
        cls = self._first[-1]
        if role is not None:
            allowed = self._roles == role
            allowed[cls] = True
            start, end = (np.where(allowed, x, -np.inf) for x in (start, end))
        p_start, p_end = softmax(start), softmax(end)
        starts = np.argsort(-p_start * self._edges[0])[:CANDIDATES].tolist()
        ends = np.argsort(-p_end * self._edges[1])[:CANDIDATES].tolist()
        # Pointers that are torn between two mentions must not bridge the gap between them.
        gaps = [
            (j, i) for j in ends for i in starts if j < i and min(p_end[j], p_start[i]) > _LIKELY
        ]
        pairs = [
            (float(p_start[i] * p_end[j]), i, j)
            for i in starts
            for j in ends
            if self._fits(i, j) and not any(i <= left and right <= j for left, right in gaps)
        ]
        spans = [self._span(*pair) for pair in sorted(pairs, reverse=True)[:CANDIDATES]]
        if not spans or spans[0].probability <= p_start[cls] * p_end[cls]:
            return [self._nothing]
        return spans

    def several(self, start: Floats, end: Floats) -> list[Span]:
        """Return, in reading order, each span among which the pointers share their weight."""
        p_start, p_end = softmax(start), softmax(end)
        likely = np.flatnonzero(self._edges[0] & (p_start >= _ITEM_SHARE * p_start.max()))
        starts = sorted(likely[np.argsort(-p_start[likely])[:MOST_ITEMS]].tolist())
        spans: dict[str, Span] = {}
        pending = None
        for first, stop in zip(starts, [*starts[1:], len(end)], strict=False):
            # Two starts with no end between them are two guesses at one span.
            rivals = (
                [first]
                if pending is None or not self._fits(pending, first, True)
                else [pending, first]
            )
            pending = max(rivals, key=p_start.__getitem__)
            ends = [
                j for j in range(first, min(stop, first + self._longest)) if self._fits(pending, j)
            ]
            last = max(ends, key=p_end.__getitem__, default=None)
            if last is not None and p_end[last] >= _ITEM_SHARE / 2 * p_end.max():
                span = self._span(float(p_start[pending] * p_end[last]), pending, last)
                spans[str(span.text).lower()], pending = span, None
        return list(spans.values()) or [self._nothing]

    def _fits(self, first: int, last: int, inside_word: bool = False) -> bool:
        return bool(
            0 <= last - first < self._longest
            and self._owner[first] == self._owner[last]
            and self._roles[first] == self._roles[last]
            and self._edges[0, first]
            and (inside_word or self._edges[1, last])
        )

    def _span(self, probability: float, first: int, last: int) -> Span:
        chunk, shift = self._chunks[self._owner[first]], self._first[self._owner[first]]
        left, right = chunk.offsets[first - shift][0], chunk.offsets[last - shift][1]
        role = int(self._roles[first])
        evidence, utterance = Evidence(chunk.turn, SPEAKERS[role], left, right), chunk.text(role)
        return Span(evidence, utterance[left:right], probability, utterance)
