"""Readers for corpora and logs. The tracker does not import them."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz.original import read_original
from jodem_dst.data.readers.json_stream import MAX_VALUE, JsonStream
from jodem_dst.data.readers.logs import read_json
from jodem_dst.data.readers.sgd import find_parts, read_parts
from jodem_dst.data.readers.sources import STDIN, Source, check_encoding, contents
from jodem_dst.data.readers.speakers import USUAL, Speakers
from jodem_dst.data.readers.splits import Splits
from jodem_dst.data.readers.tables import HEADER_WITHIN, find_header, read_table
from jodem_dst.data.readers.transcripts import read_transcript
from jodem_dst.errors import JodemError

_HEAD = 2**16
_JSON = re.compile(r'\s*(\{|\[\s*([\[\]{"]|$))')
_ORIGINAL = re.compile(r'\s*\{\s*"[^"]+"\s*:\s*\{\s*"(goal|new_goal|log)"')


def locate(path: Path, encoding: str = "utf-8") -> tuple[Source, dict[str, Source]]:
    """Return the file that holds the dialogues, and the files that come with it."""
    check_encoding(encoding)
    if path == STDIN:
        return Source(path, None, encoding), {}
    if not path.exists():
        raise JodemError(f"{path} does not exist. Check the path.")
    if parts := find_parts(path, encoding):
        return parts[0].files[0], {}
    beside = {p.name: Source(p, None, encoding) for p in path.parent.glob("*ListFile*")}
    if not path.is_dir() and path.suffix.lower() != ".zip":
        ontology = path.with_name("ontology.json")
        if path.name == "dialogues.json" and ontology.exists():
            beside[ontology.name] = Source(ontology, None, encoding)
        return Source(path, None, encoding), beside
    named = contents(path, encoding)
    files = {name: sources[0] for name, sources in named.items()}
    only = next(iter(named.values())) if len(named) == 1 and not path.is_dir() else None
    if found := named.get("dialogues.json") or named.get("data.json") or only:
        main, *others = found
        # Below a corpus's own file there may be copies, which its scripts have made.
        is_corpus = any(name == "ontology.json" or "ListFile" in name for name in files)
        if others and not (is_corpus and others[0].depth > main.depth):
            raise JodemError(
                f"{path} holds several files of dialogues: {main} and {others[0]}. "
                "Give one of them, unpacked."
            )
        return main, beside | files
    if path.is_dir() and "data.zip" in files:
        return locate(files["data.zip"].path, encoding)
    raise JodemError(f"{path} holds no dialogues.json or data.json. Give a corpus, or a log file.")


def read_dialogues(
    path: Path,
    splits: Collection[str | None] | None = None,
    encoding: str = "utf-8",
    speakers: Speakers = USUAL,
) -> Iterator[Conversation]:
    """Read any supported file, lazily. In `splits`, None stands for dialogues that have none."""
    source, files = locate(path, encoding)
    chosen, found = Splits(splits), False
    parts = [] if path == STDIN else find_parts(path, encoding)
    is_corpus = bool(parts) or "ontology.json" in files
    stream = read_parts(parts, chosen) if parts else _read(source, files, chosen, speakers)
    for conversation in stream:
        if conversation.turns:
            found = True
            yield replace(conversation, is_corpus=True) if is_corpus else conversation
    if not found:
        raise chosen.nothing_found(path if parts else source)


def _read(
    source: Source, files: Mapping[str, Source], splits: Splits, speakers: Speakers
) -> Iterator[Conversation]:
    with source.open() as file:
        head = file.read(_HEAD)
        if "\0" in head[:8]:
            raise UnicodeError  # UTF-16 with no byte-order mark is valid UTF-8.
        if "\0" in head:
            line = head.count("\n", 0, head.index("\0")) + 1
            raise JodemError(
                f"{source}, line {line}: a NUL character. Remove it, or name the file's --encoding."
            )
        if _ORIGINAL.match(head):
            yield from read_original(JsonStream(file, source, head), source, files, splits)
        elif source.suffix in (".json", ".jsonl", ".ndjson") or _JSON.match(head):
            yield from read_json(JsonStream(file, source, head), splits, speakers)
        elif head.strip():
            lines = _lines(head, file, source)
            first = list(islice(lines, HEADER_WITHIN))
            header = find_header(first)
            has_header = header and header.known > 1 and ":" not in first[header.line]
            read = (
                read_table if has_header or source.suffix in (".csv", ".tsv") else read_transcript
            )
            dialogues = read(chain(first, lines), source, speakers)
            yield from (dialogue for dialogue in dialogues if splits.wants(dialogue.split))


def _lines(head: str, file: IO[str], source: Source) -> Iterator[str]:
    """Yield the lines of a file from which `head` has been read."""
    next_line = partial(file.readline, MAX_VALUE + 1)
    first = (f"{line}\n" for line in (head + next_line()).removesuffix("\n").split("\n"))
    for number, line in enumerate(chain(first, iter(next_line, "")), 1):
        if len(line) > MAX_VALUE:
            raise JodemError(f"{source}, line {number}: over {MAX_VALUE:,} characters. Shorten it.")
        yield line
