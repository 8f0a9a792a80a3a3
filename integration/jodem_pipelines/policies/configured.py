"""The policy that a ConvLab config describes, with the checkpoint that its trainer saved."""

import inspect
from pathlib import Path
from typing import Any

from convlab.policy.vector.vector_nodes import VectorNodes

from jodem_dst.errors import JodemError
from jodem_dst.utils.class_paths import find_class
from jodem_dst.utils.terminal import say
from jodem_pipelines.policies.config import Part, PolicyConfig, read_config


def configured_policy(path: Path) -> Any:
    config = read_config(path)
    try:
        return _build(config)
    except Exception as error:
        cause = error if isinstance(error, JodemError) else f"{type(error).__name__}: {error}"
        raise JodemError(f"Cannot build the policy of {path}. {cause}") from None


def _build(config: PolicyConfig) -> Any:
    seed, checkpoint = config.model.seed, config.model.load_path
    vectorizer = next(iter(config.vectorizer_sys.values()), None)
    given = {"vectorizer": _instance(vectorizer, seed)} if vectorizer else {}
    if config.policy_sys:
        [part] = config.policy_sys.values()
        policy = _instance(part, seed, **given)
        if checkpoint:
            policy.load(checkpoint)
        return policy
    if isinstance(given["vectorizer"], VectorNodes):
        from convlab.policy.vtrace_DPT import VTRACE as Policy
    else:
        from convlab.policy.ppo import PPO as Policy

    policy = Policy(is_train=False, seed=seed, **given)
    if checkpoint:
        _check_checkpoint(checkpoint, Policy)
        policy.load(checkpoint)
    else:
        say(f"The config has no model.load_path, so this {Policy.__name__} policy is untrained.")
    return policy


def _instance(part: Part, seed: int, **given: Any) -> Any:
    """As in ConvLab, a part that has a seed takes the model's."""
    seeded = {"seed": seed} if "seed" in part.ini_params else {}
    found = find_class(part.class_path, "class_path", "Give one such as my_module.MyClass.")
    return found(**part.ini_params | seeded | given)


def _check_checkpoint(prefix: str, policy: type) -> None:
    """ConvLab's `load` passes over a file that is absent, and leaves the policy untrained."""
    names = f"{prefix}.pol.mdl", f"{prefix}_{policy.__name__.lower()}.pol.mdl"
    folders = Path(), Path(inspect.getfile(policy)).parent
    if not any((folder / name).is_file() for folder in folders for name in names):
        raise JodemError(f"Neither {' nor '.join(names)} exists. Check model.load_path.")
