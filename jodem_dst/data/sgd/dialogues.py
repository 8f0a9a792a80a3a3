"""A dialogue of SGD's: turns with a frame for each service under discussion."""

from collections.abc import Mapping, Sequence
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key
from jodem_dst.data.dialogues import Conversation, Turn, check_utterance
from jodem_dst.data.sgd.acts import user_acts


def read_sgd_dialogue(
    entry: Mapping[str, Any], schema: Schema, split: str | None = None
) -> Conversation:
    """Convert one dialogue. A service keeps its state while the talk is of another."""
    turns: list[Turn] = []
    said: list[str] = []
    wordings: dict[Key, tuple[str, ...]] = {}
    system = ""
    for message in entry["turns"]:
        text = message["utterance"]
        check_utterance(text)
        said.append(text.lower())
        if message["speaker"].upper() != "USER":
            system = text
            continue
        frames = [frame for frame in message.get("frames", ()) if "state" in frame]
        services = [frame["service"] for frame in frames]
        wordings = {key: values for key, values in wordings.items() if key[0] not in services}
        requests = []
        for service, frame in zip(services, frames, strict=True):
            for slot, values in frame["state"]["slot_values"].items():
                if values and (service, slot) in schema.slots:
                    wordings[service, slot] = tuple(values)
            requests += [(service, slot) for slot in frame["state"].get("requested_slots", ())]
        acts = user_acts({act["act"] for frame in frames for act in frame.get("actions", ())}, text)
        state = {key: _last_said(values, said) for key, values in wordings.items()}
        active = (f["service"] for f in frames if _is_active(f) or len(frames) == 1)
        turns.append(
            Turn(
                text,
                system,
                state if frames else None,
                requests=tuple(r for r in requests if r in schema.requests) if frames else None,
                intents=tuple(act for act in ("thank", "bye") if acts.get(act)),
                domains=tuple(active),
                acts=acts,
                frames={s: {k[1]: v for k, v in wordings.items() if k[0] == s} for s in services},
            )
        )
        system = ""
    return Conversation(str(entry["dialogue_id"]), tuple(turns), split, schema)


def _is_active(frame: Mapping[str, Any]) -> bool:
    # MultiWOZ 2.2 has a frame for every service in every turn.
    return bool(frame.get("actions")) or frame["state"].get("active_intent", "NONE") != "NONE"


def _last_said(wordings: Sequence[str], said: Sequence[str]) -> str:
    if len(wordings) > 1:
        for text in reversed(said):
            if found := [wording for wording in wordings if wording.lower() in text]:
                return max(found, key=len)
    return wordings[0]
