"""Two models on the same dialogues: the paired difference in JGA, and where they part."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from jodem_dst.core.state import label
from jodem_dst.data.dialogues import Conversation
from jodem_dst.evaluation.analysis import AnyScorer
from jodem_dst.evaluation.intervals import Ratio
from jodem_dst.evaluation.metrics import Verdict
from jodem_dst.inference.tracking import Tracked


def compare(
    a: tuple[AnyScorer, Iterable[Tracked]], b: tuple[AnyScorer, Iterable[Tracked]]
) -> dict[str, Any]:
    """Return what `jodem compare --json` prints. The difference is B's JGA less A's."""
    (scorer_a, tracked_a), (scorer_b, tracked_b) = a, b
    difference = Ratio()
    turns: list[dict[str, Any]] = []
    for (dialogue, updates_a), of_b in zip(tracked_a, tracked_b, strict=True):
        pairs = list(zip(scorer_a.add(dialogue, updates_a), scorer_b.add(*of_b), strict=True))
        difference.add(sum(y.points - x.points for x, y in pairs), sum(x.out_of for x, _ in pairs))
        turns += _differing_turns(dialogue, pairs)
    figures = scorer_a.result()
    return {
        "rule": figures.get("rule", "normalised"),
        "joint_goal_accuracy_a": figures["joint_goal_accuracy"],
        "joint_goal_accuracy_b": scorer_b.result()["joint_goal_accuracy"],
        "difference": difference.value,
        "interval": difference.interval(),
        "dialogues": figures["dialogues"],
        "turns": figures["turns"],
        "turns_a_better": sum(turn["better"] == "a" for turn in turns),
        "turns_b_better": sum(turn["better"] == "b" for turn in turns),
        "differing_turns": turns,
    }


def _differing_turns(
    dialogue: Conversation, pairs: Sequence[tuple[Verdict, Verdict]]
) -> Iterator[dict[str, Any]]:
    """Two spellings that are both right are no difference."""
    earlier: dict[str, Any] = {}
    for a, b in pairs:
        slots = {
            label(key): {
                "a": a.tracked.get(key),
                "b": b.tracked.get(key),
                "wanted": a.wanted.get(key),
                "right": "a" if key not in a.wrong else "b" if key not in b.wrong else None,
            }
            for key in sorted({*a.wrong, *b.wrong})
            if a.tracked.get(key) != b.tracked.get(key) or (key in a.wrong) != (key in b.wrong)
        }
        if slots:
            yield {
                "dialogue_id": dialogue.id,
                "turn": a.turn,
                "system": dialogue.turns[a.turn].system,
                "user": dialogue.turns[a.turn].user,
                "better": "a" if a.points > b.points else "b" if b.points > a.points else None,
                "slots": {s: v | {"is_new": v != earlier.get(s)} for s, v in slots.items()},
            }
        earlier = slots
