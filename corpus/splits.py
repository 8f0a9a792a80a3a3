"""Which written files are kept out of training, and the sets on which models are chosen."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from corpus import sgd, utterances, written
from corpus.multiwoz import corrections
from jodem_dst.core.values.words import form_of
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.labels import Labels
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.readers import read_dialogues

EVERYDAY, UNSEEN = "multiwoz-3", "services"
"""Whole files, and so whole schemas, that validate."""
_COMMONPLACE = 5
"""In words. Anybody says "yes please", so a shorter utterance belongs to no split."""


def written_training() -> list[Conversation]:
    paths = [p for p in sorted(written.FOLDER.glob("*.txt")) if p.stem not in (EVERYDAY, UNSEEN)]
    return written.read(paths)


def is_multiwoz(conversation: Conversation) -> bool:
    return conversation.schema is multiwoz_schema()


def validation_sets(data: Path) -> dict[str, list[Conversation]]:
    """Return one set for each figure that the bundled model is judged by."""
    multiwoz = corrections.read_corpus(data / "multiwoz21/data.zip", ["validation"])
    return {
        "2.4": list(read_dialogues(data / "multiwoz24/data.zip", ["validation"])),
        "relabelled": corrections.apply(multiwoz)["validation"],
        "sgd": sgd.load(data / "sgd/sgd.zip", "dev", 200),
        "utterances": to_score(utterances.load(data / "utterances", "validation", 600)),
        "everyday": to_score(written.read([written.FOLDER / f"{EVERYDAY}.txt"])),
        "unseen": to_score(written.read([written.FOLDER / f"{UNSEEN}.txt"])),
    }


def to_score(conversations: Iterable[Conversation]) -> list[Conversation]:
    """Labels keep the words as typed. Spell them as `jodem evaluate` does a log's."""
    return [Labels.for_scoring(d.schema or multiwoz_schema())(d) for d in conversations]


class Screen:
    """Ends a training dialogue before any user turn that a held-out dialogue has too."""

    def __init__(self, held_out: Iterable[Conversation]) -> None:
        forms = (form_of(turn.user) for dialogue in held_out for turn in dialogue.turns)
        self._forms = {form for form in forms if len(form) >= _COMMONPLACE}

    def __call__(self, conversations: Iterable[Conversation]) -> list[Conversation]:
        return list(self._screened(conversations))

    def _screened(self, conversations: Iterable[Conversation]) -> Iterator[Conversation]:
        for dialogue in conversations:
            held = (i for i, turn in enumerate(dialogue.turns) if form_of(turn.user) in self._forms)
            if turns := dialogue.turns[: next(held, None)]:
                yield replace(dialogue, turns=turns)
