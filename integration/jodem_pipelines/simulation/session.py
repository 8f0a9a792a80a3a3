"""One simulated dialogue on real ConvLab, and the record that it leaves."""

import copy
import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from convlab.dialog_agent import BiSession, PipelineAgent
from convlab.evaluator.multiwoz_eval import MultiWozEvaluator
from convlab.nlg.template.multiwoz import TemplateNLG

from jodem_dst.core.state import State, flatten
from jodem_pipelines.agenda import AgendaUser
from jodem_pipelines.compat import Act
from jodem_pipelines.simulation.failures import failures
from jodem_pipelines.simulation.offers import Offers
from jodem_pipelines.simulation.oracle import true_state
from jodem_pipelines.simulation.outcomes import Exchange, Outcome
from jodem_pipelines.simulation.users import Voice

MAX_TURNS = 40
TRAINING_SEEDS = 2**40
"""Dialogues for training count up from here, far from the seeds that `jodem simulate` deals."""


class Session:
    """The agenda user against a pipeline. The tracker gets the user's text, the user gets acts."""

    def __init__(self, voice: Voice, make_tracker: Callable[[Any], Any], policy: Any) -> None:
        """`make_tracker` is given the user agent, which only an oracle may look at."""
        self.voice = voice
        self.user = PipelineAgent(None, None, AgendaUser(), voice, "user")
        nlg = TemplateNLG(is_user=False)
        self.system = PipelineAgent(
            None, make_tracker(self.user), policy, nlg, "sys", return_semantic_acts=True
        )
        self.evaluator = MultiWozEvaluator()
        self._session = BiSession(self.system, self.user, None, self.evaluator)

    def run(self, seed: int) -> Outcome:
        """Play a whole dialogue. One that crashes has failed, and says why."""
        outcome = Outcome(seed)
        try:
            for _ in self.play(outcome):
                pass
        except Exception as error:
            outcome.crash = f"{type(error).__name__}: {error}"
        return outcome

    def play(self, outcome: Outcome) -> Iterator[Exchange]:
        """Yield each exchange as it is added to `outcome`, which is judged at the end."""
        random.seed(outcome.seed)
        np.random.seed(outcome.seed % 2**32)
        torch.default_generator.manual_seed(outcome.seed)  # Learned policies sample.
        self.voice.rng = random.Random(outcome.seed)
        self._session.init_session()
        self.system.agent_saves.clear()
        self.user.agent_saves.clear()
        outcome.goal = copy.deepcopy(self.user.policy.get_goal())
        outcome.domains = dict.fromkeys(outcome.goal, False)
        reply: list[Act] = []
        truth: State = {}
        offers = Offers()
        for _ in range(MAX_TURNS):
            offered = reply
            reply, text, is_over, _ = self._session.next_turn(reply)
            acts = self.user.get_out_da()
            offers.answer(offered, acts)
            tracked = self.system.dst.state["user_action"]
            truth = true_state(truth, acts, self.user.policy.get_goal())
            exchange = Exchange(
                user=text,
                user_acts=acts,
                used_template=self.voice.used_template,
                state=flatten(self.system.dst.state["belief_state"]),
                truth=truth,
                system=self.system.history[-1][1],
                system_acts=reply,
                offers=offers.allowed(truth),
                tracked_acts=[] if isinstance(tracked, str) else list(tracked),
            )
            outcome.exchanges.append(exchange)
            yield exchange
            if is_over:
                break
        self._judge(outcome)

    def _judge(self, outcome: Outcome) -> None:
        evaluator = self.evaluator
        outcome.success = bool(evaluator.task_success())
        outcome.complete = bool(evaluator.complete)
        outcome.book_rate, outcome.inform_f1 = evaluator.book_rate(), evaluator.inform_F1()[2]
        outcome.domains = {d: bool(evaluator.domain_success(d)) for d in outcome.goal}
        outcome.failures = [] if outcome.success else failures(evaluator, outcome.exchanges)
