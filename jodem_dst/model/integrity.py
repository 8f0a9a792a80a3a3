"""Telling a whole model folder from one that a copy, a merge or a formatter has changed."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np

from jodem_dst.core.schema import Schema
from jodem_dst.errors import JodemError

Order = list[tuple[str, list[str]]]
"""Domains and their slots, in lists, which no JSON tool reorders."""
_T = TypeVar("_T")
_BLOCK = 2**15
"""In bytes. Trained weights hold no run of zeros so long: a padding row has a few thousand."""


def damaged(path: Path, cause: object) -> JodemError:
    reason = str(cause).strip().partition("\n")[0]
    return JodemError(f"{path} is damaged ({reason}). Copy or train the model again.")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_hole(path: Path) -> bool:
    """Say whether a file holds a block of zeros, as an interrupted download leaves."""
    with path.open("rb") as file:
        while len(block := file.read(_BLOCK)) == _BLOCK:
            if not np.frombuffer(block, np.uint64).any():
                return True
    return False


def order_of(schema: Schema) -> Order:
    return [(name, list(domain.slots)) for name, domain in schema.domains.items()]


def in_order(schema: Schema, order: Order) -> Schema:
    """Put domains and slots back in a recorded order. Any that it lacks come last."""
    if order_of(schema) == order:
        return schema
    slots = dict(order)
    domains = {
        name: domain.model_copy(update={"slots": _sorted(domain.slots, slots.get(name, []))})
        for name, domain in _sorted(schema.domains, list(slots)).items()
    }
    return schema.with_domains(domains)


def _sorted(items: Mapping[str, _T], names: list[str]) -> dict[str, _T]:
    return {name: items[name] for name in (*names, *items) if name in items}
