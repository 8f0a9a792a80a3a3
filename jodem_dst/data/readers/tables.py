"""CSV and TSV, with a row for each utterance."""

import csv
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers.fields import ORDER_NAMES, SPEAKER_NAMES, TEXT_NAMES, plain_name
from jodem_dst.data.readers.grouping import Grouper
from jodem_dst.data.readers.ids import ID_NAMES
from jodem_dst.data.readers.json_stream import MAX_VALUE
from jodem_dst.data.readers.speakers import Speakers
from jodem_dst.errors import JodemError

COLUMNS = {"dialogue_id": ID_NAMES, "speaker": SPEAKER_NAMES, "utterance": TEXT_NAMES}
"""The columns that a table must have, each with its names in order of preference."""
HEADER_WITHIN = 50
"""In lines."""
_OPTIONAL = {"state": ("state",), "data_split": ("datasplit",)}
_SEPARATORS = ",;\t|"


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]

    @property
    def known(self) -> int:
        """How many of the needed columns it names."""
        return sum(not set(names).isdisjoint(self.names) for names in COLUMNS.values())


def _names(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:10_000].rstrip("\n")], delimiter=separator), [])
    return [plain_name(cell.strip().strip('"')) for cell in cells]


def find_header(lines: list[str]) -> Header | None:
    """Return the row that names most of the columns."""
    rows = [Header(at, s, _names(line, s)) for at, line in enumerate(lines) for s in _SEPARATORS]
    rows = [row for row in rows if len(row.names) > 1 and row.known]
    return max(rows, key=lambda row: row.known, default=None)


def read_table(lines: Iterable[str], name: object, speakers: Speakers) -> Iterator[Conversation]:
    lines = iter(lines)
    head = list(islice(lines, HEADER_WITHIN))
    at, separator, names = find_header(head) or Header(0, ",", [])
    places = _places(names, f"{name}, line {at + 1}")
    rows = csv.reader(
        chain(head[at + 1 :], lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    grouper = Grouper(speakers)
    with _long_cells():
        while True:
            where = f"{name}, line {at + rows.line_num + 2}"
            try:
                cells = [cell.strip() for cell in next(rows)]
            except StopIteration:
                break
            except csv.Error as error:
                raise _bad_row(where, error) from None
            if any(cells[len(names) :]):
                raise JodemError(
                    f"{where}: more cells than the header has. "
                    "Put text that holds the separator in quotes."
                )
            cells += [""] * (len(names) - len(cells))
            is_header = all(plain_name(cells[i][:80]) == names[i] for i in places.values())
            if any(cells) and not is_header:
                grouper.add(_message({key: cells[i] for key, i in places.items()}, where), where)
    yield from grouper.dialogues()


def _places(names: list[str], where: str) -> dict[str, int]:
    """Map each key of a message to its column."""
    places = {}
    for column, aliases in (COLUMNS | _OPTIONAL).items():
        found = next((alias for alias in aliases if alias in names), "")
        if (found and names.count(found) > 1) or (column in COLUMNS and not found):
            raise JodemError(
                f"{where}: the column {column!r} is {'repeated' if found else 'missing'}. "
                f"The header must name {', '.join(COLUMNS)}, once each."
            )
        if found:
            places["role" if found == "role" else column] = names.index(found)
    return places | {name: names.index(name) for name in ORDER_NAMES if name in names}


@contextmanager
def _long_cells() -> Iterator[None]:
    """The csv module has one limit for the whole process, of 128 Ki characters."""
    before = csv.field_size_limit(MAX_VALUE)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _bad_row(where: str, error: csv.Error) -> JodemError:
    if "field limit" in str(error):
        return JodemError(f"{where}: a cell is over {MAX_VALUE:,} characters. Shorten it.")
    return JodemError(f"{where}: {error}. Put the cell in quotes, and double any quote inside it.")


def _message(row: dict[str, str], where: str) -> dict[str, Any]:
    if empty := [key for key in ("dialogue_id", "speaker", "role") if row.get(key) == ""]:
        raise JodemError(f"{where}: the {empty[0]} is empty. Give one on every row.")
    try:
        return {**row, "state": json.loads(row.get("state") or "null")}
    except (ValueError, RecursionError):
        raise JodemError(
            f'{where}: the state is not JSON. Write it as {{"hotel": {{"area": "north"}}}}.'
        ) from None
