"""The trackers that can be probed: ours, and any word-level ConvLab DST."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import State, Update, flatten, nest
from jodem_dst.data.dialogues import Conversation
from jodem_dst.errors import JodemError
from jodem_dst.evaluation.scope import Scope
from jodem_dst.inference.predictor import Predictor, TurnPrediction
from jodem_dst.inference.tracking import advance

Meddle = Callable[[int, State], State]
"""From a turn's number and the tracker's own previous state, to the state that it goes on from."""
Replay = Callable[[Meddle | None], list[Update]]
"""Tracks one dialogue, as often as it is asked to."""


@dataclass(frozen=True)
class Ours:
    """The network never sees the state, so a replay costs no second reading."""

    predictor: Predictor
    now: datetime | None = None
    scope: Scope | None = None

    def replays(self, dialogues: Iterable[Conversation]) -> Iterator[tuple[Conversation, Replay]]:
        for conversation, predictions in self.predictor.predict_all(dialogues):
            yield conversation, partial(self._replay, conversation.schema, predictions)

    def _replay(
        self, schema: Schema | None, predictions: list[TurnPrediction], meddle: Meddle | None
    ) -> list[Update]:
        config = self.predictor.config
        updates: list[Update] = []
        for turn, prediction in enumerate(predictions):
            state: State = flatten(updates[-1].state) if updates else {}
            state = meddle(turn, state) if meddle else state
            updates.append(advance(config, state, prediction, turn, now=self.now, schema=schema))
        return self.scope.updates(updates) if self.scope else updates


@dataclass(frozen=True)
class Foreign:
    """It is driven as `PipelineAgent` drives it."""

    dst: Any

    def replays(self, dialogues: Iterable[Conversation]) -> Iterator[tuple[Conversation, Replay]]:
        return ((dialogue, partial(self._replay, dialogue)) for dialogue in dialogues)

    def _replay(self, conversation: Conversation, meddle: Meddle | None) -> list[Update]:
        try:
            with redirect_stdout(sys.stderr):
                return list(self._updates(conversation, meddle))
        except Exception as error:
            raise JodemError(
                f"{type(self.dst).__name__} failed on the dialogue {conversation.id} "
                f"({type(error).__name__}: {error}). The probe needs a tracker that reads text."
            ) from None

    def _updates(self, conversation: Conversation, meddle: Meddle | None) -> Iterator[Update]:
        self.dst.init_session()
        for number, turn in enumerate(conversation.turns):
            own = self.dst.state
            if meddle:
                state = flatten(own["belief_state"])
                for (domain, slot), value in (
                    dict.fromkeys(state, "") | dict(meddle(number, state))
                ).items():
                    own["belief_state"].setdefault(domain, {})[slot] = value
            said = turn.system or ("" if number else "null")
            own.setdefault("history", []).extend([["sys", said], ["user", turn.user]])
            own["user_action"] = turn.user
            belief = (self.dst.update(turn.user) or self.dst.state)["belief_state"]
            yield Update(number, nest(flatten(belief)), [], [], [], "", {})


Subject = Ours | Foreign
