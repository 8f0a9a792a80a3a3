"""Whole dialogues with ConvLab's agenda user, through each of ConvLab's ways to run them."""

import random
import runpy
from pathlib import Path

import numpy as np

from jodem_dst.core.state import flatten

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_a_pipeline_with_no_nlu_completes_dialogues(session):
    outcomes = [session.run(seed) for seed in range(8)]
    assert session.system.nlu is None
    assert [outcome.crash for outcome in outcomes] == [None] * 8
    assert sum(outcome.success for outcome in outcomes) >= 7


def test_a_pipeline_on_cuda_agrees_with_the_cpu(cuda, session, dst):
    on_cpu = [session.run(seed) for seed in range(5)]
    session.system.dst = type(dst)(device="cuda")
    assert [session.run(seed).success for seed in range(5)] == [o.success for o in on_cpu]


def test_the_example_script_succeeds(capsys):
    runpy.run_path(str(EXAMPLES / "pipeline.py"))
    assert capsys.readouterr().out.endswith("Success: True\n")


def test_the_example_config_steps_the_rl_environment():
    from convlab.util.custom_util import env_config, get_config

    from jodem_pipelines import RuleBot

    policy, successes = RuleBot(), 0
    environment, _ = env_config(get_config(str(EXAMPLES / "convlab-config.json"), []), policy)
    assert type(environment.sys_dst).__name__ == "JoDeMDST"
    for seed in range(5):
        random.seed(seed)
        np.random.seed(seed)
        policy.init_session()
        state, is_over, turns = environment.reset(), False, 1
        while not is_over and turns < 30:
            state, _, is_over = environment.step(policy.predict(state))
            turns += 1
        assert state["jodem"]["turn"] == turns  # Each exchange is written twice, and read once.
        assert flatten(state["belief_state"]) or environment.evaluator.goal.keys() & {"police"}
        successes += environment.evaluator.task_success()
    assert successes >= 4


def test_the_analyzer_runs(session, monkeypatch):
    from convlab.util.analysis_tool import analyzer, helper

    # It crashes when it draws a pie chart of no failures.
    monkeypatch.setattr(helper.Reporter, "plot", lambda *_, **__: None)
    random.seed(0)
    figures = analyzer.Analyzer(session.user).comprehensive_analyze(session.system, "jodem", 5)
    assert figures[1] >= 0.8
    assert "belief_state" in Path("results/jodem/log.txt").read_text()
