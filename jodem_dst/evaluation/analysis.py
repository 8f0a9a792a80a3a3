"""All that `jodem evaluate` gives: figures with intervals, JGA by domain, and first errors."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from jodem_dst.evaluation.first_errors import FirstError, first_errors
from jodem_dst.evaluation.intervals import Ratio
from jodem_dst.evaluation.metrics import Scorer
from jodem_dst.evaluation.sgd import FrameScorer
from jodem_dst.inference.tracking import Tracked

AnyScorer = Scorer | FrameScorer


@dataclass(frozen=True)
class Analysis:
    figures: dict[str, Any]
    errors: list[FirstError]


def analyse(scorer: AnyScorer, tracked: Iterable[Tracked], *, with_errors: bool) -> Analysis:
    """Score dialogues as they come. Only `with_errors` is any of their text kept."""
    domains: dict[str, Ratio] = defaultdict(Ratio)
    errors: list[FirstError] = []
    for conversation, updates in tracked:
        verdicts = scorer.add(conversation, updates)
        for domain in {domain for verdict in verdicts for domain in verdict.domains}:
            scores = [v.domains[domain] for v in verdicts if domain in v.domains]
            domains[domain].add(sum(scores), len(scores))
        if with_errors:
            errors += first_errors(conversation, updates, verdicts)
    figures = scorer.result() | {
        "intervals": scorer.intervals(),
        "joint_goal_accuracy_by_domain": {d: domains[d].value for d in sorted(domains)},
        "intervals_by_domain": {d: domains[d].interval() for d in sorted(domains)},
    }
    return Analysis(figures, errors)
