"""Single turns that people wrote, from Restaurants-8k, SNIPS and MultiDoGO, as dialogues."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path

from corpus.utterances.sources import Utterance, multidogo, restaurants, snips
from corpus.utterances.tasks import tasks
from corpus.utterances.values import Unsound, values_of
from jodem_dst.data.dialogues import Conversation, Turn

EMPTY_SHARE = 0.08
"""The most of a task's turns that may set nothing."""
REPEATS = 12
"""The most turns of a task that may differ in their values alone."""


def load(
    folder: Path | str, split: str, limit: int | None = None, seed: int = 0
) -> list[Conversation]:
    """Return up to `limit` one-turn dialogues of "train", "validation" or "test".

    They are spread evenly over the tasks. Only MultiDoGO has both a validation and a test split:
    the others' one held-out file serves as either.
    """
    rng = random.Random(seed)
    by_task: dict[str, list[Utterance]] = {}
    for source, name in (restaurants, "restaurants8k"), (snips, "snips"), (multidogo, "multidogo"):
        for utterance in source(Path(folder) / f"{name}.zip", split):
            by_task.setdefault(utterance.task, []).append(utterance)
    streams = [_conversations(utterances, split, rng) for utterances in by_task.values()]
    return list(islice(filter(None, chain.from_iterable(zip_longest(*streams))), limit))


def _conversations(
    utterances: list[Utterance], split: str, rng: random.Random
) -> Iterator[Conversation]:
    """Yield one task's sound turns in a random order, with few that are empty or alike."""
    rng.shuffle(utterances)
    task = tasks()[utterances[0].task]
    texts: set[str] = set()
    patterns: Counter[str] = Counter()
    empty = 0
    for utterance in utterances:
        try:
            values = values_of(utterance, task)
        except Unsound:
            continue
        text, pattern = utterance.text, _pattern(utterance)
        is_spare = not values and empty >= EMPTY_SHARE * len(texts)
        if text.lower() in texts or patterns[pattern] >= REPEATS or is_spare:
            continue
        texts.add(text.lower())
        patterns[pattern] += 1
        empty += not values
        asked = utterance.asked
        if not asked and not re.search(r"\w", re.sub(r"<\w+>", "", pattern)):
            asked = tuple(label for label in values if task.slots[label].ask)
        schema, keys = rng.choice(task.schemas)
        turn = Turn(
            text,
            task.question(asked, rng),
            {keys[label]: value.value for label, value in values.items()},
            intents=(utterance.act,) if utterance.act else (),
            domains=tuple(schema.domains) if values else (),
            acts={utterance.act: True} if utterance.act else {},
            words=tuple((keys[label], v.words) for label, v in values.items() if v.words),
        )
        yield Conversation(f"{utterance.task}-{len(texts)}", (turn,), split, schema)


def _pattern(utterance: Utterance) -> str:
    text = utterance.text.lower()
    for span in sorted(utterance.spans, key=lambda span: -span.start):
        text = f"{text[: span.start]}<{span.label}>{text[span.end :]}"
    return text
