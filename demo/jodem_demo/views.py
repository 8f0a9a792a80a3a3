"""A chat as HTML. The templates escape all that came from a visitor."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from jinja2 import Environment, PackageLoader

from jodem_demo.chat import Chat
from jodem_demo.transcript import Origin, Transcript
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Change, Key, Value, items_of, label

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
    old: list[str]
    new: list[str]
    origin: str

    @property
    def status(self) -> str:
        if self.old == self.new:
            return ""
        return "new" if not self.old else "removed" if not self.new else "changed"


@dataclass(frozen=True)
class Words:
    """A run of an utterance. If it is marked, `slots` names those whose evidence ends here."""

    text: str
    slots: str | None = None


def messages(chat: Chat, transcript: Transcript, about: str) -> str:
    """Show the conversation, with the words behind each present value marked."""
    present = transcript.moments[-1]
    spans: dict[tuple[int, str | None], dict[tuple[int, int], list[str]]] = {}
    for key, origin in present.origins.items():
        if key in present.state and isinstance(origin, Change):
            found = origin.evidence
            within = spans.setdefault((found.turn, found.speaker), {})
            within.setdefault((found.start or 0, found.end or 0), []).append(label(key))
    lines = [
        (number + 1, speaker, list(_marked(text, spans.get((number, speaker), {}))))
        for number, said in enumerate(transcript.turns)
        for speaker, text in (("system", said.system), ("user", said.user))
        if text
    ]
    if transcript.closing:
        lines.append((len(transcript.turns) + 1, "system", [Words(transcript.closing)]))
    return _render("chat", lines, about, None if chat.can_play else chat.script)


def _marked(text: str, spans: Mapping[tuple[int, int], list[str]]) -> Iterator[Words]:
    edges = sorted({0, len(text), *(edge for span in spans for edge in span)})
    for start, end in pairwise(edges):
        is_marked = any(left <= start < right for left, right in spans)
        ending = (name for (_, right), names in spans.items() if right == end for name in names)
        yield Words(text[start:end], ", ".join(ending) if is_marked else None)


def state_panel(transcript: Transcript, turn: int | None, matches: Mapping[str, int]) -> str:
    """Show the state after a turn, by default the last, and how that turn changed it."""
    last = len(transcript.turns)
    shown = last if turn is None else turn
    moment = transcript.moments[shown]
    before: Mapping[Key, Value] = transcript.moments[shown - 1].state if shown else {}
    domains: dict[str, list[Row]] = {domain: [] for domain, _ in transcript.slots()}
    for key in transcript.slots():
        old, new = items_of(before.get(key)), items_of(moment.state.get(key))
        if old or new:
            domains[key[0]].append(Row(key[1], old, new, _origin(moment.origins.get(key))))
    said = transcript.turns[shown - 1] if shown else None
    return _render(
        "state",
        {domain: rows for domain, rows in domains.items() if rows},
        shown if shown < last else None,
        matches,
        said and [label(key) for key in said.update.requests],
        said and said.bookings,
    )


def _origin(origin: Origin | None) -> str:
    if not isinstance(origin, Change):
        return {"hand": "by hand", "bot": "by the bot", None: ""}[origin]
    if origin.evidence.source:
        return f"copied from {label(origin.evidence.source)}"
    return f"{origin.evidence.speaker or 'user'}, turn {origin.evidence.turn + 1}"


def decisions_panel(transcript: Transcript, turn: int | None) -> str:
    shown = len(transcript.turns) if turn is None else turn
    update = transcript.turns[shown - 1].update if shown else None
    return _render("decisions", update, shown, _TYPES)


def slot_hint(schema: Schema, key: Key | None) -> str:
    """Say what the editor takes for a slot."""
    if key is None:
        return ""
    between = ", with commas between them" if schema.slots[key].kind == "list" else ""
    return _render("hint", f"Give {schema.kinds[key].takes}{between}.")


def goal_panel(chat: Chat) -> str:
    return _render("goal", chat.script, len(chat.present))


def download_link(transcript: Transcript) -> str:
    """The log travels in the link, so the server keeps no file of it."""
    return _render("download", transcript.id, transcript.turns and json.dumps(transcript.to_log()))


def note(text: str) -> str:
    return _render("note", text)


def _render(panel: str, *arguments: object) -> str:
    return str(getattr(_PANELS.module, panel)(*arguments))
