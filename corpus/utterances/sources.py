"""Restaurants-8k, SNIPS and MultiDoGO, as turns with labelled spans."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from zipfile import ZipFile

_ASKS = re.compile(
    r"\b(what|which|how|why|do you|is there|are there|know|cost|price|or|not|no|dont|instead|"
    r"change|than|if|wrong|cancel|remove|without)\b"
)
"""MultiDoGO labels a value that is asked about or refused as it does one that is wanted."""


@dataclass(frozen=True)
class Span:
    label: str
    start: int
    end: int


@dataclass(frozen=True)
class Utterance:
    """A turn of the task `task`. `asked` holds the slots that it answers a question about."""

    task: str
    text: str
    spans: tuple[Span, ...]
    asked: tuple[str, ...] = ()
    act: str | None = None


def restaurants(path: Path, split: str) -> Iterator[Utterance]:
    """Yield Restaurants-8k. Every other turn has the guest's two names joined in one slot."""
    member = f"span_extraction/restaurant8k/{'train_0' if split == 'train' else 'test'}.json"
    with ZipFile(path) as archive:
        entries = json.loads(archive.read(member))
    for number, entry in enumerate(entries):
        spans = [
            Span(label["slot"], (at := label["valueSpan"]).get("startIndex", 0), at["endIndex"])
            for label in entry.get("labels", ())
        ]
        text, asked = entry["userInput"]["text"], entry.get("context", {}).get("requestedSlots", ())
        names = sorted((s for s in spans if s.label.endswith("_name")), key=lambda s: s.start)
        if number % 2 and (len(names) < 2 or names[-1].start - names[0].end == 1):
            spans = [span for span in spans if span not in names]
            spans += [Span("name", names[0].start, names[-1].end)] if names else []
            asked = ["name" if slot.endswith("_name") else slot for slot in asked]
            yield Utterance("table_by_name", text, tuple(spans), tuple(dict.fromkeys(asked)))
        else:
            yield Utterance("table", text, tuple(spans), tuple(dict.fromkeys(asked)))


def snips(path: Path, split: str) -> Iterator[Utterance]:
    """Yield SNIPS, with a task for each intent."""
    prefix = "/train_" if split == "train" else "/validate_"
    with ZipFile(path) as archive:
        files = [archive.read(name) for name in sorted(archive.namelist()) if prefix in name]
    for file in files:
        ((task, entries),) = json.loads(file.decode(errors="replace")).items()
        for entry in entries:
            text, spans = "", []
            for part in entry["data"]:
                if "entity" in part:
                    spans.append(Span(part["entity"], len(text), len(text) + len(part["text"])))
                text += part["text"]
            if "\N{REPLACEMENT CHARACTER}" not in text:
                yield Utterance(task, text.rstrip(), tuple(spans))


def multidogo(path: Path, split: str) -> Iterator[Utterance]:
    """Yield MultiDoGO's turns in which each word has the label that it usually has."""
    member = {"train": "train", "test": "test"}.get(split, "dev")
    with ZipFile(path) as archive:
        names = [name for name in sorted(archive.namelist()) if name.endswith(f"/{member}.tsv")]
        files = {name.split("/")[-2]: archive.read(name).decode() for name in names}
    for task, file in files.items():
        rows = [
            (row["intent"], list(zip(words, labels, strict=True)))
            for row in csv.DictReader(io.StringIO(file), delimiter="\t")
            if len(words := row["utterance"].split()) == len(labels := row["slot-labels"].split())
        ]
        counts = Counter(token for _, tokens in rows for token in tokens)
        totals = Counter(word for _, tokens in rows for word, _ in tokens)
        for intent, tokens in rows:
            if all(_is_usual(*token, counts[token], totals[token[0]]) for token in tokens):
                yield from _tagged(task, intent, tokens)


def _is_usual(word: str, label: str, count: int, total: int) -> bool:
    if label == "O":
        return not word.isdigit() and count >= max(4, 0.8 * total)
    return word.isdigit() or len(word) == 1 or count >= 0.6 * total


def _tagged(task: str, intent: str, tokens: list[tuple[str, str]]) -> Iterator[Utterance]:
    text, spans = "", []
    for label, run in groupby(tokens, key=lambda token: token[1]):
        words = " ".join(word for word, _ in run)
        if label != "O":
            spans.append(Span(label, len(text), len(text) + len(words)))
        text += f"{words} "
    text = text.rstrip()
    if spans and not _ASKS.search(re.sub(r"(?<=\w )no (?=\w*\d|is)", "", text)):
        asked = dict.fromkeys(span.label for span in spans) if intent == "contentonly" else ()
        yield Utterance(task, text, tuple(spans), tuple(asked))
    elif not spans and intent == "thankyou" and "thank" in text:
        yield Utterance(task, text, (), act="thank")
    elif not spans and intent == "openinggreeting":
        yield Utterance(task, text, ())
