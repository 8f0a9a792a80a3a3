"""From one turn's scores to decisions that are made of words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from jodem_dst.core import cues
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import ACTS, DONTCARE, Evidence, How, Key
from jodem_dst.core.update import IMPLIED_SHARE, Decision, Decisions, Rejection
from jodem_dst.inference.probabilities import Floats, logit, sigmoid, softmax
from jodem_dst.inference.spans import Span, Window
from jodem_dst.model.descriptions import named_values
from jodem_dst.model.folder import ModelConfig
from jodem_dst.model.inputs import Chunk, Role
from jodem_dst.model.scores import HOWS, INTENTS, AnyScores, DescribedScores

_LONGEST_SPAN = {False: 24, True: 40}
"""In tokens, for learned and for described slots, which may hold addresses."""
_SURE_VALUE = {False: 0.7, True: 0.5}
"""How likely a closed value must be to stand in for words that are no value."""
_CLEARING = {"cancel": 0.75, "restart": 0.75}
"""These acts lose values, so they need more than even odds."""
_PLAINLY_CANCELLED = {"cancel": 0.2}
"""What is enough when the whole turn is an order to cancel."""
_LEAST_SECOND_SOURCE = 0.05
_LEAST_ALTERNATIVE = 0.01


class Decoder:
    """Decodes the slots whose gate is open, the requests and the acts."""

    def __init__(self, config: ModelConfig) -> None:
        self._schema, self._thresholds = config.slot_schema, config.thresholds
        self._network, self._is_described = config.network, config.network.is_described
        self._values = named_values(self._schema, config.network)

    def __call__(self, scores: AnyScores[Floats], chunks: Sequence[Chunk]) -> Decisions:
        """`chunks` are those that the pointers range over; the last is the present one."""
        schema = self._schema
        if isinstance(scores, DescribedScores):
            domain, asked = np.split(scores.relevance[len(schema.keys) :], [len(schema.domains)])
            slots, acts = scores.active.astype(int), dict(zip(ACTS, scores.acts, strict=True))
            rejecting = np.flatnonzero(scores.reject > 0).tolist()
        else:
            domain, (asked, said) = scores.domain, np.split(scores.acts, [len(schema.requests)])
            slots, acts = np.arange(len(schema.keys)), dict(zip(INTENTS, said, strict=True))
            rejecting = []
        decisions = Decisions(dict(zip(schema.domains, softmax(domain).tolist(), strict=True)))
        if not chunks[-1].user.strip():
            return decisions  # Only the user changes the user's goal.

        opened = np.flatnonzero(scores.gate >= logit(self._thresholds.gate)).tolist()
        if opened or rejecting:
            window = Window(chunks, _LONGEST_SPAN[self._is_described])
            rows = sorted(opened, key=slots.__getitem__)
            decided = tuple(self._slot(slots[row], row, scores, window) for row in rows)
            if isinstance(scores, DescribedScores):
                decided = without_rivals(self._apart(decided, scores.source[rows]), schema)
                decided += tuple(self._sources(decided, scores, window))
                refused = (r for row in rejecting for r in self._rejections(row, scores, window))
                decisions = replace(decisions, rejections=tuple(refused))
            decisions = replace(decisions, slots=decided)
        if not self._network.requests:
            return decisions
        likely = np.flatnonzero(asked >= logit(self._thresholds.request))
        needed = _CLEARING | (_PLAINLY_CANCELLED if cues.calls_off(chunks[-1].user) else {})
        done = tuple(act for act, x in acts.items() if x > logit(needed.get(act, 0.5)))
        return replace(
            decisions,
            requests=tuple((schema.requests[i], sigmoid(asked[i])) for i in likely),
            intents=tuple(act for act in done if act in INTENTS),
            acts=done,
        )

    def _slot(self, slot: int, row: int, scores: AnyScores[Floats], window: Window) -> Decision:
        key, now = self._schema.keys[slot], window.now
        hows = dict(zip(HOWS, softmax(scores.how[row]).tolist(), strict=True))
        how: How = max(hows, key=hows.__getitem__)
        values = self._ranked_values(slot, scores.value[row])
        pointers = scores.start[row], scores.end[row]
        if how == "value":
            span = window.ranked(*pointers, Role.USER)[0]
            if values[0][0] != DONTCARE and self._means_copy(key, span, scores.source[row]):
                how, hows["copy"] = "copy", hows["copy"] + hows["value"]
        whole_turn = Evidence(now.turn, "user", 0, len(now.user))
        decision = Decision(key, sigmoid(scores.gate[row]), how, whole_turn, context=now.user)
        by_words = hows["user"] + hows["system"]

        if how == "delete":
            belief = hows[how]
        elif how == "copy":
            source, chance = self._source(scores.source[row])
            decision = replace(decision, evidence=Evidence(now.turn, source=source))
            belief = hows[how] * chance
        elif how == "value":
            if span.probability > 0.5 and span.evidence.turn == now.turn:
                decision = replace(decision, evidence=span.evidence, words=span.text)
            decision = replace(decision, text=values[0][0], alternatives=tuple(values[1:]))
            agrees = self._is_described and self._has_choices(key)
            belief = (hows[how] + agrees * by_words) * values[0][1]
        elif self._is_described and self._schema.slots[key].kind == "list":
            spans = window.several(*pointers)
            items = tuple(span.text for span in spans if span.text)
            decision = replace(_pointing(decision, spans[0]), items=items)
            belief = by_words * min(1, len(spans) * sum(span.probability for span in spans))
        else:
            spans = window.ranked(*pointers, Role.USER if how == "user" else Role.SYSTEM)
            (_, chance), *others = _by_text(spans)
            decision = replace(_pointing(decision, spans[0]), fallback=self._fallback(key, values))
            # Two speakers who both qualify have nearly always said the same value.
            belief = by_words * (chance if self._is_described else spans[0].probability)
            if self._is_described and decision.fallback:
                belief = (by_words + hows["value"]) * max(chance, values[0][1])
            others = values if self._schema.slots[key].kind == "closed" else others
            decision = replace(decision, alternatives=tuple(others))
        return replace(decision, confidence=self._calibrated(decision.gate * belief))

    def _apart(self, decided: Sequence[Decision], logits: Floats) -> list[Decision]:
        """Where like slots copy one source, as in "between the two", one takes its next choice.

        It is the one that loses less by that, which gives the likeliest pair that differs.
        """
        result = list(decided)
        for pair in combinations([i for i, d in enumerate(decided) if d.evidence.source], 2):
            if len({_claim(result[i], self._schema) for i in pair}) > 1:
                continue
            mover = min(pair, key=lambda i: float(np.ptp(np.sort(logits[i])[-2:])))
            (source, chance), old = self._source(logits[mover], rank=1), result[mover]
            if chance >= _LEAST_SECOND_SOURCE:
                evidence = replace(old.evidence, source=source)
                confidence = self._calibrated(old.gate * chance)
                result[mover] = replace(old, evidence=evidence, confidence=confidence)
        return result

    def _sources(
        self, decided: Sequence[Decision], scores: DescribedScores[Floats], window: Window
    ) -> Iterator[Decision]:
        """Decode the slots that are copied from, if their own gates are at least half open."""
        sources, gate = {decision.evidence.source for decision in decided}, self._thresholds.gate
        is_ajar = (scores.gate >= logit(gate * IMPLIED_SHARE)) & (scores.gate < logit(gate))
        for row in np.flatnonzero(is_ajar):
            if self._schema.keys[slot := int(scores.active[row])] in sources:
                yield self._slot(slot, int(row), scores, window)

    def _rejections(
        self, row: int, scores: DescribedScores[Floats], window: Window
    ) -> Iterator[Rejection]:
        slot = int(scores.active[row])
        key, chance = self._schema.keys[slot], sigmoid(scores.reject[row])
        spans = window.several(scores.reject_start[row], scores.reject_end[row])
        values = self._ranked_values(slot, scores.reject_value[row])
        fallback = self._fallback(key, values) if len(spans) == 1 else None
        for span in spans:
            yield Rejection(key, span.text, span.evidence, fallback, chance, span.utterance)

    def _ranked_values(self, slot: int, logits: Floats) -> list[tuple[str, float]]:
        names = self._values[slot]
        chances = softmax(logits[: len(names)])
        best, *rest = np.argsort(-chances, kind="stable")[:4].tolist()
        kept = [best, *(index for index in rest if chances[index] >= _LEAST_ALTERNATIVE)]
        return [(names[index], float(chances[index])) for index in kept]

    def _source(self, logits: Floats, rank: int = 0) -> tuple[Key | None, float]:
        index = int(np.argsort(-logits, kind="stable")[rank])
        return [*self._schema.keys, None][index], float(softmax(logits)[index])

    def _means_copy(self, key: Key, span: Span, source_logits: Floats) -> bool:
        """A closed value for "the same area" is a guess. A sure source of the same kind is not."""
        if not self._is_described or not cues.says_same(span.text or ""):
            return False
        (source, chance), slots = self._source(source_logits), self._schema.slots
        return bool(source and chance > 0.5 and slots[source].kind == slots[key].kind)

    def _has_choices(self, key: Key) -> bool:
        return self._network.closed_values and self._schema.slots[key].kind in ("closed", "count")

    def _fallback(self, key: Key, values: list[tuple[str, float]]) -> str | None:
        value, chance = values[0]
        # Alone among the choices, dontcare is certain and says nothing.
        is_real = not self._is_described or value != self._values[0][0]
        is_sure = chance > _SURE_VALUE[self._is_described]
        return value if self._has_choices(key) and is_sure and is_real else None

    def _calibrated(self, probability: float) -> float:
        thresholds = self._thresholds
        return sigmoid(
            thresholds.confidence_scale * logit(probability) + thresholds.confidence_shift
        )


def without_rivals(decided: Sequence[Decision], schema: Schema) -> tuple[Decision, ...]:
    """Where slots of one domain and kind claim the same words or copy one slot, keep the surest."""
    surest = {_claim(d, schema): d for d in sorted(decided, key=lambda d: d.confidence)}
    return tuple(decision for decision in decided if surest[_claim(decision, schema)] is decision)


def _claim(decision: Decision, schema: Schema) -> object:
    is_shared = decision.how in ("user", "system", "copy") and not decision.items
    kind = schema.slots[decision.key].kind
    return (decision.key[0], kind, decision.evidence) if is_shared else decision.key


def _pointing(decision: Decision, span: Span) -> Decision:
    return replace(decision, text=span.text, evidence=span.evidence, context=span.utterance)


def _by_text(spans: Sequence[Span]) -> list[tuple[str, float]]:
    """Sum the probabilities of spans with the same words, and keep the first one first."""
    totals: dict[str, float] = {}
    typed: dict[str, str] = {}
    for span in spans:
        text = typed.setdefault((span.text or "").lower(), span.text or "")
        totals[text] = totals.get(text, 0) + span.probability
    first, *rest = totals.items()
    return [first, *(item for item in rest if item[1] >= _LEAST_ALTERNATIVE)]
