"""A recorded dialogue, as every reader returns it and every tool takes it."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import ACTS, Key, State, nest
from jodem_dst.errors import JodemError

LOG_VERSION = 2
"""Version 2 adds lists to states. A dialogue that has none is written as version 1."""
MAX_UTTERANCE = 20_000
"""In characters."""


@dataclass(frozen=True)
class Turn:
    """A user utterance, what the system said before it, and its labels. None means unlabelled."""

    user: str
    system: str = ""
    state: State | None = None
    requests: tuple[Key, ...] | None = None
    intents: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    """The domains of the turn's dialogue acts."""
    acts: Mapping[str, bool] = field(default_factory=dict)
    """For each of `ACTS` that is labelled, whether the user did it."""
    rejected: tuple[tuple[Key, str], ...] | None = None
    """The values that the user rules out."""
    words: tuple[tuple[Key, str], ...] = ()
    """For a value that is set or rejected here, the words that give it, if they differ from it."""
    frames: Mapping[str, Mapping[str, tuple[str, ...]]] | None = None
    """In SGD's layout, the services that are scored here, with each slot's right wordings."""


@dataclass(frozen=True)
class Conversation:
    id: str
    turns: tuple[Turn, ...]
    split: str | None = None
    schema: Schema | None = field(default=None, repr=False, compare=False)
    """The dialogue's own schema, in a corpus that has many."""
    is_corpus: bool = field(default=False, repr=False, compare=False)
    """Whether it is from a corpus, whose labels are scored as they stand, and not from a log."""

    def domain_labels(self, domains: Container[str]) -> list[str | None]:
        """Give each turn the domain whose state changed most, or else that of its acts."""
        labels: list[str | None] = []
        previous: State = {}
        for turn in self.turns:
            state = previous if turn.state is None else turn.state
            moved = [key[0] for key, value in state.items() if previous.get(key) != value]
            named = [*turn.domains, *(domain for domain, _ in turn.requests or ())]
            found = [domain for domain in moved or named if domain in domains]
            labels.append(max(found, key=found.count, default=None))
            previous = state
        return labels

    def to_log(self) -> dict[str, Any]:
        """Return the dialogue as one line of a log."""
        messages: list[dict[str, Any]] = []
        for turn in self.turns:
            if turn.system or messages:
                messages.append({"speaker": "system", "utterance": turn.system})
            messages.append({"speaker": "user", "utterance": turn.user})
            if turn.state is not None:
                messages[-1]["state"] = nest(turn.state)
            if turn.requests is not None:
                messages[-1] |= {"requests": turn.requests, "intents": turn.intents}
            messages[-1] |= _details(turn)
        values = (value for turn in self.turns for value in (turn.state or {}).values())
        version = LOG_VERSION if any(isinstance(value, list) for value in values) else 1
        split = {"data_split": self.split} if self.split else {}
        return {"version": version, "dialogue_id": self.id, **split, "turns": messages}


def _details(turn: Turn) -> dict[str, Any]:
    """Return the labels of a turn that only some corpora have."""
    details: dict[str, Any] = {}
    if turn.acts:
        done = [act for act, is_done in turn.acts.items() if is_done]
        details["acts"] = done if turn.acts.keys() == set(ACTS) else dict(turn.acts)
        details["domains"] = list(turn.domains)
    if turn.rejected is not None:
        details["rejected"] = [[*key, value] for key, value in turn.rejected]
    if turn.words:
        details["words"] = [[*key, words] for key, words in turn.words]
    return details


def check_utterance(text: object) -> None:
    """Raise unless `text` is a string within the limit."""
    if not isinstance(text, str):
        raise JodemError(f"An utterance must be a string, not {type(text).__name__}.")
    if len(text) > MAX_UTTERANCE:
        raise JodemError(
            f"An utterance has {len(text):,} characters, and the limit is {MAX_UTTERANCE:,}. "
            "Shorten it, or send it as several turns."
        )
