"""All that a visitor has done, as the versioned data that the browser stores.

A chat is a list of steps, so to undo anything is to drop the last one.
"""

from typing import Annotated, Any, Literal
from uuid import uuid4

from pydantic import BaseModel, Field, ValidationError

from jodem_dst.core.records import Record
from jodem_dst.core.state import Key, Update, Value
from jodem_dst.errors import JodemError

VERSION = 1
_DIALOGUES_KEPT = 4
"""The present one, and those that Undo can bring back."""


class Said(Record):
    """A user turn, the system's words around it, and all that is needed to go on from it."""

    kind: Literal["said"] = "said"
    system: str
    user: str
    reply: str
    update: Update
    state: dict[str, dict[str, Value]]
    """The update's state, with the bot's own changes."""
    snapshot: dict[str, Any]
    notes: dict[str, Any]
    bookings: list[str] = []


class Line(Record):
    """A system line that the visitor typed, with no user turn after it yet."""

    kind: Literal["line"] = "line"
    text: str


class Edit(Record):
    """A correction of the state after the user turn `turn`, which counts from 1."""

    kind: Literal["edit"] = "edit"
    turn: int = Field(ge=0)
    key: Key
    value: Value | None
    snapshot: dict[str, Any]


class Script(Record):
    """A simulated user's whole dialogue, which is shown a turn at a time."""

    goal: list[tuple[str, str, str]]
    """Rows of a domain, what the user does in it, and the slots."""
    turns: list[Said]
    success: bool
    failures: list[str]


class Opening(Record):
    """The start of a dialogue, under the schema that is named or else pasted."""

    kind: Literal["opening"] = "opening"
    id: str = Field(default_factory=lambda: f"demo-{uuid4().hex[:12]}")
    schema_name: str
    pasted: str = ""
    script: Script | None = None


Step = Annotated[Opening | Said | Line | Edit, Field(discriminator="kind")]


class _Versioned(BaseModel):
    version: int


class Chat(Record):
    version: int = VERSION
    steps: tuple[Step, ...]
    both_sides: bool = False
    """Whether the visitor has sent the bot away."""

    @classmethod
    def read(cls, saved: str) -> "Chat":
        try:
            if _Versioned.model_validate_json(saved).version > VERSION:
                raise JodemError("The saved dialogue is from a newer release. Upgrade jodem-dst.")
            chat = cls.model_validate_json(saved)
        except ValidationError:
            chat = None
        if not (chat and chat.steps and isinstance(chat.steps[0], Opening)):
            raise JodemError("The saved dialogue is damaged, so this is a new one.")
        return chat

    @property
    def opening(self) -> Opening:
        return next(step for step in reversed(self.steps) if isinstance(step, Opening))

    @property
    def present(self) -> tuple[Step, ...]:
        """The steps since the last opening."""
        return self.steps[self._openings()[-1] + 1 :]

    def then(self, *steps: Step) -> "Chat":
        return self.model_copy(update={"steps": (*self.steps, *steps)})

    def begin(self, opening: Opening) -> "Chat":
        """Start another dialogue. An empty one is not worth an Undo, unless it holds a schema."""
        is_empty = not self.present and self.opening.pasted in ("", opening.pasted)
        chat = self.model_copy(update={"steps": self.steps[: -1 if is_empty else None]})
        chat = chat.then(opening)
        oldest = chat._openings()[-_DIALOGUES_KEPT:][0]
        return chat.model_copy(update={"steps": chat.steps[oldest:]})

    @property
    def can_undo(self) -> bool:
        return len(self.steps) > 1

    def undo(self) -> "Chat":
        """Take back a step. A simulated user's first turn goes with its opening."""
        steps = self.steps[:-1] or self.steps
        last = steps[-1]
        if isinstance(last, Opening) and last.script:
            steps = steps[:-1] or (Opening(schema_name=last.schema_name),)
        return self.model_copy(update={"steps": steps})

    @property
    def script(self) -> Script | None:
        """The simulated user's, until the visitor takes over."""
        script, present = self.opening.script, list(self.present)
        return script if script and present == script.turns[: len(present)] else None

    @property
    def can_play(self) -> bool:
        script = self.script
        return script is not None and len(self.present) < len(script.turns)

    def play(self) -> "Chat":
        """Show the simulated user's next turn."""
        script = self.script
        return self.then(script.turns[len(self.present)]) if script and self.can_play else self

    def _openings(self) -> list[int]:
        return [at for at, step in enumerate(self.steps) if isinstance(step, Opening)]
