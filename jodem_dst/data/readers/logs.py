"""Dialogues in JSON or JSON Lines: logs, chats and ConvLab's unified format."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers.grouping import Grouper
from jodem_dst.data.readers.json_stream import JsonStream, check_nesting
from jodem_dst.data.readers.messages import parse_dialogue
from jodem_dst.data.readers.splits import Splits


def read_json(stream: JsonStream, splits: Splits) -> Iterator[Conversation]:
    """Yield dialogues as they come. Loose messages are grouped, and come last."""
    loose, numbers = Grouper(), count(1)
    for where, item in _items(stream):
        if _is_message(item):
            check_nesting(item, where)
            loose.add(str(item.get("dialogue_id", 1)), item, where)
            continue
        number = next(numbers)
        if splits.wants(item.get("data_split") if isinstance(item, dict) else None):
            check_nesting(item, where)
            yield parse_dialogue(item, where, str(number))
    yield from (dialogue for dialogue in loose.dialogues() if splits.wants(None))


def _is_message(item: Any) -> bool:
    return isinstance(item, dict) and not {"speaker", "role", "utterance"}.isdisjoint(item)


def _items(stream: JsonStream) -> Iterator[tuple[str, Any]]:
    """Yield each value of the file. The first array is opened, unless it is a list of messages."""
    while start := stream.peek():
        where = stream.where
        if start != "[":
            value = stream.value()
            wrapped = value.get("dialogues") if isinstance(value, dict) else None
            yield from (
                (where, item) for item in (wrapped if isinstance(wrapped, list) else [value])
            )
            continue
        messages = []
        for _ in stream.members():
            place, item = stream.where, stream.value()
            if _is_message(item) and "dialogue_id" not in item:
                messages.append(item)
            else:
                yield place, item
        if messages:
            yield where, messages
