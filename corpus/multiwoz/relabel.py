"""Choose MultiWOZ 2.1 dialogues to relabel, record a reader's answers, and check the result.

    python -m corpus.multiwoz.relabel choose 2.1.zip 2.4.zip PREDICTIONS.jsonl
    python -m corpus.multiwoz.relabel record SHEET
    python -m corpus.multiwoz.relabel score 2.1.zip 2.4.zip

PREDICTIONS.jsonl is the output of `jodem track --json` on 2.1's train and validation splits.
`record` reads SHEET.answer, which lies beside the sheet and has a line for each dialogue:

    MUL0001
    MUL0002 | 1 M | 2 L; r.name=cote | 4 h.area=-; h.parking=yes? | 5

Each part gives all the changes of one turn; other turns keep the sheet's. `L` stands for the
label's changes and `M` for the model's, and later items win. `-` withdraws a value. A final `?`
marks a value that the user only asks about. A number alone means that the turn changes nothing.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path

from corpus.multiwoz.corrections import (
    LABELS,
    Changes,
    Labels,
    accumulate,
    apply,
    differences,
    original_ids,
    read_corpus,
    slot_key,
)
from jodem_dst.core.state import DONTCARE, Key, State, as_text, as_texts, flatten, label
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz import PLACE_SLOTS, multiwoz_schema
from jodem_dst.errors import JodemError

SHEET_DIALOGUES = 40
SHEET_CHARACTERS = 85_000
_DOMAINS = {"attraction": "a", "hotel": "h", "restaurant": "r", "train": "t", "taxi": "x"}


def short_name(key: Key) -> str:
    """Name a slot as the sheets do: `h.price`, `t.people`."""
    domain, slot = key
    return f"{_DOMAINS.get(domain, domain)}.{slot.removeprefix('book ').split()[0]}"


@dataclass(frozen=True)
class Entry:
    """A dialogue on a sheet. Each list has an item for each user turn."""

    id: str
    split: str
    system: list[str]
    user: list[str]
    labelled: list[Changes]
    predicted: list[Changes]

    def disagreement(self) -> int:
        """Count the changes that only the label has, or only the model."""
        pairs = zip(self.labelled, self.predicted, strict=True)
        return sum(len(ours.items() ^ theirs.items()) for ours, theirs in pairs)

    def render(self) -> str:
        """Return the dialogue as a reader sees it."""
        lines = [f"# {self.id.removesuffix('.json')}"]
        for turn, (ours, theirs) in enumerate(zip(self.labelled, self.predicted, strict=True)):
            lines += [f"S {self.system[turn]}"] if self.system[turn] else []
            shown = f" [L {_show(ours)}]" if ours else ""
            shown += f" [M {_show(theirs) or 'nothing'}]" if theirs != ours else ""
            lines.append(f"U{turn} {self.user[turn]}{shown}")
        return "\n".join(lines) + "\n"


def _show(changes: Changes) -> str:
    return "; ".join(
        f"{short_name(slot_key(name))}={value or '-'}"
        + ("*" if value and not _is_known(slot_key(name), value) else "")
        for name, value in sorted(changes.items())
    )


def _is_known(key: Key, value: str) -> bool:
    schema = multiwoz_schema()
    if schema.slots[key].kind == "name":
        return value == DONTCARE or value in schema.values(key)
    return schema.normalise(key, value) == value


def _respell(state: State) -> State:
    schema = multiwoz_schema()
    first = {
        key: value.partition("|")[0]
        for key, value in as_texts(state).items()
        if key in schema.slots
    }
    return {key: schema.normalise(key, value) or value for key, value in first.items()}


def make_entry(conversation: Conversation, split: str, predicted: list[State]) -> Entry:
    """Set a dialogue's labels beside the model's states."""
    turns = conversation.turns
    return Entry(
        conversation.id,
        split,
        [" ".join(turn.system.split()) for turn in turns],
        [" ".join(turn.user.split()) for turn in turns],
        differences([_respell(turn.state or {}) for turn in turns]),
        differences(predicted),
    )


def choose(
    conversations: Iterable[Conversation],
    predictions: Mapping[str, list[State]],
    check: Collection[str],
    *,
    train: int = 2100,
    validation: int = 300,
) -> dict[str, list[Entry]]:
    """Pick dialogues by split. Half of `train` is random, and half the most disputed."""
    pools: dict[str, list[Entry]] = {"check": [], "validation": [], "train": []}
    for conversation in conversations:
        split = "check" if conversation.id in check else conversation.split
        predicted = predictions.get(conversation.id, [])
        if split in pools and len(predicted) == len(conversation.turns):
            pools[split].append(make_entry(conversation, split, predicted))
    rng = random.Random(0)
    for pool in pools.values():
        rng.shuffle(pool)
    at_random, rest = pools["train"][: train // 2], pools["train"][train // 2 :]
    disputed = sorted(rest, key=Entry.disagreement, reverse=True)[: train - len(at_random)]
    mixed = at_random + disputed
    rng.shuffle(mixed)
    return pools | {"validation": pools["validation"][:validation], "train": mixed}


def write_sheets(chosen: Mapping[str, list[Entry]], folder: Path) -> list[str]:
    """Write each sheet as text, and as data for `record`. Return their names."""
    sheets: dict[str, list[Entry]] = {}
    for split, entries in chosen.items():
        number = 1
        for entry in entries:
            held = sheets.get(f"{split}-{number:02}", [])
            size = sum(len(other.render()) for other in (*held, entry))
            number += len(held) == SHEET_DIALOGUES or size > SHEET_CHARACTERS
            sheets.setdefault(f"{split}-{number:02}", []).append(entry)
    folder.mkdir(parents=True, exist_ok=True)
    for name, entries in sheets.items():
        (folder / f"{name}.txt").write_text("".join(map(Entry.render, entries)), "utf-8")
        (folder / f"{name}.json").write_text(json.dumps(list(map(asdict, entries))), "utf-8")
    return list(sheets)


def _parse_turn(entry: Entry, turn: int, text: str) -> tuple[Changes, Changes]:
    """Return a turn's changes, and the values that it only asks about."""
    schema = multiwoz_schema()
    slots = {short_name(key): key for key in schema.keys}
    changes: Changes = {}
    asked: Changes = {}
    for item in filter(None, map(str.strip, text.split(";"))):
        name, is_pair, value = (part.strip() for part in item.partition("="))
        if item in ("L", "M"):
            changes |= (entry.labelled if item == "L" else entry.predicted)[turn]
        elif not is_pair or name not in slots:
            raise JodemError(f"{item!r} is not L, M or slot=value. Slots: {' '.join(slots)}.")
        elif value.endswith("?"):
            changes.pop(label(slots[name]), None)
            asked[label(slots[name])] = as_text(schema.require(slots[name], value[:-1]))
        else:
            changes[label(slots[name])] = (
                None
                if value == "-"
                else as_text(schema.require(slots[name], value.removesuffix("*")))
            )
    return changes, asked


