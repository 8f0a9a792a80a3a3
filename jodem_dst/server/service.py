"""One turn of a dialogue that the client holds."""

import threading
from dataclasses import replace
from datetime import datetime
from typing import Any

from cachetools import FIFOCache

from jodem_dst.core.now import read_now
from jodem_dst.dialogue import Dialogue
from jodem_dst.inference.history import History
from jodem_dst.inference.runtimes.base import Memory
from jodem_dst.server.messages import UpdateRequest
from jodem_dst.tracker import Tracker

_LEAST_BYTES = 2**19
"""What an entry counts as at least, which bounds their number and their unmeasured overhead."""


class Service:
    """Answers from the request alone. Its cache only spares it from replaying earlier turns."""

    def __init__(self, tracker: Tracker, now: datetime | None, cache_bytes: int) -> None:
        self.tracker, self._now = tracker, now
        # A dialogue leaves an entry behind as it reads it, so the oldest go first, used or not.
        self._cache: FIFOCache[History, tuple[Memory, int]] = FIFOCache(
            cache_bytes, lambda entry: entry[1]
        )
        self._lock = threading.Lock()

    @property
    def cached_bytes(self) -> int:
        return int(self._cache.currsize)

    def update(self, request: UpdateRequest) -> dict[str, Any]:
        """Return the data of an `UpdateReply`, or raise `JodemError`."""
        tracker, snapshot = self.tracker, request.snapshot
        progress = (tracker.resume(dict(snapshot)) if snapshot else tracker.start()).progress
        progress = replace(progress, now=read_now(request.now) or progress.now or self._now)
        with self._lock:
            memory, _ = self._cache.get(progress.history, (None, 0))
        dialogue = Dialogue(tracker, progress, memory)
        update = dialogue.update(request.user, request.system)
        if dialogue.memory:
            self._keep(dialogue.progress.history, dialogue.memory)
        return {"update": update.to_dict(), "snapshot": dialogue.snapshot()}

    def _keep(self, history: History, memory: Memory) -> None:
        characters = sum(len(text) for exchange in history.recent for text in exchange)
        size = max(_LEAST_BYTES, 4 * characters + sum(cache.nbytes for cache in memory.caches))
        if size <= self._cache.maxsize:
            with self._lock:
                self._cache[history] = memory, size
