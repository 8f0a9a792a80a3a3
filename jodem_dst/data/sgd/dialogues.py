"""A dialogue of SGD's: turns with a frame for each service under discussion."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from jodem_dst.core.state import Key
from jodem_dst.data.dialogues import Conversation, Turn, check_utterance
from jodem_dst.data.sgd.acts import user_acts
from jodem_dst.data.sgd.services import Catalogue
from jodem_dst.errors import unknown


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Action(_Part):
    act: str


class _State(_Part):
    active_intent: str = "NONE"
    requested_slots: list[str] = []
    slot_values: dict[str, list[str]] = {}


class _Frame(_Part):
    service: str
    actions: list[_Action] = []
    state: _State | None = None


class _Message(_Part):
    speaker: str
    utterance: str
    frames: list[_Frame] = []


class SgdDialogue(_Part):
    """One entry of a `dialogues_NNN.json`."""

    dialogue_id: str
    services: list[str]
    turns: list[_Message]

    def to_conversation(self, catalogue: Catalogue, split: str | None = None) -> Conversation:
        """Convert the dialogue. A service keeps its state while the talk is of another."""
        frames = (frame for message in self.turns for frame in message.frames)
        filled = [frame.service for frame in frames if frame.state and frame.state.slot_values]
        # MultiWOZ 2.2 has a frame for every service in every turn, and may list no service.
        schema = catalogue.schema([*self.services, *filled] or catalogue.domains)
        turns: list[Turn] = []
        said: list[str] = []
        held: dict[str, dict[str, tuple[str, ...]]] = {}
        system = ""
        for message in self.turns:
            text, speaker = message.utterance, message.speaker.upper()
            if speaker not in ("USER", "SYSTEM"):
                raise unknown("speaker", message.speaker, ("USER", "SYSTEM"))
            check_utterance(text)
            said.append(text.lower())
            if speaker == "SYSTEM":
                system = text
                continue
            states = {f.service: f.state for f in message.frames if f.state}
            states = {name: state for name, state in states.items() if name in schema.domains}
            requests: list[Key] = []
            for name, state in states.items():
                slots = schema.domains[name].slots
                held[name] = {s: tuple(v) for s, v in state.slot_values.items() if v and s in slots}
                requests += [(name, slot) for slot in state.requested_slots]
            # A value that is only said again in other words has not changed.
            old = (turns[-1].state if turns else None) or {}
            values = {
                (d, s): old[d, s] if old.get((d, s)) in v else _last_said(v, said)
                for d in held
                for s, v in held[d].items()
            }
            acts = user_acts({act.act for frame in message.frames for act in frame.actions}, text)
            active = [name for name, state in states.items() if state.active_intent != "NONE"]
            turns.append(
                Turn(
                    text,
                    system,
                    values if states else None,
                    requests=tuple(r for r in requests if r in schema.requests) if states else None,
                    intents=tuple(act for act in ("thank", "bye") if acts.get(act)),
                    domains=tuple(states if len(states) == 1 else active),
                    acts=acts,
                    frames={name: held[name] for name in states},
                )
            )
            system = ""
        return Conversation(self.dialogue_id, tuple(turns), split, schema)


def _last_said(wordings: Sequence[str], said: Sequence[str]) -> str:
    if len(wordings) > 1:
        for text in reversed(said):
            if found := [wording for wording in wordings if wording.lower() in text]:
                return max(found, key=len)
    return wordings[0]
