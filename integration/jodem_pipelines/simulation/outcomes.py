"""What simulated dialogues leave behind, and the figures that they add up to."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from operator import attrgetter
from typing import Any

from jodem_dst.core.state import Key, State, label
from jodem_dst.evaluation.matching import wrong_slots
from jodem_dst.evaluation.metrics import percent
from jodem_pipelines.compat import Act

_Z = statistics.NormalDist().inv_cdf(0.975)
Interval = tuple[float, float]


@dataclass(frozen=True)
class Exchange:
    """A user turn, the state after it, and the system's reply."""

    user: str
    user_acts: list[Act]
    used_template: bool
    state: State
    truth: State
    """What the user's acts say."""
    system: str
    system_acts: list[Act]
    offers: State = field(default_factory=dict)
    """What the state may hold instead, because the user took an offer."""
    tracked_acts: list[Act] = field(default_factory=list)

    @property
    def wrong(self) -> list[Key]:
        """The slots that differ from the user's acts."""
        return sorted(wrong_slots(self.state, self.truth))

    @property
    def errors(self) -> list[Key]:
        """The slots that neither the user's acts nor a taken offer account for."""
        unlike = wrong_slots(self.state, {**self.truth, **self.offers})
        return [key for key in self.wrong if key in unlike]

    @property
    def missed_requests(self) -> list[Key]:
        asked, heard = (
            {(domain, slot) for intent, domain, slot, _ in acts if intent == "request"}
            for acts in (self.user_acts, self.tracked_acts)
        )
        return sorted(asked - heard)


@dataclass(frozen=True)
class Failure:
    """A part of the goal that was not met."""

    domain: str
    kind: str
    slot: str | None = None


@dataclass
class Outcome:
    seed: int
    goal: dict[str, Any] = field(default_factory=dict)
    exchanges: list[Exchange] = field(default_factory=list)
    success: bool = False
    complete: bool = False
    book_rate: float | None = None
    inform_f1: float | None = None
    domains: dict[str, bool] = field(default_factory=dict)
    crash: str | None = None
    failures: list[Failure] = field(default_factory=list)

    def blamed(self, exchange: Exchange) -> list[Key]:
        """Return a turn's errors, less those in a domain of the goal that came out well."""
        spared = self.goal.keys() - {failure.domain for failure in self.failures}
        return [key for key in exchange.errors if self.crash or key[0] not in spared]

    @property
    def first_wrong(self) -> int | None:
        """The first turn after which the state had an error that is to blame."""
        return next((turn for turn, e in enumerate(self.exchanges) if self.blamed(e)), None)


def wilson(hits: int, total: int) -> Interval:
    """The 95% interval of a share, in percent."""
    centre = hits + _Z**2 / 2
    spread = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
    low, high = (100 * (centre + side * spread) / (total + _Z**2) for side in (-1, 1))
    return low if hits else 0.0, high if hits < total else 100.0


def _ratio(pairs: Sequence[tuple[float, int]], top: float) -> tuple[float | None, Interval | None]:
    """A mean over items, from each dialogue's (sum, count), with a normal interval by dialogue."""
    pairs = [pair for pair in pairs if pair[1]]
    count = sum(n for _, n in pairs)
    mean = sum(total for total, _ in pairs) / count if count else None
    if mean is None or len(pairs) < 2:
        return mean, None
    squares = sum((total - mean * n) ** 2 for total, n in pairs)
    spread = _Z * math.sqrt(squares * len(pairs) / (len(pairs) - 1)) / count
    return mean, (max(0.0, mean - spread), min(top, mean + spread))


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Return the figures, in percent but for `turns`, with 95% intervals under `intervals`."""
    figures: dict[str, Any] = {}
    intervals: dict[str, Interval | None] = {}
    for name, hits in (
        ("success", sum(outcome.success for outcome in outcomes)),
        ("completion", sum(outcome.complete for outcome in outcomes)),
    ):
        figures[name] = percent(hits, len(outcomes))
        intervals[name] = wilson(hits, len(outcomes)) if outcomes else None
    for name in ("book_rate", "inform_f1"):
        rates = [getattr(outcome, name) for outcome in outcomes]
        pairs = [(100 * float(rate), 1) for rate in rates if rate is not None]
        figures[name], intervals[name] = _ratio(pairs, 100)
    lengths = [(2.0 * len(outcome.exchanges), 1) for outcome in outcomes if not outcome.crash]
    figures["turns"], intervals["turns"] = _ratio(lengths, math.inf)
    for name, faults in (
        ("joint_goal_accuracy", attrgetter("wrong")),
        ("joint_goal_accuracy_with_offers", attrgetter("errors")),
    ):
        right = [[not faults(exchange) for exchange in o.exchanges] for o in outcomes]
        figures[name], intervals[name] = _ratio([(100.0 * sum(r), len(r)) for r in right], 100)

    exchanges = [exchange for outcome in outcomes for exchange in outcome.exchanges]
    tried = Counter(domain for outcome in outcomes for domain in outcome.domains)
    won = Counter(domain for o in outcomes for domain, success in o.domains.items() if success)
    # A slot is to blame if it was still wrong when a failed dialogue ended.
    blamed = Counter(
        label(key)
        for o in outcomes
        if o.exchanges and not o.success
        for key in o.blamed(o.exchanges[-1])
    )
    return figures | {
        "template_share": percent(sum(e.used_template for e in exchanges), len(exchanges)),
        "dialogues": len(outcomes),
        "crashes": [{"seed": o.seed, "error": o.crash} for o in outcomes if o.crash],
        "intervals": intervals,
        "success_by_domain": {
            domain: percent(won[domain], tried[domain]) for domain in sorted(tried)
        },
        "slots_to_blame": dict(blamed.most_common()),
        "failures": [
            {"seed": o.seed, **asdict(failure), "state_was_right": o.first_wrong is None}
            for o in outcomes
            for failure in o.failures
        ],
    }
