import re

import pytest

from jodem_dst.core.schema import Schema
from jodem_dst.core.values import Context


@pytest.fixture
def read():
    """Read the words in brackets, or all of them, for a slot with these settings."""

    def read(slot, turn, *, name="it", day_first=None, **context):
        schema = Schema(domains={"d": {"slots": {name: slot}}}, day_first=day_first)
        before, words, after = re.split(r"[][]", turn) if "[" in turn else ("", turn, "")
        return schema.normalise(("d", name), words, Context(before, after, **context))

    return read
