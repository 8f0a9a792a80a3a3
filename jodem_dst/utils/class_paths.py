"""Other people's trackers and policies, named as ConvLab's configs name them."""

import os
import pkgutil
import sys
from typing import Any

from jodem_dst.errors import JodemError


def load_tracker(path: str, choices: str = "") -> Any:
    """Build the ConvLab DST at a class path. `choices` lists what else may be given."""
    remedy = f"Give {choices}the class path of a ConvLab DST, such as my_module.MyDST."
    return _build(path, "tracker", "update", remedy)


def load_policy(path: str, choices: str) -> Any:
    """Build the ConvLab policy at a class path. `choices` lists what else may be given."""
    remedy = f"Give {choices}the class path of a ConvLab policy, such as my_module.MyPolicy."
    return _build(path, "policy", "predict", remedy)


def find_class(path: str, what: str, remedy: str) -> Any:
    """Import a class path, from the working folder too. `what` and `remedy` word the error."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise JodemError(f"Unknown {what} {path!r} ({error}). {remedy}") from None


def _build(path: str, what: str, method: str, remedy: str) -> Any:
    found = find_class(path, what, remedy)
    if not isinstance(found, type) or not all(hasattr(found, m) for m in (method, "init_session")):
        raise JodemError(f"{path} is not a {what}'s class. {remedy}")
    try:
        return found()
    except Exception as error:
        raise JodemError(
            f"{path}() failed ({type(error).__name__}: {error}). If it needs arguments, "
            "give a subclass that supplies them."
        ) from None
