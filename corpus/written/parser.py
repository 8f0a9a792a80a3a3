"""The lines of a file of written dialogues."""

from pathlib import Path
from typing import Any, get_args

from corpus.written.labels import Labels
from jodem_dst.core.schema import Kind, Schema
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz import multiwoz_schema


class Parser:
    """Reads files into `conversations`, and notes in `faults` each line that breaks a rule."""

    def __init__(self) -> None:
        self.conversations: list[Conversation] = []
        self.faults: list[str] = []
        self._definitions: dict[str, dict[str, Any]] = {}
        self._schemas: dict[str, Schema] = {}
        self._name = ""
        self._start()

    def read(self, path: Path) -> None:
        """Add one file."""
        self._name = ""
        for number, line in enumerate([*path.read_text("utf-8-sig").splitlines(), ""], 1):
            try:
                self._line(line.strip(), f"{path.stem}-{number}")
            except ValueError as error:
                self.faults.append(f"{path.name}:{number}: {error}")

    def _start(self) -> None:
        self._id = self._speaker = self._system = ""
        self._turns: list[Turn] = []
        self._labels: Labels | None = None

    def _line(self, line: str, place: str) -> None:
        word, _, rest = line.partition(" ")
        if not line or word in ("schema", "use"):
            self._end_dialogue()
            if line:
                self._choose(rest, is_new=word == "schema")
        elif not self._name:
            raise ValueError("a file starts with `schema NAME` or `use NAME`")
        elif word in ("domain", "-", "requests:"):
            self._define(word, rest)
        elif word in ("U:", "S:"):
            self._say(word, rest, place)
        elif word == "=" and self._labels:
            for label in rest.split("; "):
                self._labels.add(label.strip())
        else:
            raise ValueError("not a line of the format")

    def _choose(self, name: str, *, is_new: bool) -> None:
        if is_new == (name in self._definitions):
            raise ValueError(f"the schema {name} is {'defined twice' if is_new else 'unknown'}")
        self._name = name
        self._definitions.setdefault(name, {})

    def _define(self, word: str, rest: str) -> None:
        domains = self._definitions[self._name]
        if self._name in self._schemas:
            raise ValueError("a schema comes whole, before its dialogues")
        if word == "domain":
            name, description = rest.split(": ", 1)
            domains[name] = {"description": description, "slots": {}}
        elif not domains:
            raise ValueError("a `domain` line comes first")
        elif word == "requests:":
            domains[next(reversed(domains))]["requests"] = rest.split(", ")
        else:
            name, kind, description = (part.strip() for part in rest.split("|"))
            kind, _, values = kind.partition(": ")
            if kind not in get_args(Kind) or bool(values) != (kind == "closed"):
                raise ValueError(f"bad kind {kind!r}")
            domains[next(reversed(domains))]["slots"][name] = {
                "kind": kind,
                "description": description,
                "values": values.split(", ") if values else [],
            }

    def _say(self, speaker: str, text: str, place: str) -> None:
        if speaker == self._speaker:
            raise ValueError("speakers must alternate")
        self._end_turn()
        self._id, self._speaker = self._id or place, speaker
        if speaker == "S:":
            self._system = text
            return
        if self._name not in self._schemas:
            definition = {"name": self._name, "domains": self._definitions[self._name]}
            self._schemas[self._name] = Schema.model_validate(definition)
        self._labels = Labels(self._schemas[self._name], self._turns, self._system, text)

    def _end_turn(self) -> None:
        if self._labels:
            self._turns.append(self._labels.turn())
        self._labels = None

    def _end_dialogue(self) -> None:
        self._end_turn()
        if self._turns:
            schema = multiwoz_schema() if self._name == "multiwoz" else self._schemas[self._name]
            self.conversations.append(Conversation(self._id, tuple(self._turns), schema=schema))
        self._start()
