"""Model-labelled states for part of MultiWOZ 2.1, which replace its own. See RULES.md."""

import json
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from jodem_dst.core.state import Key, State, as_texts, label
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers import locate, read_dialogues
from jodem_dst.data.readers.json_stream import JsonStream
from jodem_dst.errors import JodemError

VERSION = 1
LABELS = Path(__file__).with_name("labels")
SPLITS = ("train", "validation", "check")

Changes = dict[str, str | None]
"""What one turn does to the state, by `domain-slot`. None withdraws a value."""


@dataclass(frozen=True)
class Labels:
    """All the labels of one dialogue. Turns are the user's, counted from 0."""

    id: str
    split: str
    turns: int
    changes: dict[int, Changes]
    asked: dict[int, Changes] = field(default_factory=dict)
    """Values that the user only asks about, as in "has it got parking?". 2.4 counts them."""

    def states(self, *, asked: bool = False) -> list[State]:
        """Return the state after each turn."""
        extra = self.asked if asked else {}
        return accumulate(extra.get(t, {}) | self.changes.get(t, {}) for t in range(self.turns))

    def to_line(self) -> str:
        """Return the labels as one line of a file."""
        fields = {name: value for name, value in vars(self).items() if name != "asked" or value}
        return json.dumps({"version": VERSION, **fields}, separators=(",", ":"))


def slot_key(name: str) -> Key:
    """Split `domain-slot`."""
    domain, _, slot = name.partition("-")
    return domain, slot


def accumulate(turns: Iterable[Changes]) -> list[State]:
    """Turn each turn's changes into the state after it."""
    states: list[State] = [{}]
    for changes in turns:
        merged = {**states[-1], **{slot_key(name): value for name, value in changes.items()}}
        states.append({key: value for key, value in merged.items() if value})
    return states[1:]


def differences(states: list[State]) -> list[Changes]:
    """Undo `accumulate`, leaving out what changes nothing."""
    texts = [{}, *map(as_texts, states)]
    return [
        {label(key): new.get(key) for key in {**old, **new} if old.get(key) != new.get(key)}
        for old, new in pairwise(texts)
    ]


def read_labels(folder: Path = LABELS) -> dict[str, Labels]:
    """Read a folder of label files, by original id."""
    found = {}
    for path in sorted(folder.glob("*.jsonl")):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            if row["version"] != VERSION:
                raise JodemError(f"{path} has the format {row['version']}, not {VERSION}.")
            if row["id"] in found:
                raise JodemError(f"{path}: {row['id']} is labelled twice. Keep one.")
            changes, asked = (
                {int(turn): slots for turn, slots in row.get(name, {}).items()}
                for name in ("changes", "asked")
            )
            found[row["id"]] = Labels(row["id"], row["split"], row["turns"], changes, asked)
    return found


def original_ids(corpus: Path) -> dict[str, str]:
    """Map a unified corpus's ids to the original ones. The original layout needs no map."""
    source, _ = locate(corpus)
    with source.open() as file:
        stream = JsonStream(file, source)
        if stream.peek() != "[":
            return {}
        dialogues = (stream.value() for _ in stream.members())
        return {d["dialogue_id"]: d["original_id"] for d in dialogues if "original_id" in d}


def read_corpus(
    corpus: Path, splits: Collection[str | None] = ("train", "validation")
) -> Iterator[Conversation]:
    """Read MultiWOZ in either layout, with ids such as `MUL0001.json`."""
    ids = original_ids(corpus)
    for conversation in read_dialogues(corpus, splits):
        yield replace(conversation, id=_full(ids.get(conversation.id, conversation.id)))


def apply(
    conversations: Iterable[Conversation],
    folder: Path = LABELS,
    *,
    ids: Mapping[str, str] | None = None,
    asked: bool = False,
) -> dict[str, list[Conversation]]:
    """Return the dialogues that have labels in `folder`, relabelled, by the labels' split.

    Args:
        conversations: From `read_corpus`, or else with `ids`.
        folder: The label files.
        ids: The result of `original_ids`, for dialogues that have the unified format's ids.
        asked: Whether values that the user only asks about enter the state, as they do in 2.4.
    """
    labelled = read_labels(folder)
    splits: dict[str, list[Conversation]] = {split: [] for split in SPLITS}
    for conversation in conversations:
        labels = labelled.get(_full((ids or {}).get(conversation.id, conversation.id)))
        if labels is None:
            continue
        if labels.turns != len(conversation.turns):
            warnings.warn(
                f"{labels.id} is left out: it has {len(conversation.turns)} user turns, "
                f"and its labels have {labels.turns}.",
                stacklevel=2,
            )
            continue
        pairs = zip(conversation.turns, labels.states(asked=asked), strict=True)
        turns = tuple(replace(turn, state=state) for turn, state in pairs)
        splits[labels.split].append(Conversation(conversation.id, turns, labels.split))
    return splits


def _full(dialogue_id: str) -> str:
    return dialogue_id.removesuffix(".json") + ".json"
