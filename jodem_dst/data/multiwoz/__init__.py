"""All that is particular to MultiWOZ: its schema, layouts, act names and label repair."""

from functools import cache
from pathlib import Path

from jodem_dst.core.schema import Schema
from jodem_dst.data.schemas import read_schema

PLACE_SLOTS = ("name", "departure", "destination")
"""Slots whose labels hold misspelt names, which the `normalised` matching rule forgives."""
PROBED_SLOT = "train", "departure"
"""The slot that Huang et al. study."""


@cache
def multiwoz_schema() -> Schema:
    """Return MultiWOZ's schema, with ConvLab's slot names and the database's spellings."""
    return read_schema(Path(__file__).with_name("schema.json"))