def _check_value(entry: Entry, turn: int, key: Key, value: str) -> None:
    """A name that the database lacks must have been said."""
    schema = multiwoz_schema()
    said = " ".join(entry.system[: turn + 1] + entry.user[: turn + 1])
    if _is_known(key, value) or (schema.slots[key].kind == "name" and _bare(value) in _bare(said)):
        return
    near = get_close_matches(value, schema.values(key))
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    raise JodemError(f"turn {turn}: {short_name(key)}={value} is neither known nor said.{hint}")


def parse_answer(entry: Entry, parts: Iterable[str]) -> Labels:
    """Combine the turns that a reader gave with the sheet's other turns."""
    turns, asked, seen = list(entry.labelled), {}, set()
    for part in filter(None, map(str.strip, parts)):
        match = re.fullmatch(r"U?(\d+)(?:\s+(.*))?", part)
        if not match or int(match[1]) >= len(turns) or int(match[1]) in seen:
            raise JodemError(f"{part!r} must begin with a turn from 0 to {len(turns) - 1}, once.")
        turn = int(match[1])
        seen.add(turn)
        turns[turn], asked[turn] = _parse_turn(entry, turn, match[2] or "")
    changes = {turn: moved for turn, moved in enumerate(differences(accumulate(turns))) if moved}
    asked = {turn: values for turn, values in sorted(asked.items()) if values}
    for turn, moved in (*changes.items(), *asked.items()):
        for name, value in moved.items():
            if value:
                _check_value(entry, turn, slot_key(name), value)
    return Labels(entry.id, entry.split, len(turns), changes, asked)


