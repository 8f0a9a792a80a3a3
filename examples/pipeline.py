"""One dialogue between ConvLab's simulated user and a pipeline that has JoDeM and no NLU."""

import random

import numpy as np
from convlab.dialog_agent import BiSession, PipelineAgent
from convlab.evaluator.multiwoz_eval import MultiWozEvaluator
from convlab.nlg.template.multiwoz import TemplateNLG

from jodem_dst.convlab import JoDeMDST
from jodem_pipelines import RuleBot
from jodem_pipelines.agenda import AgendaUser

user = PipelineAgent(None, None, AgendaUser(), TemplateNLG(True), "user")
system = PipelineAgent(
    None, JoDeMDST(), RuleBot(), TemplateNLG(False), "sys", return_semantic_acts=True
)
session = BiSession(system, user, None, MultiWozEvaluator())

random.seed(1)
np.random.seed(1)
session.init_session()
reply = []
for _ in range(20):
    reply, text, is_over, _ = session.next_turn(reply)
    print(f"User: {text}\nSystem: {system.history[-1][1]}")
    if is_over:
        break
print("Success:", bool(session.evaluator.task_success()))
