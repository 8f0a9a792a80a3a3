"""JSON values read one at a time, each with its line, so that memory does not grow with a file."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from jodem_dst.errors import JodemError

MAX_NESTING = 100
MAX_VALUE = 64 * 2**20
"""In characters, for one dialogue."""
_CHUNK = 2**18
_BLANK = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


class JsonStream:
    """A cursor in a JSON text. The standard decoder does the parsing."""

    def __init__(self, file: IO[str], name: object, head: str = "") -> None:
        self._file, self._name = file, name
        self._text, self._at, self._line = head, 0, 1
        self.offset = 0
        """How many characters lie behind the cursor."""

    @property
    def where(self) -> str:
        """The place of the next value."""
        self.peek()
        return f"{self._name}, line {self._line}"

    def peek(self) -> str:
        """Return the next character that is not white space, or nothing at the end."""
        while True:
            blank = _BLANK.match(self._text, self._at)
            self._move(blank.end() if blank else self._at)
            if self._at < len(self._text) or not self._extend():
                return self._text[self._at : self._at + 1]

    def value(self) -> Any:
        where, start = self.where, self.offset
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise _too_deep(where) from None
            except json.JSONDecodeError as error:
                # No token spans lines, so a fault before the last line break is a real one.
                is_cut = "\n" not in self._text[error.pos :]
                if is_cut and len(self._text) - self._at > MAX_VALUE:
                    raise _too_large(where) from None
                if not (is_cut and self._extend()):
                    self._move(min(error.pos, len(self._text.rstrip())))
                    raise self._malformed(error.msg) from None
            except ValueError:
                raise self._malformed("A number is too long") from None
            else:
                # A number at the end of what has been read may go on, as "1e+" does.
                if isinstance(value, int | float) and end + 3 > len(self._text) and self._extend():
                    continue
                self._move(end)
                self.check_size(start, where)
                return value

    def key(self) -> str:
        """Read the name of an object's member, and its colon."""
        if self.peek() != '"':
            raise self._malformed("Expecting a name in double quotes")
        name = str(self.value())
        self.skip(":")
        return name

    def check_size(self, start: int, where: str) -> None:
        """Raise if the dialogue that began at the offset `start` is past the limit."""
        if self.offset - start > MAX_VALUE:
            raise _too_large(where)

    def members(self) -> Iterator[None]:
        """Step through the array or object that begins here. The caller reads each member."""
        closing = "]" if self.peek() == "[" else "}"
        self._move(self._at + 1)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.skip(",")
        self._move(self._at + 1)

    def skip(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._malformed(f"Expecting {mark!r}")
        self._move(self._at + 1)

    def _malformed(self, reason: str) -> JodemError:
        return JodemError(f"{self._name}, line {self._line}: not valid JSON ({reason}). Mend it.")

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self.offset += to - self._at
        self._at = to

    def _extend(self) -> bool:
        held = len(self._text) - self._at
        more = self._file.read(max(_CHUNK, min(held, MAX_VALUE - held)))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)


def check_nesting(value: Any, where: str) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise _too_deep(where)


def _too_large(where: str) -> JodemError:
    return JodemError(f"{where}: one dialogue is over {MAX_VALUE:,} characters. Split it.")


def _too_deep(where: str) -> JodemError:
    return JodemError(f"{where}: the JSON nests more than {MAX_NESTING} levels deep. Flatten it.")
