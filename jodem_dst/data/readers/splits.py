"""The choice of a corpus's splits."""

from collections.abc import Collection

from jodem_dst.errors import JodemError, unknown

_ALIASES = {"val": "validation", "dev": "validation", "valid": "validation"}


def split_name(name: object) -> str | None:
    return None if name is None else _ALIASES.get(str(name), str(name))


class Splits:
    """Picks dialogues by split, and notes which splits a file has."""

    def __init__(self, wanted: Collection[str | None] | None) -> None:
        self._wanted = wanted and [split_name(name) for name in wanted]
        self._seen: dict[str | None, None] = {}

    def wants(self, split: object) -> bool:
        self._seen[split_name(split)] = None
        return self._wanted is None or split_name(split) in self._wanted

    @property
    def shuns_test(self) -> bool:
        """Whether unmarked dialogues are wanted, as in training, and test dialogues are not."""
        wanted = self._wanted or ()
        return "test" not in wanted and ("train" in wanted or None in wanted)

    def nothing_found(self, source: object) -> JodemError:
        """Explain why no dialogue was picked."""
        if not self._seen or not self._wanted:
            return JodemError(f"{source} is empty: it holds no user turn. Give a log or a corpus.")
        if names := [name for name in self._seen if name]:
            return unknown("split", next(filter(None, self._wanted)), names)
        return JodemError(f"{source} has no splits. Leave out --split.")
