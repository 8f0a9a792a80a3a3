"""From one turn's scores to decisions that are made of words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Evidence
from jodem_dst.core.update import Decision, Decisions
from jodem_dst.model.config import Thresholds
from jodem_dst.model.inputs import SPEAKERS, Chunk, Role
from jodem_dst.model.scores import HOWS, INTENTS, Scores

Floats = NDArray[np.float32]
LONGEST_SPAN = 24
"""In tokens."""
CANDIDATES = 4
"""How many of the likeliest starts and ends are paired up."""
_LIKELY = 0.05
"""A start or an end with this probability is taken to belong to some mention."""


def softmax(logits: Floats) -> Floats:
    powers: Floats = np.exp(logits - logits.max())
    powers /= powers.sum()
    return powers


def logit(probability: float) -> float:
    clipped = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(clipped / (1 - clipped))


def sigmoid(x: float) -> float:
    return 0.5 * (1 + math.tanh(x / 2))


@dataclass(frozen=True)
class _Span:
    evidence: Evidence
    text: str | None = None
    probability: float = 0.0


class _Window:
    """The chunks that a turn may point into, end to end."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self.chunks, self.now = chunks, chunks[-1]
        sizes = [len(chunk.ids) for chunk in chunks]
        self.owner = np.arange(len(chunks)).repeat(sizes)
        self.first = np.cumsum(sizes) - sizes
        self.roles = np.concatenate([chunk.roles for chunk in chunks])
        self.edges = np.concatenate([chunk.edges for chunk in chunks], axis=1)

    def span(self, start: Floats, end: Floats, role: Role) -> _Span:
        """Return the likeliest run of one speaker's whole words, or no text if [CLS] wins."""
        cls = self.first[-1]
        allowed = self.roles == role
        allowed[cls] = True
        p_start, p_end = (softmax(np.where(allowed, x, -np.inf)) for x in (start, end))
        starts = np.argsort(-p_start * self.edges[0])[:CANDIDATES].tolist()
        ends = np.argsort(-p_end * self.edges[1])[:CANDIDATES].tolist()
        # Pointers that are torn between two mentions must not bridge the gap between them.
        gaps = [
            (j, i) for j in ends for i in starts if j < i and min(p_end[j], p_start[i]) > _LIKELY
        ]
        pairs = [
            (float(p_start[i] * p_end[j]), i, j)
            for i in starts
            for j in ends
            if 0 <= j - i < LONGEST_SPAN
            and self.owner[i] == self.owner[j]
            and self.edges[0, i]
            and self.edges[1, j]
            and not any(i <= left and right <= j for left, right in gaps)
        ]
        probability, first, last = max(pairs, default=(0, cls, cls))
        if probability <= p_start[cls] * p_end[cls]:
            return _Span(Evidence(self.now.turn))
        chunk, shift = self.chunks[self.owner[first]], self.first[self.owner[first]]
        left, right = chunk.offsets[first - shift][0], chunk.offsets[last - shift][1]
        evidence = Evidence(chunk.turn, SPEAKERS[role], left, right)
        return _Span(evidence, chunk.text(role)[left:right], probability)


@dataclass(frozen=True)
class Decoder:
    """Decodes the slots whose gate is open, and the requests."""

    schema: Schema
    thresholds: Thresholds
    closed_values: bool
    requests: bool

    def __call__(self, scores: Scores[Floats], chunks: Sequence[Chunk]) -> Decisions:
        """`chunks` are those that the pointers range over; the last is the present one."""
        domains = dict(zip(self.schema.domains, softmax(scores.domain).tolist(), strict=True))
        if not chunks[-1].user.strip():
            return Decisions(domains)  # Only the user changes the user's goal.
        slots: tuple[Decision, ...] = ()
        if opened := np.flatnonzero(scores.gate >= logit(self.thresholds.gate)).tolist():
            window = _Window(chunks)
            slots = tuple(self._slot(index, scores, window) for index in opened)
        if not self.requests:
            return Decisions(domains, slots)
        keys = self.schema.requests
        asked = np.flatnonzero(scores.acts[: len(keys)] >= logit(self.thresholds.request))
        requests = tuple((keys[i], sigmoid(scores.acts[i])) for i in asked)
        intents = tuple(n for n, x in zip(INTENTS, scores.acts[len(keys) :], strict=True) if x > 0)
        return Decisions(domains, slots, requests, intents)

    def _slot(self, index: int, scores: Scores[Floats], window: _Window) -> Decision:
        key, now = self.schema.keys[index], window.now
        hows = dict(zip(HOWS, softmax(scores.how[index]).tolist(), strict=True))
        how = max(hows, key=hows.__getitem__)
        whole_turn = Evidence(now.turn, "user", 0, len(now.user))
        decision = Decision(key, sigmoid(scores.gate[index]), how, whole_turn, context=now.user)
        values = softmax(scores.value[index])
        value, p_value = self.schema.closed_values[values.argmax()], float(values.max())

        if how == "delete":
            belief = hows[how]
        elif how == "copy":
            sources = softmax(scores.source[index])
            source = [*self.schema.keys, None][sources.argmax()]
            decision = replace(decision, evidence=Evidence(now.turn, source=source))
            belief = hows[how] * float(sources.max())
        elif how == "value":
            span = window.span(scores.start[index], scores.end[index], Role.USER)
            is_here = span.probability > 0.5 and span.evidence.turn == now.turn
            evidence = span.evidence if is_here else whole_turn
            decision = replace(decision, text=value, evidence=evidence)
            decision = replace(decision, words=span.text if is_here else None)
            belief = hows[how] * p_value
        else:
            role = Role.USER if how == "user" else Role.SYSTEM
            span = window.span(scores.start[index], scores.end[index], role)
            has_choices = self.closed_values and self.schema.slots[key].kind in ("closed", "count")
            fallback = value if has_choices and p_value > 0.7 else None
            decision = replace(decision, text=span.text, evidence=span.evidence, fallback=fallback)
            said = [c.text(role) for c in window.chunks if c.turn == span.evidence.turn]
            decision = replace(decision, context=said[-1])
            # Two speakers who both qualify have nearly always said the same value.
            belief = (hows["user"] + hows["system"]) * span.probability
        scaled = self.thresholds.confidence_scale * logit(decision.gate * belief)
        return replace(decision, confidence=sigmoid(scaled + self.thresholds.confidence_shift))
