"""Validation of logged messages, and their pairing into turns."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from jodem_dst.core.state import ACTS, Key, flatten, items_of
from jodem_dst.data.dialogues import LOG_VERSION, Conversation, Turn, check_utterance
from jodem_dst.errors import JodemError, invalid

SPEAKERS = {
    "user": "user",
    "usr": "user",
    "system": "system",
    "sys": "system",
    "assistant": "system",
}
CHAT_ROLES_TO_SKIP = ("system", "developer", "tool", "function")


def _text(content: object) -> object:
    """Chat messages may hold their text as a list of parts, or hold none."""
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return " ".join(part for part in parts if isinstance(part, str))
    return "" if content is None else content


def _if_ours(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Other programs' logs use these keys for other things, which are ignored like any others."""
    try:
        return validate(value)
    except ValidationError:
        return None


def _act_labels(acts: list[str] | dict[str, bool]) -> dict[str, bool]:
    """A list labels every act, and an object only those that it names."""
    if not set(acts) <= set(ACTS):
        raise ValueError("unknown act")
    return acts if isinstance(acts, dict) else {act: act in acts for act in ACTS}


_Ours = WrapValidator(_if_ours)
_ActLabels = Annotated[list[str] | dict[str, bool], AfterValidator(_act_labels)]


class _Act(BaseModel):
    intent: str
    domain: str = ""
    slot: str = ""


class Message(BaseModel):
    """One utterance of a log, a chat or a unified corpus."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    speaker: str | None = None
    role: str | None = None
    utterance: Annotated[str, BeforeValidator(_text)] | None = Field(
        None, validation_alias=AliasChoices("utterance", "content")
    )
    state: dict[str, dict[str, str | list[str] | None]] | None = None
    requests: list[Key] | None = None
    intents: list[str] = []
    acts: Annotated[_ActLabels | None, _Ours] = None
    domains: Annotated[list[str] | None, _Ours] = None
    rejected: Annotated[list[tuple[str, str, str | list[str]]] | None, _Ours] = None
    words: Annotated[list[tuple[str, str, str]] | None, _Ours] = None
    dialogue_acts: dict[str, list[_Act]] = {}


def _spoken(message: Message) -> Message | None:
    """Settle who speaks. Prompts and tool calls in a chat are not part of the dialogue."""
    name = (message.speaker or message.role or "").strip().lower()
    is_chat = not message.speaker and bool(name)
    if is_chat and (name in CHAT_ROLES_TO_SKIP or (name == "assistant" and not message.utterance)):
        return None
    if name not in SPEAKERS:
        found = f"unknown speaker {message.speaker or message.role!r}" if name else "no 'speaker'"
        raise ValueError(f"{found}; use 'user' or 'system'")
    if message.utterance is None:
        raise ValueError("no 'utterance'; give each turn its text")
    check_utterance(message.utterance)
    message.speaker = SPEAKERS[name]
    return message


class _Dialogue(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: Any = None
    dialogue_id: str | None = Field(None, validation_alias=AliasChoices("dialogue_id", "id"))
    data_split: str | None = None
    turns: list[Annotated[Message, AfterValidator(_spoken)]] = Field(
        validation_alias=AliasChoices("turns", "messages")
    )


def parse_message(data: object, where: str) -> Message | None:
    """Check one utterance. `where` names its place in errors."""
    try:
        return _spoken(Message.model_validate(data))
    except ValidationError as error:
        raise invalid(where, error) from None
    except ValueError as error:
        raise JodemError(f"{where}: {str(error).rstrip('.')}.") from None


def parse_dialogue(data: object, where: str, default_id: str) -> Conversation:
    """Read a dialogue in the log's shape, or a bare list of its turns."""
    if isinstance(data, Conversation):
        return data
    if not isinstance(data, Mapping | list | tuple):
        raise JodemError(f"{where}: a dialogue must be an object with 'turns', or a list of turns.")
    try:
        dialogue = _Dialogue.model_validate(data if isinstance(data, Mapping) else {"turns": data})
    except ValidationError as error:
        raise invalid(where, error) from None
    if isinstance(dialogue.version, int) and dialogue.version > LOG_VERSION:
        raise JodemError(
            f"{where}: the log has the newer format {dialogue.version}. Upgrade jodem-dst."
        )
    turns = pair_up(dialogue.turns)
    return Conversation(dialogue.dialogue_id or default_id, turns, dialogue.data_split)


def pair_up(messages: Iterable[Message | None]) -> tuple[Turn, ...]:
    """Give each user message the system messages before it.

    Messages in a row from one speaker are one utterance, unless the earlier has its own labels.
    """
    spoken = [message for message in messages if message]
    has_acts = any(acts for message in spoken for acts in message.dialogue_acts.values())
    turns: list[Turn] = []
    said: list[str] = []
    for message in spoken:
        if message.speaker == "system":
            said.append(message.utterance or "")
            continue
        turn = _turn(message, " ".join(filter(None, said)), has_acts)
        if turns and not said and turns[-1].state is None and turns[-1].requests is None:
            earlier = turns.pop()
            turn = replace(turn, system=earlier.system, user=f"{earlier.user} {turn.user}".strip())
        check_utterance(turn.system)
        check_utterance(turn.user)
        turns.append(turn)
        said = []
    return tuple(turns)


def _turn(message: Message, system: str, has_acts: bool) -> Turn:
    state = None if message.state is None else flatten(message.state)
    acts = message.acts if isinstance(message.acts, dict) else {}
    refused = (((d, s), item) for d, s, value in message.rejected or () for item in items_of(value))
    turn = Turn(
        message.utterance or "",
        system,
        state,
        intents=tuple(act for act in ("thank", "bye") if acts.get(act)),
        domains=tuple(message.domains or ()) if acts else (),
        acts=acts,
        rejected=None if message.rejected is None else tuple(refused),
        words=tuple(((d, s), words) for d, s, words in message.words or ()),
    )
    if message.requests is not None:
        return replace(
            turn, requests=tuple(message.requests), intents=tuple(message.intents) or turn.intents
        )
    if not has_acts:
        return turn
    given = [act for group in message.dialogue_acts.values() for act in group]
    return replace(
        turn,
        requests=tuple({(a.domain, a.slot): 0 for a in given if a.intent == "request" and a.slot}),
        intents=tuple({act.intent: 0 for act in given if not act.slot}),
        domains=tuple({act.domain: 0 for act in given}),
    )
