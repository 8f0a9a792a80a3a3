"""Readers for corpora and logs. The tracker does not import them."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from pathlib import Path

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz.original import read_lists, read_original
from jodem_dst.data.readers.json_stream import JsonStream
from jodem_dst.data.readers.logs import read_json
from jodem_dst.data.readers.sgd import find_parts, read_parts
from jodem_dst.data.readers.sources import STDIN, Source, check_encoding, contents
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
    files = contents(path, encoding)
    only = next(iter(files.values())) if len(files) == 1 and not path.is_dir() else None
    if main := files.get("dialogues.json") or files.get("data.json") or only:
        return main, beside | files
    if path.is_dir() and "data.zip" in files:
        return locate(files["data.zip"].path, encoding)
    raise JodemError(f"{path} holds no dialogues.json or data.json. Give a corpus, or a log file.")


def read_dialogues(
    path: Path, splits: Collection[str | None] | None = None, encoding: str = "utf-8"
) -> Iterator[Conversation]:
    """Read any supported file, lazily. In `splits`, None stands for dialogues that have none."""
    source, files = locate(path, encoding)
    chosen, found = Splits(splits), False
    parts = [] if path == STDIN else find_parts(path, encoding)
    for conversation in read_parts(parts, chosen) if parts else _read(source, files, chosen):
        if conversation.turns:
            found = True
            yield conversation
    if not found:
        raise chosen.nothing_found(path if parts else source)


def _read(source: Source, files: Mapping[str, Source], splits: Splits) -> Iterator[Conversation]:
    suffix = Path(source.member or source.path).suffix.lower()
    with source.open() as file:
        head = file.read(_HEAD)
        if "\0" in head:
            raise UnicodeError  # UTF-16 with no byte-order mark is valid UTF-8.
        if _ORIGINAL.match(head):
            yield from read_original(JsonStream(file, source, head), read_lists(files), splits)
        elif suffix in (".json", ".jsonl", ".ndjson") or _JSON.match(head):
            yield from read_json(JsonStream(file, source, head), splits)
        elif head.strip():
            lines = [
                f"{line}\n" for line in (head + file.readline()).removesuffix("\n").split("\n")
            ]
            header = find_header(lines[:HEADER_WITHIN])
            is_table = suffix in (".csv", ".tsv") or (header and ":" not in lines[header[0]])
            read = read_table if is_table else read_transcript
            yield from (d for d in read(chain(lines, file), source) if splits.wants(None))
