"""ConvLab's MultiWOZ database, asked in unified names."""

from collections.abc import Iterable, Mapping
from typing import Any

from convlab.util.multiwoz.dbquery import Database as LegacyDatabase
from convlab.util.unified_datasets_util import BaseDatabase

from jodem_pipelines.compat import field_name


class Database(BaseDatabase):
    """The matching rules are ConvLab's own."""

    def __init__(self) -> None:
        self._legacy = LegacyDatabase()
        self.dbs = self._legacy.dbs
        self.domains = ["restaurant", "hotel", "attraction", "train", "hospital", "police"]
        self._answers: dict[tuple[Any, ...], list[dict[str, Any]]] = {}

    def query(
        self,
        domain: str,
        state: Mapping[str, Any] | Iterable[tuple[str, str]],
        topk: int | None,
        **options: Any,
    ) -> list[dict[str, Any]]:
        """Return up to `topk` records. `state` is a belief state, or [slot, value] pairs."""
        if isinstance(state, Mapping):
            is_nested = any(isinstance(slots, Mapping) for slots in state.values())
            state = (state.get(domain, {}) if is_nested else state).items()
        pairs = tuple((field_name(s), v) for s, v in state if v and not s.startswith("book"))
        if options or domain == "taxi":
            return list(self._legacy.query(domain, pairs, **options)[:topk])
        # Vectorisers ask about every domain in every turn, and most answers are as before.
        key = domain, pairs, topk
        if key not in self._answers:
            if len(self._answers) > 1000:
                self._answers.clear()
            found = self._legacy.query(domain, pairs)[:topk]
            self._answers[key] = [{"Ref": f"{i:08}"} | record for i, record in enumerate(found)]
        return [dict(record) for record in self._answers[key]]
