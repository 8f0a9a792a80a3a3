"""Results on standard output: tables, JSON Lines and CSV."""

import csv
import io
import json
import sys
from collections.abc import Iterable

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Change, as_text, flatten, label
from jodem_dst.inference.tracking import Tracked
from jodem_dst.utils.terminal import plain, print_table

_FORMULA_STARTS = ("=", "+", "-", "@")


def print_json_lines(tracked: Iterable[Tracked]) -> None:
    for conversation, updates in tracked:
        rows = ({"dialogue_id": conversation.id, **update.to_dict()} for update in updates)
        sys.stdout.write("".join(json.dumps(row) + "\n" for row in rows))


def print_dialogues(tracked: Iterable[Tracked]) -> None:
    for conversation, updates in tracked:
        rows = []
        for turn, update in zip(conversation.turns, updates, strict=True):
            said = f"System: {turn.system}\n" if turn.system else ""
            moves = [*map(_describe, update.changes), *(f"? {label(k)}" for k in update.requests)]
            moves += [f"not {label((d, s))}: {value}" for d, s, value in update.rejected]
            state = (
                f"{label(key)}: {as_text(value)}" for key, value in flatten(update.state).items()
            )
            rows.append(
                (update.turn, f"{said}User: {turn.user}", "\n".join(moves), "\n".join(state))
            )
        header = ("Turn", "Text", "Changes and requests", "State")
        print_table(header, rows, f"Dialogue {conversation.id}", lines=True)


def _describe(change: Change) -> str:
    sign = "+" if change.old is None else "-" if change.new is None else "~"
    return f"{sign} {label((change.domain, change.slot))}: {as_text(change.new or change.old)}"


def print_csv(schema: Schema, tracked: Iterable[Tracked]) -> None:
    """A row for each user turn, and a column for each slot."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The mark tells spreadsheets that this is UTF-8.
        sys.stdout.reconfigure(encoding="utf-8-sig", newline="")
    writer = csv.writer(sys.stdout)
    header = ["dialogue_id", "turn", "system", "user", "requests", *map(label, schema.keys)]
    writer.writerow(map(_as_text, header))
    for conversation, updates in tracked:
        for turn, update in zip(conversation.turns, updates, strict=True):
            state, requests = flatten(update.state), ", ".join(map(label, update.requests))
            cells = [conversation.id, str(update.turn), turn.system, turn.user, requests]
            cells += [as_text(state.get(key)) for key in schema.keys]
            writer.writerow(map(_as_text, cells))


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    text = plain(cell).plain
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
