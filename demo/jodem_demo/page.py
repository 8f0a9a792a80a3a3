"""The Gradio page: its layout, and what each control does to the visitor's chat.

The chat lies in a hidden box, which every request carries and the browser stores.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import gradio as gr

from jodem_demo import views
from jodem_demo.chat import Chat
from jodem_demo.host import OWN, TOWN, Host
from jodem_demo.transcript import Transcript
from jodem_dst.core.state import Key, label
from jodem_dst.errors import JodemError

OPENERS = {
    "A plain request": ["I'd like a cheap Italian restaurant in the centre."],
    "A correction": [
        "I need a train from Cambridge to Norwich on Friday.",
        "Sorry, not Friday, Saturday. Leaving after 5 pm.",
    ],
    "A co-reference": [
        "I am staying at the Ashley Hotel.",
        "I want to have dinner at Midsummer House.",
        "Get me a taxi from the hotel to the restaurant.",
    ],
    "A place in no database": ["Do you know a restaurant called The Purple Walrus?"],
}
_HEADING = """<h1>JoDeM</h1>
<p>It reads each turn and keeps the user's goal as (domain, slot, value).
The marked words are where each value came from.</p>
<p id="unsaved" class="note" hidden>This browser's storage is off or full, so a reload would lose
the dialogue. Download it.</p>"""
_LATEST = "latest"

Shown = dict[Any, Any]
"""New values, by component."""


class Page:
    def __init__(self, host: Host) -> None:
        self._host = host
        with gr.Blocks(title="JoDeM", analytics_enabled=False) as self.blocks:
            self._saved = gr.Textbox(visible=False)
            gr.HTML(_HEADING, padding=False)
            with gr.Row():
                with gr.Column(scale=6, min_width=280):
                    self._lay_out_chat()
                with gr.Column(scale=5, min_width=280):
                    self._lay_out_schemas()
                    self._lay_out_panels()
            self._connect()

    def _lay_out_chat(self) -> None:
        self._messages = gr.HTML(
            elem_id="chat", padding=False, js_on_load="watch('value', () => jodem.reveal())"
        )
        self._note = _alert("note")
        self._system = gr.Textbox(
            label="The system said", visible=False, max_lines=1, elem_id="system"
        )
        self._user = gr.Textbox(
            label="Your message", max_lines=1, submit_btn="Send", autofocus=True
        )
        with gr.Row(elem_classes="buttons"):
            self._undo, self._restart = _button("Undo"), _button("Start over")
            self._download = gr.HTML(elem_id="download", padding=False, min_width=80)
        with gr.Row(visible=False, elem_classes="buttons") as self._simulation:
            self._simulate, self._next = _button("New simulated user"), _button("Next turn")
        with gr.Row(visible=False, elem_classes="buttons") as self._openers_row:
            self._openers = [gr.Button(name, size="sm", min_width=130) for name in OPENERS]
        self._goal = gr.HTML(elem_id="goal", elem_classes="panel", padding=False)
        self._both = gr.Checkbox(label="Type both sides, with no bot", container=False)

    def _lay_out_schemas(self) -> None:
        host = self._host
        with gr.Group(visible=host.takes_schemas):
            names = [host.first, *host.examples, OWN]
            self._schema = gr.Radio(names, value=host.first, label="Schema", elem_id="schemas")
            with gr.Accordion("Edit or paste a schema", open=False) as self._schema_editor:
                self._text = gr.Textbox(
                    label="The schema, as JSON", lines=10, max_lines=14, elem_id="schema-text"
                )
                self._schema_error = _alert("schema-error")
                self._use = _button("Use this schema")

    def _lay_out_panels(self) -> None:
        self._state = gr.HTML(elem_id="state", elem_classes="panel", container=True, padding=True)
        with gr.Accordion("Edit the state", open=False):
            with gr.Row():
                self._turn = gr.Dropdown([_LATEST], label="After turn", min_width=110)
                self._slot = gr.Dropdown([], label="Slot", min_width=200, scale=2)
                self._value = gr.Textbox(label="Value", max_lines=1, min_width=200, scale=2)
            self._hint = gr.HTML(elem_id="hint", elem_classes="panel", padding=False)
            self._edit_error = _alert("edit-error")
            with gr.Row(elem_classes="buttons"):
                self._set, self._clear = _button("Set slot"), _button("Clear slot")
        self._decisions = gr.HTML(
            elem_id="decisions", elem_classes="panel", container=True, padding=True
        )

    def _connect(self) -> None:
        host, editor = self._host, [self._turn, self._slot]
        self._on([self.blocks.load], self._show, js="() => [jodem.load()]")
        self._on([self._user.submit, self._system.submit], self._say, [self._user, self._system])
        self._on([self._undo.click], self._doing(Chat.undo))
        self._on([self._restart.click], self._doing(host.start_over))
        self._on([self._simulate.click], self._doing(host.simulate))
        self._on([self._next.click], self._doing(Chat.play))
        for button, texts in zip(self._openers, OPENERS.values(), strict=True):
            self._on([button.click], self._doing(lambda c, t=texts: reduce(host.say, t, c)))
        self._on([self._both.input], self._switch, [self._both])
        self._on([self._schema.input], self._choose, [self._schema])
        self._on([self._use.click], self._doing(host.paste), [self._text], self._schema_error)
        self._on([self._turn.select, self._slot.select], self._look, editor, self._edit_error)
        self._on([self._clear.click], self._edit, editor, self._edit_error)
        setting = [self._set.click, self._value.submit]
        self._on(setting, self._edit, [*editor, self._value], self._edit_error)

    def _on(
        self,
        triggers: Sequence[Any],
        action: Callable[..., Shown],
        fields: Sequence[Any] = (),
        alert: gr.HTML | None = None,
        js: str | None = None,
    ) -> None:
        """Run `action` on the chat and the `fields`, and show its error in `alert`."""
        alerts = [self._note, self._schema_error, self._edit_error]

        def respond(saved: str | None, *values: Any) -> Shown:
            try:
                chat = Chat.read(saved) if saved else self._host.new_chat()
                self._host.setting(chat.opening)
            except JodemError as error:  # What is stored stays until the visitor does something.
                fresh = self._show(self._host.new_chat())
                return fresh | {self._saved: "", self._note: views.note(str(error))}
            shown = dict.fromkeys(alerts, "")
            try:
                return shown | action(chat, *("" if value is None else value for value in values))
            except JodemError as error:  # What was typed stays in its box.
                return shown | {alert or self._note: views.note(str(error))}

        outputs = [self._saved, self._messages, self._state, self._decisions, self._goal]
        outputs += [self._download, self._undo, self._next, self._simulation, self._openers_row]
        outputs += [self._both, self._system, self._user, self._schema, self._schema_editor]
        outputs += [self._text, self._turn, self._slot, self._value, self._hint, *alerts]
        is_say = action == self._say
        gr.on(
            triggers,
            respond,
            [self._saved, *fields],
            outputs,
            js=js,
            api_name="say" if is_say else None,
            api_visibility="undocumented" if is_say else "private",
            show_progress="hidden",
            # Gradio would check a choice against a list that a restarted server has forgotten.
            preprocess=False,
            # One action at a time: each takes milliseconds, and the simulator is not thread-safe.
            concurrency_id="chat",
            concurrency_limit=1,
        ).success(None, self._saved, js="(chat) => jodem.save(chat)", api_visibility="private")

    def _doing(self, action: Callable[..., Chat]) -> Callable[..., Shown]:
        def act(old: Chat, *values: str) -> Shown:
            new = action(old, *values)
            return self._show(new) if new.opening != old.opening else self._show_dialogue(new)

        return act

    def _say(self, chat: Chat, user: str, system: str) -> Shown:
        shown = self._show_dialogue(self._host.say(chat, user, system))
        return shown | {self._user: "", self._system: ""}

    def _switch(self, chat: Chat, both_sides: bool) -> Shown:
        chat = chat.model_copy(update={"both_sides": bool(both_sides)})
        return self._show_dialogue(chat) | self._show_sides(chat)

    def _choose(self, chat: Chat, name: str) -> Shown:
        if name != OWN:
            return self._doing(self._host.choose)(chat, name)
        return {self._schema_editor: gr.update(open=True)}

    def _look(self, chat: Chat, turn: str, slot: str) -> Shown:
        schema = self._host.setting(chat.opening).tracker.schema
        hint = views.slot_hint(schema, self._keys(chat).get(slot))
        return self._show_dialogue(chat, _number(turn)) | {self._hint: hint}

    def _edit(self, chat: Chat, turn: str, slot: str, value: str | None = None) -> Shown:
        if slot not in (keys := self._keys(chat)):
            raise JodemError("Choose a slot from the list.")
        if value is not None and not value.strip():
            raise JodemError("Type a value, or press Clear slot.")
        chat = self._host.edit(chat, keys[slot], value, _number(turn))
        return self._show_dialogue(chat, _number(turn)) | {self._value: ""}

    def _keys(self, chat: Chat) -> dict[str, Key]:
        return {label(key): key for key in self._host.setting(chat.opening).tracker.schema.keys}

    def _show(self, chat: Chat) -> Shown:
        """Show another dialogue, which may have another schema."""
        host, opening, slots = self._host, chat.opening, list(self._keys(chat))
        text = host.schema_text(opening) or next(iter(host.examples.values()), "")
        return (
            self._show_dialogue(chat)
            | self._show_sides(chat)
            | {
                self._schema: opening.schema_name,
                self._text: text,
                self._slot: gr.update(choices=slots, value=None),
                self._hint: "",
                self._simulation: gr.update(visible=bool(host.setting(opening).town)),
            }
        )

    def _show_sides(self, chat: Chat) -> Shown:
        has_bot = bool(self._host.setting(chat.opening).bot)
        return {
            self._both: gr.update(value=chat.both_sides, visible=has_bot),
            self._system: gr.update(value="", visible=chat.both_sides or not has_bot),
        }

    def _show_dialogue(self, chat: Chat, turn: int | None = None) -> Shown:
        setting, transcript = self._host.setting(chat.opening), Transcript(chat)
        turn = turn if turn in range(1, len(transcript.turns)) else None
        state = transcript.moments[turn or -1].state
        is_alone = setting.bot and chat.both_sides
        about = "Type what the system said, and what the user said." if is_alone else setting.about
        has_openers = chat.opening.schema_name == TOWN and not chat.present
        turns = [_LATEST, *map(str, range(len(transcript.turns) - 1, 0, -1))]
        return {
            self._saved: chat.model_dump_json(),
            self._messages: views.messages(chat, transcript, about),
            self._state: views.state_panel(
                transcript, turn, setting.town.directory.matches(state) if setting.town else {}
            ),
            self._decisions: views.decisions_panel(transcript, turn),
            self._goal: views.goal_panel(chat),
            self._download: views.download_link(transcript),
            self._turn: gr.update(choices=turns, value=str(turn or _LATEST)),
            self._openers_row: gr.update(visible=has_openers),
            self._undo: gr.update(interactive=chat.can_undo),
            self._next: gr.update(interactive=chat.can_play),
        }


def _number(turn: str) -> int | None:
    return int(turn) if str(turn).isdecimal() else None


def _button(text: str) -> gr.Button:
    return gr.Button(text, size="md", min_width=80)


def _alert(name: str) -> gr.HTML:
    return gr.HTML(elem_id=name, elem_classes="alert", padding=False)
