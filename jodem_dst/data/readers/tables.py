"""CSV and TSV, with a row for each utterance."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers.grouping import Grouper
from jodem_dst.errors import JodemError

COLUMNS = ("dialogue_id", "speaker", "utterance")
HEADER_WITHIN = 50
"""In lines."""
_SEPARATORS = ",;\t|"


def _names(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:10_000].rstrip("\n")], delimiter=separator), [])
    return [re.sub(r"[\s_-]+", "_", cell.strip().strip('"').lower()) for cell in cells]


def find_header(lines: list[str]) -> tuple[int, str, list[str]] | None:
    """Return the line, separator and names of the row that names most of the columns."""
    rows = [(at, sep, _names(line, sep)) for at, line in enumerate(lines) for sep in _SEPARATORS]
    rows = [row for row in rows if len(row[2]) > 1 and set(COLUMNS) & set(row[2])]
    return max(rows, key=lambda row: len(set(COLUMNS) & set(row[2])), default=None)


def read_table(lines: Iterable[str], name: object) -> Iterator[Conversation]:
    lines = iter(lines)
    head = list(islice(lines, HEADER_WITHIN))
    at, separator, names = find_header(head) or (0, ",", [])
    for column in (*COLUMNS, "state"):
        if names.count(column) > 1 or (column in COLUMNS and column not in names):
            raise JodemError(
                f"{name}, line {at + 1}: the column {column!r} is "
                f"{'repeated' if column in names else 'missing'}. "
                f"The header must name {', '.join(COLUMNS)}, once each."
            )
    rows = csv.reader(
        chain(head[at + 1 :], lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    grouper = Grouper()
    while True:
        where = f"{name}, line {at + rows.line_num + 2}"
        try:
            cells = [cell.strip() for cell in next(rows)]
        except StopIteration:
            break
        except csv.Error as error:
            raise JodemError(
                f"{where}: {error}. Put the cell in quotes, and double any quote inside it."
            ) from None
        if any(cells) and _names(separator.join(cells).replace("\n", " "), separator) != names:
            grouper.add(*_message(names, cells, where), where)
    yield from grouper.dialogues()


def _message(names: list[str], cells: list[str], where: str) -> tuple[str, dict[str, Any]]:
    if any(cells[len(names) :]):
        raise JodemError(
            f"{where}: more cells than the header has. Put text that holds the separator in quotes."
        )
    row = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
    if not row["dialogue_id"]:
        raise JodemError(f"{where}: the dialogue_id is empty. Give one on every row.")
    try:
        state = json.loads(row.get("state") or "null")
    except (ValueError, RecursionError):
        raise JodemError(
            f'{where}: the state is not JSON. Write it as {{"hotel": {{"area": "north"}}}}.'
        ) from None
    return row["dialogue_id"], {key: row[key] for key in COLUMNS[1:]} | {"state": state}
