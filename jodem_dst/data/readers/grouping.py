"""Dialogues put together from single messages, which may be interleaved."""

from collections.abc import Iterator

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers.messages import Message, pair_up, parse_message


class Grouper:
    def __init__(self) -> None:
        self._messages: dict[str, list[Message | None]] = {}

    def add(self, dialogue_id: str, message: object, where: str) -> None:
        self._messages.setdefault(dialogue_id, []).append(parse_message(message, where))

    def dialogues(self) -> Iterator[Conversation]:
        """Yield the dialogues in the order in which they began."""
        for dialogue_id, messages in self._messages.items():
            yield Conversation(dialogue_id, pair_up(messages))
