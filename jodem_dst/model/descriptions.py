"""A schema as the short texts that the encoder reads, in a form that needs no torch."""

import re
from collections.abc import Callable
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Key
from jodem_dst.model.config import NetworkConfig
from jodem_dst.model.scores import Array

KINDS = ("closed", "name", "time", "count", "date", "amount", "text", "list", "domain", "request")
"""The rows of the network's table of kinds. Their order is part of a model."""
LONGEST_DESCRIPTION = 28
"""In tokens. The rest is not read."""
MOST_CHOICES = 64
"""A closed slot with more values is filled only from words that spell one of them."""
_COUNTS = [str(number) for number in range(11)]
_SPOKEN = {DONTCARE: "no preference", "true": "yes", "false": "no"}

Reword = Callable[[str, str], tuple[str, str]]
"""Changes a slot's name and description. Training uses it to drop one of them."""


class SchemaIndex(NamedTuple, Generic[Array]):
    """Where a schema's parts are among its texts. Entries are slots, domains, then requests."""

    text: Array  # [entries]
    domain: Array  # [entries]: the text of the entry's domain
    kind: Array  # [entries]
    values: Array  # [slots, choices]: texts, padded with -1


def choices(schema: Schema, key: Key) -> list[str]:
    """Return the values that the network can give a slot without pointing at them."""
    kind = schema.slots[key].kind
    values = _COUNTS if kind == "count" else schema.values(key) if kind == "closed" else []
    return [DONTCARE, *(values if len(values) <= MOST_CHOICES else ())]


def named_values(schema: Schema, config: NetworkConfig) -> list[list[str]]:
    """Return, for each slot, the values that its row of value logits stands for."""
    if config.is_described:
        return [choices(schema, key) for key in schema.keys]
    return [schema.closed_values] * len(schema.keys)


def as_words(identifier: str) -> str:
    """Spell `pickUpTime`, `pick_up_time` and `Hotels_2` as words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", re.sub(r"(?<=[a-z])_\d+$", "", identifier))
    return " ".join(spaced.split())


def schema_texts(
    schema: Schema, reword: Reword | None = None
) -> tuple[list[str], SchemaIndex[NDArray[np.int64]]]:
    """Return a schema's distinct texts, and the index into them."""
    texts: dict[str, int] = {}

    def place(text: str) -> int:
        return texts.setdefault(text, len(texts))

    def titled(name: str, description: str) -> int:
        return place(": ".join(filter(None, (name.strip(), description))))

    domains = {
        name: titled(as_words(name), body.description) for name, body in schema.domains.items()
    }
    entries = []
    for (domain, name), slot in schema.slots.items():
        name, description = as_words(name), slot.description
        if reword and description:
            name, description = reword(name, description)
        entries.append((titled(f"{as_words(domain)} {name}", description), domain, slot.kind))
    rows = [(text, domains[domain], KINDS.index(kind)) for text, domain, kind in entries]
    rows += [(text, text, KINDS.index("domain")) for text in domains.values()]
    rows += [(place(as_words(n)), domains[d], KINDS.index("request")) for d, n in schema.requests]

    listed = [
        [
            place(_SPOKEN.get(value.lower()) or value.replace("_", " "))
            for value in choices(schema, key)
        ]
        for key in schema.keys
    ]
    values = np.full((len(listed), max(map(len, listed))), -1, np.int64)
    for row, own in zip(values, listed, strict=True):
        row[: len(own)] = own
    text, domain_text, kind = np.array(rows, np.int64).T.copy()
    return list(texts), SchemaIndex(text, domain_text, kind, values)
