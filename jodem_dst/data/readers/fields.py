"""The usual names of a message's keys, or of a table's columns."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

SPEAKER_NAMES = ("speaker", "role", "sender")
TEXT_NAMES = ("utterance", "content", "text", "message")
ORDER_NAMES = ("turn", "turnindex", "turnnumber", "timestamp", "createdat")


@lru_cache(maxsize=2**10)
def plain_name(name: object) -> str:
    """Make `Conversation ID`, `conversation_id` and `conversationId` one name."""
    return re.sub(r"[\s_-]+", "", str(name)).casefold()


def first_of(names: Iterable[str], record: Mapping[str, Any]) -> str | None:
    """Return the first of `names` that is a key of `record`."""
    return next((name for name in names if name in record), None)
