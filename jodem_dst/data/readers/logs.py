"""Dialogues in JSON or JSON Lines: logs, chats and ConvLab's unified format."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers.chat import is_machinery
from jodem_dst.data.readers.fields import first_of
from jodem_dst.data.readers.grouping import Grouper
from jodem_dst.data.readers.ids import dialogue_id
from jodem_dst.data.readers.json_stream import JsonStream, check_nesting
from jodem_dst.data.readers.messages import TURNS_NAMES, parse_dialogue
from jodem_dst.data.readers.speakers import Speakers
from jodem_dst.data.readers.splits import Splits

Placed = tuple[str, Any]
"""A value, after the words that name its place in errors."""


def read_json(stream: JsonStream, splits: Splits, speakers: Speakers) -> Iterator[Conversation]:
    """Yield dialogues as they come. Loose messages are grouped, and come last."""
    loose, numbers = Grouper(speakers), count(1)
    for where, item in _items(stream):
        if _is_message(item):
            check_nesting(item, where)
            loose.add(item, where)
            continue
        number = str(next(numbers))
        if messages := _ungrouped(item):
            check_nesting(item, where)
            group = Grouper(speakers, number)
            for index, message in enumerate(messages, 1):
                group.add(message, f"{where}, message {index}")
            yield from (one for one in group.dialogues() if splits.wants(one.split))
        elif splits.wants(item.get("data_split") if isinstance(item, dict) else None):
            check_nesting(item, where)
            yield parse_dialogue(item, where, number, speakers)
    yield from (one for one in loose.dialogues() if splits.wants(one.split))


def _is_message(item: Any) -> bool:
    if not isinstance(item, dict) or isinstance(item.get(first_of(TURNS_NAMES, item)), list):
        return False
    return bool(first_of(("speaker", "role", "sender", "utterance"), item)) or is_machinery(item)


def _ungrouped(item: Any) -> list[Any]:
    """Return the messages of a list that has no id of its own, and so may hold many dialogues."""
    if isinstance(item, dict) and not (dialogue_id(item) or first_of(("id", "data_split"), item)):
        is_export = "turns" not in item and "version" not in item
        item = item.get("messages") if is_export else None
    return item if isinstance(item, list) and all(map(_is_message, item)) else []


def _items(stream: JsonStream) -> Iterator[Placed]:
    """Yield each dialogue or loose message. A list of dialogues is never held whole."""
    while start := stream.peek():
        if start == "[":
            yield from _array(stream)
        elif start == "{":
            yield from _object(stream)
        else:
            yield stream.where, stream.value()


def _array(stream: JsonStream) -> Iterator[Placed]:
    """Messages that name no dialogue are one."""
    where, start, has_ids = stream.where, stream.offset, False
    messages: list[Any] = []
    for _ in stream.members():
        place, item = stream.where, stream.value()
        if not _is_message(item):
            yield place, item
        elif has_ids := has_ids or dialogue_id(item) is not None:
            yield from ((where, message) for message in messages)
            yield place, item
            messages = []
        else:
            messages.append(item)
            stream.check_size(start, where)
    if messages:
        yield where, messages


def _object(stream: JsonStream) -> Iterator[Placed]:
    where, start, found, is_wrapper = stream.where, stream.offset, {}, False
    for _ in stream.members():
        key = stream.key()
        if key == "dialogues" and stream.peek() == "[":
            is_wrapper = True
            yield from _array(stream)
        elif is_wrapper:
            stream.value()
        else:
            found[key] = stream.value()
            stream.check_size(start, where)
    if not is_wrapper:
        yield where, found
