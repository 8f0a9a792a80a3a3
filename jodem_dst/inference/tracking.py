"""Applies predictions to states, under a model's thresholds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Change, Key, State, Update, flatten, nest
from jodem_dst.core.update import apply, rejected
from jodem_dst.data.dialogues import Conversation
from jodem_dst.inference.predictor import Predictor, TurnPrediction
from jodem_dst.model.folder import ModelConfig

Tracked = tuple[Conversation, list[Update]]


def advance(
    config: ModelConfig,
    state: State,
    prediction: TurnPrediction,
    turn: int,
    edited: Mapping[Key, int] | None = None,
    *,
    now: datetime | None = None,
    schema: Schema | None = None,
) -> Update:
    """Apply a turn's decisions to `state`, under a model's own rules and, by default, schema."""
    changes: list[Change] = []
    refused: list[tuple[str, str, str]] = []
    thresholds, schema = config.thresholds, schema or config.slot_schema
    for decisions in prediction:
        refused += rejected(state, decisions, schema, now=now)
        state, moved = apply(
            state,
            decisions,
            schema,
            threshold=thresholds.gate,
            limit_to_domain=config.network.limit_to_domain,
            edited=edited,
            now=now,
            turn=turn,
        )
        changes += moved
    requests = [key for d in prediction for key, p in d.requests if p >= thresholds.request]
    intents = [intent for decisions in prediction for intent in decisions.intents]
    return Update(
        turn=turn,
        state=nest(state),
        changes=changes,
        requests=list(dict.fromkeys(requests)),
        intents=list(dict.fromkeys(intents)),
        domain=prediction[-1].domain,
        domain_probabilities=dict(prediction[-1].domains),
        acts=list(dict.fromkeys([*(act for d in prediction for act in d.acts), *intents])),
        rejected=list(dict.fromkeys(refused)),
    )


def follow(
    config: ModelConfig,
    predictions: Sequence[TurnPrediction],
    *,
    now: datetime | None = None,
    schema: Schema | None = None,
) -> list[Update]:
    """Apply a whole dialogue's decisions, each turn to the tracker's own previous state."""
    updates: list[Update] = []
    for turn, prediction in enumerate(predictions):
        state = flatten(updates[-1].state) if updates else {}
        updates.append(advance(config, state, prediction, turn, now=now, schema=schema))
    return updates


def track_all(
    predictor: Predictor,
    conversations: Iterable[Conversation],
    batch_size: int | None = None,
    *,
    now: datetime | None = None,
) -> Iterator[Tracked]:
    """Pair each conversation with its updates, under its own schema if it has one."""
    for conversation, predictions in predictor.predict_all(conversations, batch_size):
        yield (
            conversation,
            follow(predictor.config, predictions, now=now, schema=conversation.schema),
        )
