"""A chat as HTML. All that came from a visitor is escaped."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from jinja2 import Environment, PackageLoader

from jodem_demo.chat import Chat
from jodem_dst.core.state import Change, Key, label

_PANELS = Environment(loader=PackageLoader(__package__, "."), autoescape=True).get_template(
    "panels.html"
)
_TYPES = {
    "user": "span, user",
    "system": "span, system",
    "copy": "copy",
    "delete": "delete",
    "value": "closed value",
}


@dataclass(frozen=True)
class Row:
    slot: str
    old: str | None
    new: str | None
    origin: str

    @property
    def status(self) -> str:
        if self.old == self.new:
            return ""
        return "new" if self.old is None else "removed" if self.new is None else "changed"


def messages(chat: Chat) -> list[dict[str, str]]:
    """Return the conversation, with the words behind each present value marked."""
    shown = []
    for number, turn in enumerate(chat.turns):
        for speaker, role, text in (
            ("system", "assistant", turn.system),
            ("user", "user", turn.user),
        ):
            spans: dict[tuple[int, int], list[str]] = {}
            for key, change in chat.origins.items():
                found = change.evidence
                if (found.turn, found.speaker) == (number, speaker):
                    spans.setdefault((found.start or 0, found.end or 0), []).append(label(key))
            if text:
                shown.append({"role": role, "content": "".join(_marked(text, spans))})
    if chat.reply:
        shown.append({"role": "assistant", "content": "".join(_marked(chat.reply, {}))})
    return shown


def _marked(text: str, spans: Mapping[tuple[int, int], list[str]]) -> Iterator[str]:
    yield '<span class="said">'
    edges = sorted({0, len(text), *(edge for span in spans for edge in span)})
    for start, end in pairwise(edges):
        words = _escape(text[start:end])
        if any(left <= start < right for left, right in spans):
            ending = (name for (_, right), names in spans.items() if right == end for name in names)
            words = f'<mark title="{_escape(", ".join(ending))}">{words}</mark>'
        yield words
    yield "</span>"


def _escape(text: str) -> str:
    """Numeric references are safe from HTML, Markdown and LaTeX alike."""
    return re.sub(r"[\x00-\x1f!-/:-@\[-`{-~\ud800-\udfff]", lambda m: f"&#{ord(m[0])};", text)


def state_panel(chat: Chat, matches: Mapping[str, int]) -> str:
    now, before = chat.partner.state, chat.previous.partner.state if chat.previous else {}
    domains: dict[str, list[Row]] = {}
    for key in {**before, **now}:
        origin = _origin(chat.origins.get(key)) if key in now else ""
        domains.setdefault(key[0], []).append(Row(key[1], before.get(key), now.get(key), origin))
    requests: list[Key] = chat.update.requests if chat.update else []
    return _render("state", domains, matches, list(map(label, requests)))


def _origin(change: Change | None) -> str:
    if change is None:
        return "set by hand"
    if change.evidence.source:
        return f"copied from {label(change.evidence.source)}"
    return f"{change.evidence.speaker}, turn {change.evidence.turn + 1}"


def decisions_panel(chat: Chat) -> str:
    return _render("decisions", chat.update, _TYPES)


def goal_panel(chat: Chat) -> str:
    return _render("goal", chat.script, len(chat.turns))


def download_link(chat: Chat) -> str:
    """The log travels in the link, so the server keeps no file of it."""
    data = base64.b64encode(f"{json.dumps(chat.to_log())}\n".encode()).decode()
    return _render("download", data if chat.turns else None)


def note(text: str) -> str:
    return _render("note", text)


def _render(panel: str, *arguments: object) -> str:
    return str(getattr(_PANELS.module, panel)(*arguments))
