"""Other people's trackers, named as ConvLab's configs name them."""

import os
import pkgutil
import sys
from typing import Any

from jodem_dst.errors import JodemError


def load_tracker(path: str, choices: str = "") -> Any:
    """Build the ConvLab DST at a class path. `choices` lists what else may be given."""
    remedy = f"Give {choices}the class path of a ConvLab DST, such as my_module.MyDST."
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise JodemError(f"Unknown tracker {path!r} ({error}). {remedy}") from None
    if not isinstance(found, type) or not all(
        hasattr(found, method) for method in ("update", "init_session")
    ):
        raise JodemError(f"{path} is not a tracker's class. {remedy}")
    try:
        return found()
    except Exception as error:
        raise JodemError(
            f"{path}() failed ({type(error).__name__}: {error}). If it needs arguments, "
            "give a subclass that supplies them."
        ) from None
