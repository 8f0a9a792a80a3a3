"""The Gradio page: its layout, and what each control does to the visitor's chat."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import reduce
from typing import TYPE_CHECKING, Any

import gradio as gr

from jodem_demo import views
from jodem_demo.chat import Chat, Listener, check_length
from jodem_dst.core.state import label
from jodem_dst.errors import JodemError
from jodem_dst.tracker import Tracker

if TYPE_CHECKING:
    from jodem_demo.bot import Pipeline

IDLE_SECONDS = 3600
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
The marked words are where each value came from.</p>"""
_FREED = "Your dialogue was idle for an hour, so it was freed. This is a new one."


class Page:
    """With no `pipeline`, the visitor types both sides, and `notice` says why."""

    def __init__(
        self,
        tracker: Tracker,
        pipeline: "Pipeline | None",
        notice: str = "",
        now: datetime | None = None,
    ) -> None:
        self._blank, self._pipeline = Listener(tracker.start(now)), pipeline
        schema = tracker.schema
        self._keys = {label(key): key for key in schema.keys}
        self._has_openers = schema.name == "multiwoz"
        with gr.Blocks(title="JoDeM", analytics_enabled=False) as self.blocks:
            self._chat = gr.State(time_to_live=IDLE_SECONDS)
            gr.HTML(_HEADING + views.note(notice), padding=False)
            with gr.Row():
                with gr.Column(scale=6, min_width=300):
                    self._lay_out_chat()
                with gr.Column(scale=5, min_width=300):
                    self._lay_out_panels()
            self._connect()

    def _lay_out_chat(self) -> None:
        self._messages = gr.Chatbot(
            show_label=False,
            height=500,
            buttons=[],
            latex_delimiters=[],
            group_consecutive_messages=False,
            placeholder="Type a message, or try an example below.",
            elem_id="chat",
        )
        self._note = gr.HTML(elem_id="note", padding=False)
        self._system = gr.Textbox(label="The system said", visible=not self._pipeline, max_lines=1)
        self._user = gr.Textbox(
            label="Your message", max_lines=1, submit_btn="Send", autofocus=True
        )
        with gr.Row(visible=self._has_openers) as self._openers_row:
            self._openers = [gr.Button(name, size="sm", min_width=130) for name in OPENERS]
        with gr.Row():
            self._undo = gr.Button("Undo turn", size="md", min_width=90)
            self._restart = gr.Button("Start over", size="md", min_width=90)
            with gr.Column(min_width=90):
                self._download = gr.HTML(elem_id="download", padding=False)

    def _lay_out_panels(self) -> None:
        self._state, self._decisions = (
            gr.HTML(elem_id=name, elem_classes="panel", container=True, padding=True)
            for name in ("state", "decisions")
        )
        with gr.Accordion("Edit the state", open=False):
            with gr.Row():
                self._slot = gr.Dropdown(list(self._keys), label="Slot", min_width=220)
                self._value = gr.Textbox(label="Value", max_lines=1, min_width=120)
            with gr.Row():
                self._set = gr.Button("Set slot", size="md", min_width=90)
                self._clear = gr.Button("Clear slot", size="md", min_width=90)
        with gr.Accordion("Simulated user", open=False, visible=bool(self._pipeline)):
            self._goal = gr.HTML(elem_id="goal", elem_classes="panel", padding=False)
            with gr.Row():
                self._simulate = gr.Button("New simulated user", size="md", min_width=90)
                self._next = gr.Button("Next turn", size="md", min_width=90)

    def _connect(self) -> None:
        self._on([self.blocks.load, self._restart.click, self._messages.clear], None)
        self._on([self._undo.click], Chat.undo)
        self._on([self._next.click], Chat.play)
        self._on([self._simulate.click], self._with_simulated_user)
        self._on([self._user.submit], Chat.say, [self._user, self._system], name="say")
        self._on([self._set.click, self._value.submit], self._edit, [self._slot, self._value])
        self._on([self._clear.click], self._edit, [self._slot])
        for button, texts in zip(self._openers, OPENERS.values(), strict=True):
            self._on([button.click], lambda chat, texts=texts: reduce(Chat.say, texts, chat))

    def _on(
        self,
        triggers: Sequence[Any],
        action: Callable[..., Chat] | None,
        fields: Sequence[Any] = (),
        name: str | None = None,
    ) -> None:
        """Run `action` on the chat and the `fields`, or start over if it is None."""
        boxes = [field for field in fields if isinstance(field, gr.Textbox)]

        def respond(old: Chat | None, *values: str | None) -> dict[Any, Any]:
            chat = old if old and action else self._new_chat()
            try:
                new = action(chat, *(value or "" for value in values)) if action else chat
            except JodemError as error:  # What was typed stays in its box.
                return {self._note: views.note(str(error))}
            if new is old:
                return {self._chat: old}
            note = views.note(_FREED if action and not old else "")
            return self._show(new) | {self._note: note} | dict.fromkeys(boxes, "")

        shown = [self._chat, self._messages, self._state, self._decisions, self._goal]
        shown += [self._download, self._openers_row, self._next, self._note, *boxes]
        gr.on(
            triggers,
            respond,
            [self._chat, *fields],
            shown,
            api_name=name,
            api_visibility="undocumented" if name else "private",
            show_progress="hidden",
            trigger_mode="once" if boxes else "multiple",
            # One action at a time: each takes milliseconds, and the simulator is not thread-safe.
            concurrency_id="chat",
            concurrency_limit=1,
        )

    def _show(self, chat: Chat) -> dict[Any, Any]:
        matches = self._pipeline.matches(chat.partner.state) if self._pipeline else {}
        return {
            self._chat: chat,
            self._messages: views.messages(chat),
            self._state: views.state_panel(chat, matches),
            self._decisions: views.decisions_panel(chat),
            self._goal: views.goal_panel(chat),
            self._download: views.download_link(chat),
            self._openers_row: gr.update(visible=self._has_openers and not chat.turns),
            self._next: gr.update(interactive=chat.can_play),
        }

    def _new_chat(self) -> Chat:
        return Chat(self._pipeline.greet() if self._pipeline else self._blank)

    def _with_simulated_user(self, chat: Chat) -> Chat:
        if not self._pipeline:
            return chat
        return Chat(self._pipeline.greet(), script=self._pipeline.simulate()).play()

    def _edit(self, chat: Chat, slot: str, value: str | None = None) -> Chat:
        if slot not in self._keys:
            raise JodemError("Choose a slot from the list.")
        if value is not None and not value.strip():
            raise JodemError("Type a value, or press Clear slot.")
        check_length(value or "")
        return chat.edit(self._keys[slot], value)
