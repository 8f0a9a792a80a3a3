"""What a run learns from, and what it is checked against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from random import Random

from jodem_dst.core.schema import Schema
from jodem_dst.core.values.words import form_of
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.labels import Labels
from jodem_dst.data.readers import read_dialogues
from jodem_dst.data.readers.speakers import USUAL, Speakers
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
    notes: Sequence[str] = ()
    """What the user should be told about these."""

    @property
    def training(self) -> list[Conversation]:
        return [*self.corpus, *self.trusted]


def gather(
    file: Path,
    extra: Sequence[Path],
    validation: Sequence[Path],
    encoding: str,
    speakers: Speakers = USUAL,
    schema: Schema | None = None,
) -> Data:
    """Read a run's files, and their labels as they were meant. The test split is never parsed."""

    def read(path: Path, *splits: str) -> list[Conversation]:
        return list(read_dialogues(path, [*splits, None], encoding, speakers))

    main = read(file, "train", "validation")
    checks = [read(path, "validation") for path in validation]
    extras = [dialogue for path in extra for dialogue in read(path, "train")]
    labels = Labels.for_training([*main, *extras, *chain(*checks)], schema)

    corpus: list[Conversation] = []
    held: list[Conversation] = []
    for dialogue in map(labels, main):
        (held if split_name(dialogue.split) == "validation" else corpus).append(dialogue)
    if not _has_labels(corpus):
        raise JodemError(
            f"No training turn in {file} has a filled 'state' label. Give a labelled corpus or log."
        )
    sets = [held] if _has_labels(held) else []
    notes = []
    for path, dialogues in zip(validation, checks, strict=True):
        sets.append(list(map(labels, dialogues)))
        if not _has_labels(sets[-1]):
            raise JodemError(f"No turn in {path} has a 'state' label, so it cannot validate.")
        if learnt := set(map(_words, dialogues)).intersection(map(_words, corpus)):
            notes.append(
                f"Warning: {file} holds {len(learnt):,} of the dialogues in {path}, "
                "so the validation figures will be too high."
            )
    if not sets and len(corpus) >= FEWEST_TO_SPLIT:
        corpus = Random(0).sample(corpus, len(corpus))
        cut = round(len(corpus) * HELD_OUT)
        if _has_labels(corpus[:cut]) and _has_labels(corpus[cut:]):
            sets, corpus = [corpus[:cut]], corpus[cut:]

    places, trusted = {_identity(dialogue): at for at, dialogue in enumerate(corpus)}, []
    validating = set(map(_words, chain(*sets))) if extras else set()
    left_out = 0
    for dialogue in map(labels, extras):
        if (at := places.get(_identity(dialogue))) is not None:
            corpus[at] = _with_requests(corpus[at], dialogue)
        elif _words(dialogue) in validating:
            left_out += 1
        else:
            trusted.append(dialogue)
    if left_out:
        notes.append(f"Left out {left_out:,} of the --extra dialogues, which are for validation.")
    return Data(corpus, trusted, sets, notes)


def _has_labels(dialogues: Sequence[Conversation]) -> bool:
    return any(turn.state for dialogue in dialogues for turn in dialogue.turns)


def _identity(dialogue: Conversation) -> tuple[str, ...]:
    return dialogue.id, *(turn.user for turn in dialogue.turns)


def _words(dialogue: Conversation) -> str:
    """What the user says, which copies share even if their ids, case and tokenisation differ."""
    return "".join(word for turn in dialogue.turns for word in form_of(turn.user))


def _with_requests(dialogue: Conversation, twin: Conversation) -> Conversation:
    """An extra dialogue that repeats one of the corpus lends it the request labels it lacks."""
    turns = (
        replace(own, requests=lent.requests, intents=lent.intents) if own.requests is None else own
        for own, lent in zip(dialogue.turns, twin.turns, strict=True)
    )
    return replace(dialogue, turns=tuple(turns))
