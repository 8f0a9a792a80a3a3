"""ConvLab pipelines around the tracker: set-up, policies, simulated users and evaluation."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jodem_pipelines.policies.rule import RuleBot
    from jodem_pipelines.simulation.run import simulate

__all__ = ["RuleBot", "simulate"]
_MODULES = {"RuleBot": "policies.rule", "simulate": "simulation.run"}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `jodem --help` stays quick.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
