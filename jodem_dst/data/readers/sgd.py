"""SGD's files: a folder for each split, with `dialogues_NNN.json` and a `schema.json`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from pydantic import ValidationError

from jodem_dst.core.schema import Domain
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers.json_stream import JsonStream
from jodem_dst.data.readers.sources import Source, archive_members
from jodem_dst.data.readers.splits import Splits, split_name
from jodem_dst.data.sgd.dialogues import SgdDialogue
from jodem_dst.data.sgd.services import Catalogue, parse_services
from jodem_dst.errors import JodemError, invalid

_DIALOGUES = re.compile(r"dialogues_\d+\.json")
_SCHEMA = "schema.json"
_SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Part:
    """One folder of dialogues."""

    split: str | None
    schema: Source
    files: list[Source]

    def catalogue(self) -> Catalogue:
        """Read the folder's services."""
        with self.schema.open() as file:
            services = parse_services(JsonStream(file, self.schema).value(), self.schema)
        return Catalogue({service.service_name: service.to_domain() for service in services})


def find_parts(path: Path, encoding: str = "utf-8") -> list[Part]:
    """List the splits of an archive, a folder or one file. If it is not in this layout, none."""
    files = _files(path, encoding)
    shards = sorted(name for name in files if _DIALOGUES.fullmatch(name.name))
    # Deeper ones are copies under another schema, as SGD-X's scripts make them.
    depth = min((len(name.parts) for name in shards), default=0)
    folders: dict[PurePath, list[Source]] = {}
    for name in shards:
        if len(name.parts) == depth:
            folders.setdefault(name.parent, []).append(files[name])
    parts = []
    for folder, sources in folders.items():
        # MultiWOZ 2.2 has one schema, above its splits.
        schema = files.get(folder / _SCHEMA) or files.get(folder.parent / _SCHEMA)
        if schema and _has_frames(sources[0]):
            split = split_name(folder.name)
            parts.append(Part(split if split in _SPLITS else None, schema, sources))
    return sorted(parts, key=lambda part: (*_SPLITS, None).index(part.split))


def read_parts(parts: list[Part], splits: Splits) -> Iterator[Conversation]:
    """Yield each dialogue under its own services. Splits that are not wanted are not opened."""
    for part in parts:
        if not splits.wants(part.split):
            continue
        catalogue = part.catalogue()
        for source in part.files:
            with source.open() as file:
                stream = JsonStream(file, source)
                if stream.peek() != "[":
                    raise JodemError(f"{source} must hold a list of dialogues.")
                for _ in stream.members():
                    yield _read(stream.where, stream.value(), catalogue, part.split)


def services_of(path: Path, split: str | None, encoding: str = "utf-8") -> dict[str, Domain]:
    """Return the services of one split or, for None, of all. Another layout has none."""
    parts = (part for part in find_parts(path, encoding) if split_name(split) in (None, part.split))
    return {name: domain for part in parts for name, domain in part.catalogue().domains.items()}


def _read(where: str, entry: object, catalogue: Catalogue, split: str | None) -> Conversation:
    try:
        return SgdDialogue.model_validate(entry).to_conversation(catalogue, split)
    except ValidationError as error:
        raise invalid(where, error) from None
    except JodemError as error:
        raise JodemError(f"{where}: {error}") from None


def _files(path: Path, encoding: str) -> dict[PurePath, Source]:
    if path.is_file() and path.suffix.lower() == ".zip":
        return {PurePath(name): Source(path, name, encoding) for name in archive_members(path)}
    path = path.absolute()
    if path.is_dir():
        found = [file for up in ("", "*/", "*/*/") for file in path.glob(f"{up}*.json")]
        found.append(path.parent / _SCHEMA)
    else:
        found = [path, path.with_name(_SCHEMA), path.parent.parent / _SCHEMA]
    return {file: Source(file, None, encoding) for file in found if file.is_file()}


def _has_frames(source: Source) -> bool:
    with source.open() as file:
        return '"frames"' in file.read(2**16)
