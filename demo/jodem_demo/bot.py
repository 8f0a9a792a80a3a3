"""The bot: a ConvLab pipeline of our tracker, the rule policy and the MultiWOZ databases."""

import copy
import logging
import secrets
from dataclasses import dataclass, replace
from datetime import datetime

from jodem_demo.chat import Answer, Script
from jodem_demo.policy import Manners, Notes
from jodem_demo.replies import Replies
from jodem_dst.convlab import JoDeMDST
from jodem_dst.core.state import Key, State, flatten, nest
from jodem_dst.tracker import Tracker
from jodem_pipelines.database import Database
from jodem_pipelines.policies.rule import RuleBot
from jodem_pipelines.simulation.outcomes import Outcome
from jodem_pipelines.simulation.session import Session
from jodem_pipelines.simulation.users import Voice

APOLOGY = "Sorry, my policy failed on that. I have kept what you said, so please go on."
_SURE_OF_DOMAIN = 0.9


class Pipeline:
    """The parts that all visitors share. They keep nothing of a visitor's dialogue."""

    def __init__(self, tracker: Tracker, now: datetime | None = None) -> None:
        self.schema = tracker.schema
        self.database, self.policy = Database(), RuleBot()
        self._blank = JoDeMDST(tracker, now=now)
        self._session = Session(Voice(), lambda user: JoDeMDST(tracker), RuleBot())
        self.agent = copy.copy(self._session.system)
        self.agent.nlg, self.agent.return_semantic_acts = Replies(), False

    def greet(self) -> "Bot":
        return Bot(self, self._blank, Notes())

    def matches(self, state: State) -> dict[str, int]:
        """Count the database entries that fit each domain of a state."""
        belief = nest(state)
        domains = [domain for domain in belief if domain in self.database.domains]
        return {domain: len(self.database.query(domain, belief, None)) for domain in domains}

    def simulate(self, seed: int | None = None) -> Script:
        """Play a dialogue as `jodem simulate` does, and keep the bot as it was after each turn."""
        outcome, turns = Outcome(secrets.randbits(32) if seed is None else seed), []
        for exchange in self._session.play(outcome):
            tracker = copy.deepcopy(self._session.system.dst)
            bot = Bot(self, tracker, Notes())
            turns.append((exchange.user, Answer(bot, tracker.last_update, exchange.system)))
        return Script(outcome.goal, tuple(turns), outcome.success)


@dataclass(frozen=True)
class Bot:
    """The pipeline with one visitor's tracker state and policy memory."""

    pipeline: Pipeline
    tracker: JoDeMDST
    notes: Notes

    @property
    def state(self) -> State:
        return flatten(self.tracker.state["belief_state"])

    def hear(self, user: str, system: str) -> Answer:
        tracker = copy.deepcopy(self.tracker)

        def topic() -> str | None:
            update = tracker.last_update
            is_sure = update and update.domain_probabilities[update.domain] > _SURE_OF_DOMAIN
            return update.domain if update and is_sure else None

        policy = Manners(self.pipeline.policy, self.pipeline.database, self.notes, topic)
        agent = copy.copy(self.pipeline.agent)
        agent.dst, agent.policy, agent.history, agent.agent_saves = tracker, policy, [], []
        try:
            reply = agent.response(user)
        except Exception:
            if tracker.last_update == self.tracker.last_update:  # It was the tracker that failed.
                raise
            logging.getLogger(__name__).exception("The policy failed.")
            reply, policy.notes = APOLOGY, self.notes
            tracker.state["history"].append(["sys", reply])
        assert tracker.last_update is not None
        return Answer(Bot(self.pipeline, tracker, policy.notes), tracker.last_update, reply)

    def edited(self, key: Key, value: str | None) -> "Bot":
        schema, tracker = self.pipeline.schema, copy.deepcopy(self.tracker)
        schema.check_slot(key)
        tracker.state["belief_state"][key[0]][key[1]] = schema.require(key, value) if value else ""
        return replace(self, tracker=tracker, notes=replace(self.notes, domain=key[0]))
