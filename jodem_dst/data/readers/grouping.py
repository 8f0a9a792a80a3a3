"""Dialogues put together from single messages, which may be interleaved."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers.fields import ORDER_NAMES, plain_name
from jodem_dst.data.readers.ids import dialogue_id
from jodem_dst.data.readers.messages import Message, pair_up, parse_message
from jodem_dst.data.readers.speakers import Speakers
from jodem_dst.errors import JodemError

_OF_ONE_TURN = re.compile(
    "message|msg|turn|utt|exchange|parent|reply|req|response|trace|run|intent"
)


class Grouper:
    """Messages that name no dialogue are all one, unless something suggests that they are not."""

    def __init__(self, speakers: Speakers, default_id: str = "1") -> None:
        self._speakers, self._default_id = speakers, default_id
        self._messages: dict[str | None, list[Message]] = defaultdict(list)
        self._places: dict[str | None, str] = {}
        self._splits: dict[str | None, str] = {}
        self._other_ids = OtherIds()
        self._latest: dict[tuple[str | None, str], float] = {}

    def add(self, record: Mapping[str, Any], where: str) -> None:
        if not (message := parse_message(record, where, self._speakers)):
            return
        name = dialogue_id(record)
        self._messages[name].append(message)
        self._places.setdefault(name, where)
        if split := record.get("data_split"):
            self._splits[name] = str(split)
        if name is None:
            self._other_ids.add(record, message, where)
        if None in self._places and len(self._places) > 1:
            raise JodemError(
                f"{self._places[None]}: this message has no dialogue_id, and others have one. "
                "Give one to each."
            )
        if message.speaker == "user":
            self._check_order(name, record, where)

    def dialogues(self) -> Iterator[Conversation]:
        """Yield the dialogues in the order in which they began."""
        for name, messages in self._messages.items():
            turns = pair_up(messages, self._places[name])
            yield Conversation(name or self._default_id, turns, self._splits.get(name))

    def _check_order(self, name: str | None, record: Mapping[str, Any], where: str) -> None:
        """Raise if a user's message is numbered or timed before the one above it."""
        for key, value in record.items():
            if plain_name(key) in ORDER_NAMES and (place := _position(value)) is not None:
                if place < self._latest.get((name, key), place):
                    raise JodemError(
                        f"{where}: by {key!r}, this message is earlier than one above it. Sort "
                        "the messages oldest first, and give each dialogue its own dialogue_id."
                    )
                self._latest[name, key] = place


def _position(value: object) -> float | None:
    """Read a number or an ISO time. Other ways to write a time cannot safely be ordered."""
    with suppress(ValueError):
        return float(str(value))
    with suppress(ValueError):
        time = datetime.fromisoformat(str(value))
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return None


class OtherIds:
    """Refuses messages that an id of an unknown name seems to divide into dialogues."""

    def __init__(self) -> None:
        self._values: dict[str, set[str]] = defaultdict(set)
        self._of_users: dict[str, set[str]] = defaultdict(set)
        self._shared: set[str] = set()

    def add(self, record: Mapping[str, Any], message: Message, where: str) -> None:
        for key, value in record.items():
            name = plain_name(key)
            if (
                not name.endswith("id")
                or _OF_ONE_TURN.search(name)
                or type(value) not in (str, int)
            ):
                continue
            if str(value) in self._values[key] or name in ("userid", "customerid"):
                self._shared.add(key)
            self._values[key].add(str(value))
            if message.speaker == "user":
                self._of_users[key].add(str(value))
            if key in self._shared and len(self._of_users[key]) > 1:
                raise JodemError(
                    f"{where}: the messages have no dialogue_id, but {key!r} seems to divide them. "
                    "Rename it to dialogue_id, or add one."
                )
