"""Files, standard input and the members of archives, opened as UTF-8 or a named encoding."""

import codecs
import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from jodem_dst.errors import JodemError

MAX_UNPACKED = 2 * 2**30
"""In bytes. The largest MultiWOZ archive unpacks to about a quarter of this."""
STDIN = Path("-")
_NOT_TEXT = {
    **dict.fromkeys(
        [".xlsx", ".xlsm", ".xls", ".ods", ".numbers"], "a spreadsheet. Save it as CSV in UTF-8"
    ),
    **dict.fromkeys([".docx", ".doc", ".odt", ".rtf", ".pdf"], "a document. Save it as plain text"),
    **dict.fromkeys([".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"], "an archive. Unpack it"),
    ".parquet": "a Parquet table. Save it as JSON Lines or CSV",
}


@dataclass(frozen=True)
class Source:
    """A text file: `path` itself, or its `member` if it is an archive."""

    path: Path
    member: str | None = None
    encoding: str = "utf-8"

    def __str__(self) -> str:
        if self.path == STDIN:
            return "standard input"
        return f"{self.path} ({self.member})" if self.member else str(self.path)

    @property
    def depth(self) -> int:
        return len(Path(self.member or self.path).parts)

    @property
    def suffix(self) -> str:
        """The suffix that tells the format: `.csv` for `log.csv.gz`."""
        return Path(str(self.member or self.path).lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        if self.suffix in _NOT_TEXT:
            raise JodemError(f"{self} is {_NOT_TEXT[self.suffix]}.")
        try:
            codec = codecs.lookup(self.encoding).name
            with self._open_bytes() as raw:
                is_packed = str(self.member or self.path).lower().endswith(".gz")
                unpacked = gzip.GzipFile(fileobj=raw) if is_packed else raw
                yield io.TextIOWrapper(unpacked, "utf-8-sig" if codec == "utf-8" else codec)
        except UnicodeError:
            if self.member is None and self.path.is_file() and zipfile.is_zipfile(self.path):
                raise JodemError(
                    f"{self} is a spreadsheet or a zip archive, whatever its name says. "
                    "Save it as CSV in UTF-8, or end its name with .zip."
                ) from None
            raise JodemError(
                f"{self} is not {self.encoding.upper()} text. "
                "Name its encoding with --encoding, such as cp1252 or utf-16."
            ) from None
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise JodemError(f"{self} is damaged ({error}). Download it again.") from None
        except OSError as error:
            raise JodemError(f"Cannot read {self}: {error.strerror}. Check the path.") from None

    @contextmanager
    def _open_bytes(self) -> Iterator[IO[bytes]]:
        if self.path == STDIN:
            yield sys.stdin.buffer
        elif self.member is None:
            with self.path.open("rb") as file:
                yield file
        else:
            with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as file:
                yield file


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except LookupError:
        raise JodemError(f"Unknown --encoding {encoding!r}. Try cp1252 or utf-16.") from None


def contents(path: Path, encoding: str) -> dict[str, list[Source]]:
    """List the files of a folder or an archive by name, the upper ones first."""
    if path.is_dir():
        found = [p for pattern in ("*", "*/*") for p in sorted(path.glob(pattern)) if p.is_file()]
        listed = [(file.name, Source(file, None, encoding)) for file in found]
    else:
        names = sorted(archive_members(path), key=lambda name: name.count("/"))
        listed = [(PurePosixPath(name).name, Source(path, name, encoding)) for name in names]
    files: dict[str, list[Source]] = {}
    for name, source in listed:
        if name != ".DS_Store":
            files.setdefault(name, []).append(source)
    return files


def archive_members(path: Path) -> list[str]:
    """List the files of a zip archive, or raise if it cannot safely be read."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except zipfile.BadZipFile:
        raise JodemError(f"{path} is not a whole zip archive. Download it again.") from None
    # The reader stops at the size that a member declares, so this bounds what is unpacked.
    if sum(member.file_size for member in members) > MAX_UNPACKED:
        raise JodemError(
            f"{path} unpacks to more than {MAX_UNPACKED // 2**30} GiB, the limit for an archive. "
            "Unpack it yourself, and give the folder."
        )
    if any(member.flag_bits & 1 for member in members):
        raise JodemError(f"{path} is encrypted. Unpack it yourself, and give the folder.")
    return [m.filename for m in members if not (m.is_dir() or m.filename.startswith("__MACOSX/"))]
