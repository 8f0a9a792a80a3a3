"""Changed copies of a schema, so that a model reads descriptions and does not learn them."""

from collections.abc import Sequence
from random import Random

from jodem_dst.core.schema import Schema
from jodem_dst.model.descriptions import Reword

_DROPOUT = 0.12
"""The chance that a slot loses its name, and the chance that it loses its description."""
_STRANGER = 0.12
_MISSING_SLOT = 0.15


def rewording(rng: Random) -> Reword:
    def reword(name: str, description: str) -> tuple[str, str]:
        draw = rng.random()
        return "" if draw < _DROPOUT else name, "" if draw > 1 - _DROPOUT else description

    return reword


def vary_schema(schema: Schema, others: Sequence[Schema], rng: Random) -> Schema:
    """Now and then, take a slot away or add a domain that the dialogues never use."""
    domains = dict(schema.domains)
    if any(slot.like for slot in schema.slots.values()):
        return schema
    if rng.random() < _MISSING_SLOT and len(schema.keys) > 2:
        domain, name = rng.choice(schema.keys)
        slots = {other: slot for other, slot in domains[domain].slots.items() if other != name}
        domains[domain] = domains[domain].model_copy(update={"slots": slots})
    if rng.random() < _STRANGER:
        name, stranger = rng.choice(list(rng.choice(others).domains.items()))
        is_alike = any(name[:4].lower() == own[:4].lower() for own in domains)
        if not is_alike and not any(slot.like for slot in stranger.slots.values()):
            domains[name] = stranger
    if domains == schema.domains:
        return schema
    return Schema(name=schema.name, domains=domains, spellings=schema.spellings)
