"""ConvLab pipelines around the tracker: set-up, policies, simulated users and evaluation."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jodem_pipelines.simulation import simulate

__all__ = ["simulate"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `jodem --help` stays quick.
    if name == "simulate":
        from jodem_pipelines.simulation import simulate

        return simulate
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
