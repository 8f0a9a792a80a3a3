"""The id of the dialogue to which a message belongs."""

from collections.abc import Iterator, Mapping

from jodem_dst.data.readers.chat import ROLES_TO_SKIP, is_machinery
from jodem_dst.data.readers.fields import plain_name

_THREADS = "dialogue dialog conversation conv convo thread chat session ticket call".split()
ID_NAMES = (
    *(name + end for end in ("id", "uuid", "number", "num", "no") for name in _THREADS),
    *("dialogue", "dialog", "conversation", "thread", "session", "chat"),
)
"""In order of preference, as `plain_name` spells them."""
_ENVELOPES = ("metadata", "meta", "context")


def dialogue_id(record: object) -> str | None:
    """Return the id of the dialogue to which a record says that it belongs."""
    # A tool's `call_id` is no telephone call's.
    if (
        not isinstance(record, Mapping)
        or is_machinery(record)
        or record.get("role") in ROLES_TO_SKIP
    ):
        return None
    ids = {name: value for name, value in _fields(record) if _is_id(name, value)}
    return next((str(ids[name]) for name in ID_NAMES if name in ids), None)


def _fields(record: Mapping[object, object]) -> Iterator[tuple[str, object]]:
    """Yield `metadata.chat_id` and `chat.id` as `chatid`, before the record's own keys."""
    for key, value in record.items():
        if isinstance(value, Mapping) and (name := plain_name(key)) in (*_THREADS, *_ENVELOPES):
            prefix = "" if name in _ENVELOPES else name
            yield from ((prefix + plain_name(inner), item) for inner, item in value.items())
    yield from ((plain_name(key), value) for key, value in record.items())


def _is_id(name: str, value: object) -> bool:
    if name.endswith("id"):
        return value not in (None, "")
    return type(value) is int or (isinstance(value, str) and len(value.split()) == 1)
