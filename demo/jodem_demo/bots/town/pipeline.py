"""The bot as a ConvLab pipeline: `JoDeMDST`, the manager as its policy, and an NLG."""

import copy
from collections.abc import Mapping
from typing import Any

from cachetools import LRUCache
from convlab.dialog_agent import PipelineAgent
from convlab.nlg import NLG
from convlab.policy.policy import Policy

from jodem_demo.bots.base import Answer
from jodem_demo.bots.listener import LIVE_DIALOGUES, with_state
from jodem_demo.bots.town.directory import Directory
from jodem_demo.bots.town.manager import Manager
from jodem_demo.bots.town.notes import Notes, Turn
from jodem_demo.bots.town.wording import booking, speak
from jodem_dst.convlab import JoDeMDST
from jodem_dst.core.state import flatten
from jodem_dst.dialogue import Dialogue
from jodem_dst.inference.history import History
from jodem_dst.tracker import Tracker
from jodem_pipelines.compat import Act


class TownPolicy(Policy):
    """A system policy for people. It reads acts, rejections and alternatives from `dst`.

    When the user takes an offer or drops a name, it writes that into the tracker's belief state.
    """

    def __init__(self, dst: JoDeMDST, directory: Directory) -> None:
        self.dst, self.directory, self.notes = dst, directory, Notes()
        self.info_dict: dict[str, Any] = {}

    def init_session(self) -> None:
        self.notes = Notes()

    def predict(self, state: dict[str, Any]) -> list[Act]:
        update, schema = self.dst.last_update, self.dst.tracker.schema
        assert update is not None
        turn = Turn(state["history"][-1][1], update, self.notes)
        acts = Manager(self.directory, schema, self.notes, turn).respond()
        for domain, slot in schema.keys:
            self.dst.state["belief_state"][domain][slot] = turn.state.get((domain, slot), "")
        return acts


class Wording(NLG):
    def generate(self, acts: list[Act]) -> str:
        return speak(acts)


class TownBot:
    def __init__(self, tracker: Tracker, directory: Directory) -> None:
        self._blank = JoDeMDST(tracker)
        self._live: LRUCache[History, JoDeMDST] = LRUCache(LIVE_DIALOGUES)
        self._directory = directory
        policy = TownPolicy(self._blank, directory)
        self._agent = PipelineAgent(None, self._blank, policy, Wording(), "sys")

    def hear(self, dialogue: Dialogue, system: str, user: str, notes: Mapping[str, Any]) -> Answer:
        dst = copy.copy(self._live.pop(dialogue.progress.history, self._blank))
        dst.state = {
            "history": [["sys", system or "null"]],
            "jodem": dialogue.snapshot() | {"history_read": 0},
        }
        policy, agent = TownPolicy(dst, self._directory), copy.copy(self._agent)
        policy.notes = Notes.model_validate(notes)
        agent.dst, agent.policy, agent.history, agent.agent_saves = dst, policy, [], []
        reply = agent.response(user)

        after = dialogue_of(dst)
        self._live[after.progress.history] = dst
        assert dst.last_update is not None
        booked = [f"{booking(b.domain, b.terms)} ({b.facts['ref']})" for b in policy.notes.bookings]
        return Answer(after, dst.last_update, reply, policy.notes.model_dump(mode="json"), booked)


def dialogue_of(dst: JoDeMDST) -> Dialogue:
    """Return the dialogue that a ConvLab tracker's state stands for."""
    snapshot = {k: v for k, v in dst.state["jodem"].items() if not k.startswith("history_")}
    return with_state(dst.tracker.resume(snapshot), flatten(dst.state["belief_state"]))
