"""Messages and progress on standard error, and tables on standard output."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn
from rich.table import Table
from rich.text import Text

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LOG_SECONDS = 60
_messages = Console(stderr=True, soft_wrap=True)


def plain(text: object) -> Text:
    """Show text as it was typed: no markup, and control characters spelt out."""
    return Text(_CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text)))


def say(message: str) -> None:
    _messages.print(plain(message))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "", *, lines: bool = False
) -> None:
    """Print a table. Floats get two decimals, and None a dash."""
    table = Table(title=plain(title) if title else None, title_justify="left", show_lines=lines)
    for name in header:
        table.add_column(plain(name), overflow="fold")
    for row in rows:
        table.add_row(*(plain(cell_text(cell)) for cell in row))
    Console().print(table)


def cell_text(cell: object) -> str:
    return "-" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell)


@contextmanager
def progress(
    title: str, total: int | None, done: int = 0, *, enabled: bool = True
) -> Iterator[Callable[[str], None]]:
    """Yield a function that counts one step, with a note. A log gets a line a minute, not a bar."""
    columns = (
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[note]}"),
    )
    is_live = enabled and _messages.is_terminal
    logged_at = time.monotonic()
    with Progress(
        *columns, console=_messages, transient=True, redirect_stdout=False, disable=not is_live
    ) as bar:
        task = bar.add_task(title, total=total, completed=done, note="")

        def advance(note: str) -> None:
            nonlocal logged_at, done
            done += 1
            bar.update(task, advance=1, note=note)
            if enabled and not is_live and time.monotonic() - logged_at > _LOG_SECONDS:
                say(f"{title}: {done}{f' of {total}' if total else ''} {note}".strip())
                logged_at = time.monotonic()

        yield advance
