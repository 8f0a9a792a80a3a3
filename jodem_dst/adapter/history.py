"""ConvLab's `history`: finding its unread entries, and pairing them into exchanges."""

import json
import zlib
from collections.abc import Sequence
from typing import Any

from jodem_dst.data.multiwoz.act_text import act_text
from jodem_dst.inference.history import Exchange

Entry = Sequence[Any]
"""A speaker, and text or acts."""
USERS = ("user", "usr")
_MARKED = 4
"""Users repeat themselves, so one entry would not tell where reading stopped."""


def marks(history: Sequence[Entry]) -> list[int]:
    """Return checksums of the last entries, by which they can be found again."""
    return [zlib.crc32(json.dumps(entry, default=str).encode()) for entry in history[-_MARKED:]]


def unread(history: Sequence[Entry], read: int, last: Sequence[int]) -> Sequence[Entry]:
    """Return what follows the `read` entries whose marks were `last`.

    If old entries have been dropped, the marks are sought. If they are gone too, only the last
    exchange is taken to be new.
    """
    if not last and read <= len(history):
        return history[read:]
    for end in range(min(read, len(history)) if last else 0, 0, -1):
        found = marks(history[max(0, end - _MARKED) : end])
        shared = min(len(found), len(last))
        if found[-shared:] == list(last[-shared:]):
            return history[end:]
    earlier = (at + 1 for at, (speaker, _) in enumerate(history[:-1]) if speaker in USERS)
    return history[max(earlier, default=0) :]


def exchanges(entries: Sequence[Entry]) -> list[Exchange]:
    """Pair each user entry with the system entries before it."""
    paired, said = [], []
    for index, (speaker, content) in enumerate(entries):
        if speaker not in USERS:
            said.append(act_text(content))
            continue
        # The RL environment writes each exchange a second time, as 'usr', after the update.
        if speaker == "user" or index + 1 == len(entries):
            paired.append((" ".join(filter(None, said)), content))
        said = []
    return paired
