"""Files that a command writes: checked before the work, and replaced whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from jodem_dst.errors import JodemError


def check_output(path: Path | None, source: Path | None = None) -> None:
    """Raise unless a file may be written at `path` without harm to the input `source`."""
    if path is None:
        return
    if path.is_dir():
        raise JodemError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise JodemError(f"The folder {path.parent} does not exist. Make it, or check the path.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise JodemError(f"{path} cannot be written. Choose another path.")
    if source and source.exists() and path.exists():
        is_inside = source.is_dir() and path.resolve().is_relative_to(source.resolve())
        if is_inside or path.samefile(source):
            raise JodemError(f"{path} is the input, which is never changed. Choose another path.")


@contextmanager
def replacing(path: Path) -> Iterator[IO[str]]:
    """Open a draft, which takes the place of `path` if nothing fails."""
    is_stream = path.exists() and not path.is_file()  # Such as /dev/stdout.
    target = path if is_stream else path.resolve()
    draft = target if is_stream else target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
            yield file
        if not is_stream:
            draft.replace(target)
    finally:
        if not is_stream:
            draft.unlink(missing_ok=True)
