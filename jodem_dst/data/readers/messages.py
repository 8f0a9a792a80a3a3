"""Validation of logged messages, and their pairing into turns."""

import math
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

from jodem_dst.core.state import ACTS, Key, Speaker, flatten, items_of
from jodem_dst.data.dialogues import LOG_VERSION, Conversation, Turn, check_utterance
from jodem_dst.data.readers import chat
from jodem_dst.data.readers.fields import SPEAKER_NAMES, first_of
from jodem_dst.data.readers.ids import dialogue_id
from jodem_dst.data.readers.speakers import USUAL, Speakers, unknown_speaker
from jodem_dst.errors import JodemError, invalid

TURNS_NAMES = ("turns", "messages")
_MESSAGE = '{"speaker": "user", "utterance": "..."}'


def _label(value: object) -> object:
    """JSON's `true` is "yes", and a spreadsheet's 4.0 is 4."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and math.isnan(value):  # An empty cell, as pandas writes it.
        return None
    return int(value) if isinstance(value, float) and value.is_integer() else value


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


_Label = Annotated[str | list[str] | None, BeforeValidator(_label)]
_Ours = WrapValidator(_if_ours)
_ActLabels = Annotated[list[str] | dict[str, bool], AfterValidator(_act_labels)]


class _Act(BaseModel):
    intent: str
    domain: str = ""
    slot: str = ""


class Message(BaseModel):
    """One utterance of a log, a chat or a unified corpus."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    speaker: Speaker
    utterance: str
    may_be_prompt: bool
    """Whether its role is `system`, which names the bot in one log and its prompt in another."""
    state: dict[str, dict[str, _Label]] | None = None
    requests: list[Key] | None = None
    intents: list[str] = Field(default_factory=list)
    acts: Annotated[_ActLabels | None, _Ours] = None
    domains: Annotated[list[str] | None, _Ours] = None
    rejected: Annotated[list[tuple[str, str, str | list[str]]] | None, _Ours] = None
    words: Annotated[list[tuple[str, str, str]] | None, _Ours] = None
    dialogue_acts: dict[str, list[_Act]] = Field(default_factory=dict)


class _Dialogue(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: Any = None
    dialogue_id: str | None = Field(None, validation_alias=AliasChoices("dialogue_id", "id"))
    data_split: str | None = None
    turns: list[Any] = Field(validation_alias=AliasChoices(*TURNS_NAMES))


def parse_message(
    data: object, where: str, speakers: Speakers = USUAL, *, is_chat: bool = True
) -> Message | None:
    """Check one utterance, or return None for a prompt or a tool's message.

    `where` names its place in errors. In a chat, the `content` of the role `system` is a prompt.
    """
    try:
        if not isinstance(data, Mapping):
            raise ValueError(f"a message must be an object, such as {_MESSAGE}")
        if not (settled := _settle(data, speakers, is_chat)):
            return None
        message = Message.model_validate({**data, **settled})
        check_utterance(message.utterance)
    except ValidationError as error:
        raise invalid(where, error) from None
    except ValueError as error:
        raise JodemError(f"{where}: {str(error).rstrip('.')}.") from None
    return message


def _settle(data: Mapping[str, Any], speakers: Speakers, is_chat: bool) -> dict[str, Any] | None:
    """Settle who speaks and what they say."""
    key = next((key for key in SPEAKER_NAMES if data.get(key) not in (None, "")), None)
    name = str(data[key]).strip() if key else ""
    role = name.lower() if key == "role" and not speakers.given(name) else ""
    is_prompt = role == "system" and is_chat and "content" in data and "utterance" not in data
    if is_prompt or role in chat.ROLES_TO_SKIP or chat.is_machinery(data):
        return None
    if not name:
        raise ValueError(f"no 'speaker'. Write a message as {_MESSAGE}")
    if not (side := speakers.side(name)):
        raise ValueError(unknown_speaker(name))
    text = chat.text_of(data)
    if chat.is_tool_reply(data) or (role in ("assistant", "system") and text in (None, "")):
        return None
    if text is None:
        raise ValueError(f"no 'utterance'. Write a message as {_MESSAGE}")
    return {"speaker": side, "utterance": text, "may_be_prompt": role == "system"}


def parse_dialogue(
    data: object, where: str, default_id: str, speakers: Speakers = USUAL
) -> Conversation:
    """Read a dialogue in the log's shape, or a bare list of its turns."""
    if isinstance(data, Conversation):
        return data
    record = {"messages": data} if isinstance(data, list | tuple) else data
    if not isinstance(record, Mapping) or not (key := first_of(TURNS_NAMES, record)):
        raise JodemError(
            f"{where}: a dialogue must be an object with 'turns', or a list of turns, such as "
            f'{{"turns": [{_MESSAGE}]}}.'
        )
    try:
        dialogue = _Dialogue.model_validate(record)
    except ValidationError as error:
        raise invalid(where, error) from None
    if isinstance(dialogue.version, int) and dialogue.version > LOG_VERSION:
        raise JodemError(
            f"{where}: the log has the newer format {dialogue.version}. Upgrade jodem-dst."
        )
    messages = [
        parse_message(item, f"{where}: {key}.{at}", speakers, is_chat=key != "turns" or not at)
        for at, item in enumerate(dialogue.turns)
    ]
    is_corpus = any("dialogue_acts" in item for item in dialogue.turns)
    own_id = dialogue.dialogue_id or dialogue_id(record)
    if (
        not (dialogue_id(record) or is_corpus)
        and len(set(map(dialogue_id, dialogue.turns)) - {None}) > 1
    ):
        raise JodemError(f"{where}: these turns name several dialogues. Give each its own list.")
    turns = pair_up(messages, where)
    return Conversation(own_id or default_id, turns, dialogue.data_split, is_corpus=is_corpus)


def pair_up(messages: Iterable[Message | None], where: str) -> tuple[Turn, ...]:
    """Give each user message the system messages before it.

    Messages in a row from one speaker are one utterance, unless the earlier has its own labels.
    """
    spoken = [message for message in messages if message]
    if any(message.speaker == "system" and not message.may_be_prompt for message in spoken):
        spoken = [message for message in spoken if not message.may_be_prompt]
    has_acts = any(acts for message in spoken for acts in message.dialogue_acts.values())
    turns: list[Turn] = []
    said: list[str] = []
    for message in spoken:
        if message.speaker == "system":
            said.append(message.utterance)
            continue
        turn = _turn(message, " ".join(filter(None, said)), has_acts)
        if turns and not said and turns[-1].state is None and turns[-1].requests is None:
            earlier = turns.pop()
            turn = replace(turn, system=earlier.system, user=f"{earlier.user} {turn.user}".strip())
        try:
            check_utterance(turn.system)
            check_utterance(turn.user)
        except JodemError as error:
            raise JodemError(f"{where}: messages in a row are one utterance. {error}") from None
        turns.append(turn)
        said = []
    return tuple(turns)


def _turn(message: Message, system: str, has_acts: bool) -> Turn:
    state = None if message.state is None else flatten(message.state)
    acts = message.acts if isinstance(message.acts, dict) else {}
    refused = (((d, s), item) for d, s, value in message.rejected or () for item in items_of(value))
    turn = Turn(
        message.utterance,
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
