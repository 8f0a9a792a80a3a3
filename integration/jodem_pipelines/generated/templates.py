"""ConvLab's user templates, and the screen that keeps held-out utterances out of training."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from jodem_dst.data.dialogues import Conversation
from jodem_dst.errors import JodemError
from jodem_pipelines.setup.install import convlab_root

PLACEHOLDER = re.compile(r"#[A-Z]+-[A-Z]+-[A-Z]+#")


def squash(text: str) -> str:
    """Reduce text to what tokenising and typing leave alike."""
    return re.sub("[^a-z0-9]", "", text.lower())


@dataclass(frozen=True)
class Template:
    act: str
    slots: tuple[str, ...]
    text: str


def user_templates(mode: str) -> Iterator[Template]:
    """Yield the `auto` or the `manual` templates."""
    root = convlab_root()
    if root is None:
        raise JodemError("ConvLab is not installed. Run `jodem setup-convlab`.")
    path = root / "convlab/nlg/template/multiwoz" / f"{mode}_user_template_nlg.json"
    for act, by_slots in json.loads(path.read_text("utf-8")).items():
        for slots, texts in by_slots.items():
            yield from (Template(act, tuple(slots.strip(";").split(";")), text) for text in texts)


class HeldOut:
    """The utterances of the validation and test splits."""

    def __init__(self, conversations: Iterable[Conversation]) -> None:
        turns = [turn for conversation in conversations for turn in conversation.turns]
        self._texts = {squash(text) for turn in turns for text in (turn.user, turn.system)} - {""}
        self._lines = "\n".join(["", *self._texts, ""])

    def has(self, text: str) -> bool:
        """Say whether `text` is one of them, whatever stands in its placeholders."""
        first, *rest = map(squash, PLACEHOLDER.split(text))
        if not rest:
            return first in self._texts
        pattern = "\n" + ".{1,30}".join([first, *rest]) + "\n"
        return re.search(pattern, self._lines) is not None
