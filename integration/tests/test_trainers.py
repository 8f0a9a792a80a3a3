"""A few steps of ConvLab's own trainers, on the example configs."""

import json
import logging
import multiprocessing
import random
import runpy
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest
import torch

from jodem_pipelines import simulate
from jodem_pipelines.setup.install import convlab_root

EXAMPLES = Path(__file__).parents[2] / "examples"


def config(example, **model):
    data = json.loads((EXAMPLES / example).read_text())
    assert model.keys() <= data["model"].keys()
    Path("config.json").write_text(json.dumps(data | {"model": data["model"] | model}))
    return Path("config.json").resolve()


@pytest.fixture
def train(monkeypatch):
    """Run a copy of a trainer's script, since it writes its experiments beside itself."""
    method, level = multiprocessing.get_start_method(allow_none=True), logging.root.level
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(policy, path):
        script = shutil.copy(convlab_root() / "convlab/policy" / policy / "train.py", Path.cwd())
        monkeypatch.setattr(sys, "argv", [script, "--config_name", str(path.with_suffix(""))])
        names = runpy.run_path(script, run_name="__main__")
        names["tb_writer"].close()
        [saved] = Path("finished_experiments").glob("*/save")
        return names, str(saved / "last")

    yield run
    for handler in logging.root.handlers:
        handler.close()
    logging.root.setLevel(level)
    multiprocessing.set_start_method(method, force=True)


def configured_policy(path):
    from jodem_pipelines.policies import configured  # It imports ConvLab, which may be absent.

    return configured.configured_policy(path)


def weights(policy):
    return torch.nn.utils.parameters_to_vector(policy.policy.parameters()).detach()


def test_ppo_trains_in_a_worker_and_its_checkpoint_is_judged(train, jodem):
    example, few = "convlab-config.json", {"num_train_dialogues": 1, "num_eval_dialogues": 1}
    names, checkpoint = train("ppo", config(example, epoch=1, eval_frequency=1, **few))
    trained = weights(names["policy_sys"])
    assert not torch.equal(weights(configured_policy(config(example))), trained)
    path = config(example, load_path=checkpoint)
    assert torch.equal(weights(configured_policy(path)), trained)
    result = simulate(1, policy=path)
    assert (result["crashes"], result["success"]) == ([], 0)
    assert result["failures"]
    absent = config(example, load_path="absent")
    assert "absent_ppo.pol.mdl" in jodem("simulate", "--policy", absent).refusal()


def test_ddpt_trains_and_its_checkpoint_is_loaded(train):
    example, few = "convlab-ddpt.json", {"new_dialogues": 1, "num_eval_dialogues": 1}
    names, checkpoint = train(
        "vtrace_DPT", config(example, total_dialogues=1, eval_frequency=1, **few)
    )
    policy = names["policy_sys"]
    policy.update(names["memory"])  # The script itself waits for 50 dialogues.
    assert weights(policy).isfinite().all()
    loaded = configured_policy(config(example, load_path=checkpoint))
    assert type(loaded) is type(policy)
    assert not torch.equal(weights(loaded), weights(policy))


def test_one_import_lets_the_agenda_user_run_in_a_checkout(monkeypatch):
    from convlab.policy.rule.multiwoz import RulePolicy, policy_agenda_multiwoz

    monkeypatch.setattr(policy_agenda_multiwoz, "random", random)  # As without our stand-in file.
    user = RulePolicy(character="usr")
    with pytest.raises(TypeError, match="sequence"):
        user.init_session()
    monkeypatch.delitem(sys.modules, "jodem_pipelines.agenda", raising=False)
    import_module("jodem_pipelines.agenda")
    user.init_session()
    assert user.predict([])
