"""What a run learns from, and what it is checked against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers import read_dialogues
from jodem_dst.data.readers.splits import split_name
from jodem_dst.errors import JodemError

HELD_OUT = 0.1
FEWEST_TO_SPLIT = 20
"""With fewer dialogues than this, all are needed for learning."""


@dataclass(frozen=True)
class Data:
    corpus: list[Conversation]
    trusted: list[Conversation]
    """The extra dialogues, whose labels are taken as they are."""
    validation: list[list[Conversation]]

    @property
    def training(self) -> list[Conversation]:
        return [*self.corpus, *self.trusted]


def gather(file: Path, extra: Sequence[Path], validation: Sequence[Path], encoding: str) -> Data:
    """Read a run's files. The test split is never parsed."""
    corpus: list[Conversation] = []
    held: list[Conversation] = []
    for dialogue in read_dialogues(file, ["train", "validation", None], encoding):
        (held if split_name(dialogue.split) == "validation" else corpus).append(dialogue)
    if not _has_labels(corpus):
        raise JodemError(
            f"No training turn in {file} has a filled 'state' label. Give a labelled corpus or log."
        )
    sets = [held] if _has_labels(held) else []
    for path in validation:
        sets.append(list(read_dialogues(path, ["validation", None], encoding)))
        if not _has_labels(sets[-1]):
            raise JodemError(f"No turn in {path} has a 'state' label, so it cannot validate.")
    if not sets and len(corpus) >= FEWEST_TO_SPLIT:
        corpus = Random(0).sample(corpus, len(corpus))
        cut = round(len(corpus) * HELD_OUT)
        if _has_labels(corpus[:cut]) and _has_labels(corpus[cut:]):
            sets, corpus = [corpus[:cut]], corpus[cut:]

    places, trusted = {_identity(dialogue): at for at, dialogue in enumerate(corpus)}, []
    for path in extra:
        for dialogue in read_dialogues(path, ["train", None], encoding):
            if (at := places.get(_identity(dialogue))) is None:
                trusted.append(dialogue)
            else:
                corpus[at] = _with_requests(corpus[at], dialogue)
    return Data(corpus, trusted, sets)


def _has_labels(dialogues: Sequence[Conversation]) -> bool:
    return any(turn.state for dialogue in dialogues for turn in dialogue.turns)


def _identity(dialogue: Conversation) -> tuple[str, ...]:
    return dialogue.id, *(turn.user for turn in dialogue.turns)


def _with_requests(dialogue: Conversation, twin: Conversation) -> Conversation:
    """An extra dialogue that repeats one of the corpus lends it the request labels it lacks."""
    turns = (
        replace(own, requests=lent.requests, intents=lent.intents) if own.requests is None else own
        for own, lent in zip(dialogue.turns, twin.turns, strict=True)
    )
    return replace(dialogue, turns=tuple(turns))
