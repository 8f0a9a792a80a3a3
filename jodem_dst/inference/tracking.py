"""Applies predictions to states, under a model's thresholds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from jodem_dst.core.state import Change, Key, State, Update, flatten, nest
from jodem_dst.core.update import apply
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
) -> Update:
    """Apply a turn's decisions to `state`, under a model's own rules."""
    changes: list[Change] = []
    thresholds = config.thresholds
    for decisions in prediction:
        state, moved = apply(
            state,
            decisions,
            config.slot_schema,
            threshold=thresholds.gate,
            limit_to_domain=config.network.limit_to_domain,
            edited=edited,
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
    )


def follow(config: ModelConfig, predictions: Sequence[TurnPrediction]) -> list[Update]:
    """Apply a whole dialogue's decisions, each turn to the tracker's own previous state."""
    updates: list[Update] = []
    for turn, prediction in enumerate(predictions):
        updates.append(
            advance(config, flatten(updates[-1].state) if updates else {}, prediction, turn)
        )
    return updates


def track_all(
    predictor: Predictor, conversations: Iterable[Conversation], batch_size: int | None = None
) -> Iterator[Tracked]:
    """Pair each conversation with its updates."""
    for conversation, predictions in predictor.predict_all(conversations, batch_size):
        yield conversation, follow(predictor.config, predictions)
