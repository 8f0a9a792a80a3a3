"""The turn in which each wrong value arose. The later turns that carry it on only repeat it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from jodem_dst.core.state import Change, Key, State, Update, Value, as_text, label
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.evaluation.matching import letters
from jodem_dst.evaluation.metrics import Verdict

KINDS = {
    "missed": "The label has a value, and the tracker has none.",
    "extra": "The tracker set a value, and the label has none.",
    "wrong value": "The tracker set a value, and the label has another.",
    "wrong slot": "A value that one slot lacks went into another. Both slots are listed.",
    "not updated": "The label changed or was cleared, and the tracker kept its old value.",
    "deleted": "The tracker cleared a value that the label has.",
}


@dataclass(frozen=True)
class FirstError:
    dialogue_id: str
    turn: int
    slot: Key
    kind: str
    """One of `KINDS`."""
    tracked: Value | None
    wanted: Value | None
    words: str
    """What was said since the last labelled turn."""
    evidence: str | None
    confidence: float | None
    """These two are of the tracker's latest change to the slot, if it made one."""
    lasted: int
    """For how many labelled turns the slot stayed wrong in this way."""


def first_errors(
    conversation: Conversation, updates: Sequence[Update], verdicts: Sequence[Verdict]
) -> list[FirstError]:
    """Return an error wherever a slot goes wrong, or goes wrong in a new way."""
    errors: list[FirstError] = []
    changes: dict[Key, Change] = {}
    counted: set[tuple[int, Key]] = set()
    before: State = {}
    start = 0
    for index, verdict in enumerate(verdicts):
        span = slice(start, verdict.turn + 1)
        changes |= {(c.domain, c.slot): c for update in updates[span] for c in update.changes}
        for key in sorted(key for key in verdict.wrong if (verdict.turn, key) not in counted):
            turns = _lifetime(key, verdicts[index:])
            counted.update((turn, key) for turn in turns)
            change = changes.get(key)
            errors.append(
                FirstError(
                    dialogue_id=conversation.id,
                    turn=verdict.turn,
                    slot=key,
                    kind=_kind(key, verdict, before),
                    tracked=verdict.tracked.get(key),
                    wanted=verdict.wanted.get(key),
                    words=transcript(conversation.turns[span]),
                    evidence=_evidence(change, conversation.turns) if change else None,
                    confidence=change.confidence if change else None,
                    lasted=len(turns),
                )
            )
        before, start = verdict.tracked, span.stop
    return errors


def transcript(turns: Sequence[Turn]) -> str:
    said = (pair for turn in turns for pair in (("System", turn.system), ("User", turn.user)))
    return "\n".join(f"{speaker}: {text}" for speaker, text in said if text)


def _lifetime(key: Key, verdicts: Sequence[Verdict]) -> list[int]:
    """Return the turns in which a slot is wrong just as it is in the first of `verdicts`."""

    def values(verdict: Verdict) -> tuple[Value | None, Value | None]:
        return verdict.tracked.get(key), verdict.wanted.get(key)

    alike = takewhile(lambda verdict: values(verdict) == values(verdicts[0]), verdicts)
    return [verdict.turn for verdict in alike if key in verdict.wrong]


def _kind(key: Key, verdict: Verdict, before: State) -> str:
    tracked, wanted = verdict.tracked, verdict.wanted
    moved = {k for k in verdict.wrong if tracked.get(k) != before.get(k)}
    for taker in moved & tracked.keys():
        for owner in (verdict.wrong & wanted.keys()) - {taker}:
            is_same = letters(as_text(tracked[taker])) == letters(as_text(wanted[owner]))
            if is_same and key in (taker, owner):
                return "wrong slot"
    if key not in tracked:
        return "deleted" if key in moved else "missed"
    if key not in moved:
        return "not updated"
    return "wrong value" if key in wanted else "extra"


def _evidence(change: Change, turns: Sequence[Turn]) -> str:
    at = change.evidence
    if at.source:
        return f"copied from {label(at.source)}, turn {at.turn + 1}"
    where = f"{at.speaker or 'user'}, turn {at.turn + 1}"
    text = turns[at.turn].system if at.speaker == "system" else turns[at.turn].user
    return where if at.start is None else f"{where}: “{text[at.start : at.end]}”"
