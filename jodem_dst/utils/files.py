"""Reading validated JSON files, and writing files atomically."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, TypeVar

from platformdirs import user_cache_path
from pydantic import BaseModel, ValidationError

from jodem_dst.errors import JodemError, invalid

R = TypeVar("R", bound=BaseModel)


def read_record(shape: type[R], path: Path) -> R:
    """Read a UTF-8 JSON file as `shape`."""
    try:
        return shape.model_validate_json(read_text(path))
    except ValidationError as error:
        raise invalid(path, error) from None


def read_text(path: Path) -> str:
    """Read a UTF-8 file."""
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise JodemError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise JodemError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def cache_folder() -> Path:
    return Path(os.environ.get("JODEM_CACHE") or user_cache_path("jodem"))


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
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path, whose file replaces `path` if nothing fails."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[IO[str]]:
    """Open a text file that replaces `path` if nothing fails."""
    is_stream = path.exists() and not path.is_file()  # Such as /dev/stdout.
    with (
        nullcontext(path) if is_stream else atomic_path(path) as target,
        target.open("w", encoding="utf-8", errors="backslashreplace") as file,
    ):
        yield file
