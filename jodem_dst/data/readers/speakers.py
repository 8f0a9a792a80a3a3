"""The names by which the two speakers go."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from jodem_dst.core.state import Speaker
from jodem_dst.errors import JodemError

_USERS = "user usr customer human client caller guest visitor patient".split()
_SYSTEMS = "system sys assistant agent bot chatbot ai model gpt chatgpt operator support".split()
_QUALIFIERS = {*"ai virtual live human chat customer support service end".split()}
_CERTAIN = {*"user usr system sys assistant agent bot".split()}
_ASIDE = re.compile(r"\(.*\)|\[.*\]")


@lru_cache(maxsize=2**10)
def words_of(name: str) -> tuple[str, ...]:
    """Split a name into its words, without case or an aside such as "(Sam)"."""
    return tuple(re.findall(r"[^\W_]+", _ASIDE.sub("", name[:200]).casefold())) or (name.strip(),)


@dataclass(frozen=True)
class Speakers:
    """The usual names, and those that `--user-name` and `--system-name` add, which win."""

    users: Sequence[str] = ()
    systems: Sequence[str] = ()

    def __post_init__(self) -> None:
        if both := [name for name in self.users if _is_among(name, self.systems)]:
            raise JodemError(f"{both[0]!r} is both a --user-name and a --system-name. Choose one.")

    def given(self, name: str) -> Speaker | None:
        """Return the side for which this name was given, if it was."""
        if _is_among(name, self.users):
            return "user"
        return "system" if _is_among(name, self.systems) else None

    def side(self, name: str) -> Speaker | None:
        """Return who goes by this name, or None if that is not known."""
        *qualifiers, last = words_of(name)
        if (given := self.given(name)) or not _QUALIFIERS.issuperset(qualifiers):
            return given
        return "user" if last in _USERS else "system" if last in _SYSTEMS else None

    def is_certain(self, name: str) -> bool:
        """Say whether a name can only be a speaker's. "Guest" may head a line of a booking."""
        return bool(self.given(name)) or words_of(name)[-1] in _CERTAIN


USUAL = Speakers()


def _is_among(name: str, names: Sequence[str]) -> bool:
    return any(words_of(name) == words_of(other) for other in names)


def unknown_speaker(name: str) -> str:
    return f"unknown speaker {name[:80]!r}. Say whose name it is with --user-name or --system-name"