def record(sheet: str, folder: Path, labels: Path = LABELS) -> list[Labels]:
    """Write a sheet's labels from its answer file, or raise with all that is wrong in it."""
    entries = [Entry(**row) for row in json.loads((folder / f"{sheet}.json").read_text("utf-8"))]
    unread = {entry.id.removesuffix(".json"): entry for entry in entries}
    done, faults = [], []
    for line in filter(str.strip, (folder / f"{sheet}.answer").read_text("utf-8").splitlines()):
        name, *parts = map(str.strip, line.split("|"))
        try:
            if name not in unread:
                raise JodemError("not on this sheet, or listed twice.")
            done.append(parse_answer(unread.pop(name), parts))
        except JodemError as error:
            faults.append(f"{name}: {error}")
    faults += [f"{name}: missing. List it even if nothing changes." for name in unread]
    if faults:
        raise JodemError("\n".join(faults))
    labels.mkdir(parents=True, exist_ok=True)
    (labels / f"{sheet}.jsonl").write_text("".join(f"{d.to_line()}\n" for d in done), "utf-8")
    return done


def _bare(text: str) -> str:
    return re.sub(r"\bthe\b|[^a-z0-9:]", "", text.lower().replace("&", "and"))


def _agrees(key: Key, value: str, gold: str) -> bool:
    least = 0.9 if key[1] in PLACE_SLOTS else 1
    ratios = (SequenceMatcher(None, _bare(value), _bare(g)).ratio() for g in gold.split("|"))
    return max(ratios) >= least


def joint_goal_accuracy(ours: Iterable[Conversation], gold: Mapping[str, Conversation]) -> float:
    """Score labels as predictions, forgiving punctuation and small misspellings of places."""
    right = []
    for conversation in ours:
        for turns in zip(conversation.turns, gold[conversation.id].turns, strict=True):
            states = (as_texts(turn.state or {}) for turn in turns)
            a, b = ({k: v for k, v in state.items() if k[0] in _DOMAINS} for state in states)
            right.append(a.keys() == b.keys() and all(_agrees(k, a[k], b[k]) for k in a))
    return 100 * sum(right) / len(right)


def score(corpus: Path, clean: Path, labels: Path = LABELS) -> str:
    """Report the check set's JGA against 2.4's labels, before and after relabelling."""
    gold = {dialogue.id: dialogue for dialogue in read_corpus(clean, ["validation"])}
    old = {dialogue.id: dialogue for dialogue in read_corpus(corpus, ["validation"])}
    new = apply(old.values(), labels)["check"]
    if not new:
        raise JodemError(f"{labels} has no check dialogue. Record a check sheet first.")
    versions = {
        "2.1": [old[dialogue.id] for dialogue in new],
        "relabelled": new,
        "relabelled, with values asked about": apply(old.values(), labels, asked=True)["check"],
    }
    rows = (f"{joint_goal_accuracy(ours, gold):.1f} {name}" for name, ours in versions.items())
    return "\n".join([f"JGA on {len(new)} dialogues", *rows])


def _choose_files(corpus: Path, clean: Path, tracked: Path) -> dict[str, list[Entry]]:
    ids = original_ids(corpus)
    predictions: dict[str, list[State]] = {}
    for row in map(json.loads, tracked.read_text("utf-8").splitlines()):
        name = ids.get(row["dialogue_id"], row["dialogue_id"]).removesuffix(".json")
        predictions.setdefault(f"{name}.json", []).append(flatten(row["state"]))
    check = {dialogue.id for dialogue in read_corpus(clean, ["validation"])}
    return choose(read_corpus(corpus), predictions, check)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sheets", type=Path, default=Path(tempfile.gettempdir(), "relabel"))
    parser.add_argument("--labels", type=Path, default=LABELS)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("choose").add_argument("files", type=Path, nargs=3)
    commands.add_parser("record").add_argument("sheet")
    commands.add_parser("score").add_argument("files", type=Path, nargs=2)
    given = parser.parse_args()
    try:
        if given.command == "choose":
            print(*write_sheets(_choose_files(*given.files), given.sheets))
        elif given.command == "record":
            print(f"Recorded {len(record(given.sheet, given.sheets, given.labels))} dialogues.")
        else:
            print(score(given.files[0], given.files[1], given.labels))
    except (JodemError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
