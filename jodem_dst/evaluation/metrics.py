"""The scorer: joint goal accuracy and its companions, in percent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key, State, Update, Value, flatten, label
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.sgd.wording import as_said
from jodem_dst.errors import JodemError
from jodem_dst.evaluation.intervals import Interval, Ratio
from jodem_dst.evaluation.matching import exact, wrong_slots


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def scored(schema: Schema, state: State) -> dict[Key, Value]:
    """Leave out the domains that the schema does not score."""
    domains = schema.domains
    return {k: v for k, v in state.items() if k[0] not in domains or domains[k[0]].scored}


def no_labels() -> JodemError:
    return JodemError("No user turn has a 'state' label. Give a labelled corpus or log.")


@dataclass(frozen=True)
class Verdict:
    """How one labelled turn was scored."""

    turn: int
    tracked: State
    wanted: State
    wrong: Set[Key]
    domains: Mapping[str, float]
    """The score, from 0 to 1, of each domain that is in play."""
    points: float
    out_of: int
    """What the turn adds to joint goal accuracy."""


@dataclass
class F1:
    right: int = 0
    predicted: int = 0
    labelled: int = 0

    def add(self, right: int, predicted: int, labelled: int) -> None:
        self.right += right
        self.predicted += predicted
        self.labelled += labelled

    def add_sets(self, predicted: Set[Any], labelled: Set[Any]) -> None:
        self.add(len(predicted & labelled), len(predicted), len(labelled))

    @property
    def fraction(self) -> tuple[int, int]:
        return 2 * self.right, self.predicted + self.labelled

    @property
    def value(self) -> float | None:
        return percent(*self.fraction)


class Scorer:
    """Adds up dialogues one at a time. A figure that no label supports is None."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.dialogues = self.turns = self.joint = self.joint_exact = 0
        self.domains = self.domains_right = 0
        self.errors = Counter(dict.fromkeys(scored(schema, dict.fromkeys(schema.keys, "")), 0))
        self.slots, self.requests = F1(), F1()
        self._ratios: dict[str, Ratio] = defaultdict(Ratio)

    def add(self, conversation: Conversation, updates: Sequence[Update]) -> list[Verdict]:
        """Count one dialogue, and return a verdict on each of its labelled turns."""
        self.dialogues += 1
        before, verdicts = self._fractions(), []
        updates = as_said(conversation, updates)
        schema = conversation.schema or self.schema
        domains = conversation.domain_labels(schema.domains)
        for turn, update, domain in zip(conversation.turns, updates, domains, strict=True):
            if turn.state is not None:
                tracked, wanted = scored(schema, flatten(update.state)), scored(schema, turn.state)
                wrong = self.add_state(tracked, wanted, schema)
                scores = {d: 1.0 for d, _ in (*tracked, *wanted)} | {d: 0.0 for d, _ in wrong}
                verdicts.append(Verdict(update.turn, tracked, wanted, wrong, scores, not wrong, 1))
            if turn.requests is not None:
                self.requests.add_sets(set(update.requests), set(turn.requests))
            if domain and update.domain:
                self.domains += 1
                self.domains_right += domain == update.domain
        for name, (part, whole) in self._fractions().items():
            self._ratios[name].add(part - before[name][0], whole - before[name][1])
        return verdicts

    def add_state(self, predicted: State, gold: State, schema: Schema | None = None) -> set[Key]:
        """Count one turn's state, and return its wrong slots."""
        schema = schema or self.schema
        predicted, gold = scored(schema, predicted), scored(schema, gold)
        wrong = wrong_slots(predicted, gold, schema=schema)
        self.turns += 1
        self.joint += not wrong
        self.joint_exact += not wrong_slots(predicted, gold, exact)
        self.errors.update(wrong)
        self.slots.add(len(gold.keys() - wrong), len(predicted), len(gold))
        return wrong

    @property
    def joint_goal_accuracy(self) -> float:
        if not self.turns:
            raise no_labels()
        return 100 * self.joint / self.turns

    def result(self) -> dict[str, Any]:
        return {
            "joint_goal_accuracy": self.joint_goal_accuracy,
            "joint_goal_accuracy_exact": percent(self.joint_exact, self.turns),
            "slot_accuracy": 100 - 100 * self.errors.total() / (self.turns * len(self.errors)),
            "slot_f1": self.slots.value,
            "domain_accuracy": percent(self.domains_right, self.domains),
            "request_f1": self.requests.value,
            "slot_error_rates": {label(k): 100 * n / self.turns for k, n in self.errors.items()},
            "dialogues": self.dialogues,
            "turns": self.turns,
        }

    def intervals(self) -> dict[str, Interval | None]:
        """Return the 95% interval of each single figure of `result`."""
        intervals = {name: ratio.interval() for name, ratio in self._ratios.items()}
        # The number of slots is known only at the end: a label may name one outside the schema.
        errors, slots = intervals.pop("slot_errors"), len(self.errors)
        accuracy = (100 - errors[1] / slots, 100 - errors[0] / slots) if errors else None
        return intervals | {"slot_accuracy": accuracy}

    def _fractions(self) -> dict[str, tuple[int, int]]:
        return {
            "joint_goal_accuracy": (self.joint, self.turns),
            "joint_goal_accuracy_exact": (self.joint_exact, self.turns),
            "slot_errors": (self.errors.total(), self.turns),
            "slot_f1": self.slots.fraction,
            "domain_accuracy": (self.domains_right, self.domains),
            "request_f1": self.requests.fraction,
        }


def score(schema: Schema, tracked: Iterable[tuple[Conversation, Sequence[Update]]]) -> Scorer:
    scorer = Scorer(schema)
    for conversation, updates in tracked:
        scorer.add(conversation, updates)
    return scorer


def judged_changes(
    schema: Schema, tracked: Iterable[tuple[Conversation, Sequence[Update]]]
) -> Iterator[tuple[float, bool]]:
    """Yield each change's confidence, and whether its turn's label agrees with it."""
    for conversation, updates in tracked:
        own = conversation.schema or schema
        for turn, update in zip(conversation.turns, as_said(conversation, updates), strict=True):
            if turn.state is not None:
                wrong = wrong_slots(flatten(update.state), turn.state, schema=own)
                for change in update.changes:
                    if own.domains[change.domain].scored:
                        yield change.confidence, (change.domain, change.slot) not in wrong
