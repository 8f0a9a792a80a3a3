"""What chat APIs add to a message: text in parts, refusals and tool calls."""

import re
from collections.abc import Mapping
from typing import Any

from jodem_dst.data.readers.fields import SPEAKER_NAMES, TEXT_NAMES, first_of

ROLES_TO_SKIP = ("developer", "tool", "function")
_NOT_SAID = ("_call", "_call_output", "tool_use", "tool_result", "reasoning", "thinking")
_MEDIA = re.compile("image|audio|video|file|document|attachment")


def is_machinery(item: object) -> bool:
    """Say whether an item or a part is a tool's call, its result, or a model's reasoning."""
    return (
        isinstance(item, Mapping)
        and str(item.get("type")).endswith(_NOT_SAID)
        and not any(item.get(name) for name in SPEAKER_NAMES)
    )


def is_tool_reply(message: Mapping[str, Any]) -> bool:
    """Some APIs send a tool's result in the user's name."""
    parts = message.get("content")
    return isinstance(parts, list) and bool(parts) and all(map(is_machinery, parts))


def text_of(message: Mapping[str, Any]) -> object:
    """Return what a message says, or None if it has no key for that."""
    keys = [key for key in (*TEXT_NAMES, "parts", "refusal") if key in message]
    content = next((message[key] for key in keys if message[key] not in (None, "", [])), None)
    if content is None and isinstance(audio := message.get("audio"), Mapping):
        content = audio.get("transcript")
    if isinstance(content, list | Mapping):
        parts = content if isinstance(content, list) else [content]
        texts = [text for part in parts if (text := _part(part)) is not None]
        if not texts and not all(map(_is_wordless, parts)):
            raise _no_text()
        content = " ".join(texts)
    return "" if keys and content is None else content


def _part(part: object) -> str | None:
    """Return a part's text, or None for an image or the like."""
    if isinstance(part, str) or part is None:
        return part
    if is_machinery(part):
        return None
    if isinstance(part, Mapping):
        text = part.get(first_of(("text", "refusal", "transcript"), part))
        text = text.get("value") if isinstance(text, Mapping) else text
        if isinstance(text, str):
            return text
        if "text" not in str(part.get("type", "text")):
            return None
    raise _no_text()


def _is_wordless(part: object) -> bool:
    kind = str(part.get("type")) if isinstance(part, Mapping) else ""
    return part is None or is_machinery(part) or bool(_MEDIA.search(kind))


def _no_text() -> ValueError:
    return ValueError('a part of the message has no text. Write it as {"text": "..."}')
