"""JoDeM, a dialogue state tracker."""

from typing import TYPE_CHECKING

from jodem_dst.errors import JodemError

if TYPE_CHECKING:
    from jodem_dst.tracker import Tracker

__all__ = ["JodemError", "Tracker"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Imported on first use, so that `jodem --help` loads no numerical library.
    if name == "Tracker":
        from jodem_dst.tracker import Tracker

        return Tracker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
