"""The error that the project raises for bad input."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class JodemError(ValueError):
    """A mistake that the caller can mend. Its message names the cause and the remedy."""


def unknown(what: str, given: object, choices: Iterable[str]) -> JodemError:
    """Build the error for a name that is not among `choices`."""
    return JodemError(f"Unknown {what} {given!r}. Choose from: {', '.join(choices)}.")


def invalid(where: object, error: "ValidationError") -> JodemError:
    """Build the error for data that failed validation, from its first fault."""
    fault = error.errors()[0]
    field = ".".join(map(str, fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return JodemError(f"{where}: {f'{field}: ' if field else ''}{message}.")
