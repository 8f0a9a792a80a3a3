"""The error that the project raises for bad input."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

_FULL = "accelerate filelock jinja2 matplotlib onnxscript pooch torch transformers".split()
_SERVE = "anyio cachetools fastapi starlette uvicorn".split()
_INSTALLS = {
    **dict.fromkeys(_FULL, "pip install ."),
    **dict.fromkeys(_SERVE, "pip install '.[serve]'"),
    "gradio": "pip install '.[demo]'",
}
"""The packages that an install may lack, and the command that brings each."""


class JodemError(ValueError):
    """A mistake that the caller can mend. Its message names the cause and the remedy."""


class _Faults(Protocol):
    """Pydantic's validation error, or FastAPI's."""

    def errors(self) -> Sequence[Any]: ...


def unknown(what: str, given: object, choices: Iterable[str]) -> JodemError:
    """Build the error for a name that is not among `choices`."""
    return JodemError(f"Unknown {what} {given!r}. Choose from: {', '.join(choices)}.")


def wrong_type(what: str, given: object, wanted: str) -> JodemError:
    """Build the error for an argument of the wrong type."""
    return JodemError(f"{what} must be {wanted}, not {type(given).__name__}.")


def invalid(where: object, error: _Faults) -> JodemError:
    """Build the error for data that failed validation, from its first fault."""
    fault = error.errors()[0]
    field = ".".join(map(str, fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return JodemError(f"{where}: {f'{field}: ' if field else ''}{message}.")


@contextmanager
def naming_absent_packages() -> Iterator[None]:
    """Turn the import of a package that this install lacks into an error that says what to run."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in _INSTALLS:
            raise
        raise JodemError(
            f"This needs {package}, which is not installed. "
            f"Run `{_INSTALLS[package]}` in a checkout of jodem-dst."
        ) from None
