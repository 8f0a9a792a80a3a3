"""ConvLab's MLE policy and vectoriser, trained on first use by imitating the rule bot."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from convlab.policy.mle.mle import DEVICE, MLEAbstract
from convlab.policy.rlmodule import MultiDiscretePolicy
from convlab.policy.vector.vector_binary import VectorBinary
from convlab.util.multiwoz.lexicalize import delexicalize_da
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from jodem_dst.utils.files import atomic_path, cache_folder
from jodem_dst.utils.terminal import progress, say
from jodem_pipelines.compat import Act
from jodem_pipelines.policies.rule import RuleBot
from jodem_pipelines.simulation.oracle import OracleDST
from jodem_pipelines.simulation.session import TRAINING_SEEDS, Session
from jodem_pipelines.simulation.users import Voice

FORMAT = 1
DIALOGUES, EPOCHS, WIDTH = 1200, 30, 100
_RAREST_ACT = 5

Vocabularies = tuple[list[list[str]], list[list[str]]]
"""The system's acts and the user's, without values."""


class Vectoriser(VectorBinary):
    """It is given its acts. ConvLab's would count them in a corpus, and write into its package."""

    def __init__(self, vocabularies: Vocabularies) -> None:
        self.da_voc, self.da_voc_opp = (list(map(tuple, acts)) for acts in vocabularies)
        super().__init__(manually_add_entity_names=False)
        self.always_inform_booking_reference = True  # VectorBinary passes its seed in this place.

    def load_action_dicts(self) -> None:
        self.generate_dict()


class _Recorder(RuleBot):
    def __init__(self) -> None:
        super().__init__()
        self.lessons: list[tuple[dict[str, Any], list[Act]]] = []

    def predict(self, state: dict[str, Any]) -> list[Act]:
        acts = super().predict(state)
        # The vectoriser adds the reference to every booking by itself.
        self.lessons.append((state | {"history": []}, [a for a in acts if a[2] != "ref"]))
        return acts


def load_policy() -> MLEAbstract:
    """Load the cached policy. One that is absent or damaged is trained first."""
    path = cache_folder() / f"mle-policy-{FORMAT}.safetensors"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        try:
            return _read(path)
        except (OSError, SafetensorError):
            say(f"Training the mle policy, once, into {path}.")
            _train(path)
    return _read(path)


def _read(path: Path) -> MLEAbstract:
    with safe_open(path, "pt") as file:
        vectoriser = Vectoriser(json.loads(file.metadata()["acts"]))
    network = MultiDiscretePolicy(vectoriser.state_dim, WIDTH, vectoriser.da_dim)
    network.load_state_dict(load_file(path))
    return MLEAbstract(vectoriser, network.to(DEVICE).eval())


def _train(path: Path) -> None:
    teacher = _Recorder()
    session = Session(Voice(), OracleDST, teacher)
    with progress("Watching the rule bot", DIALOGUES) as advance:
        for number in range(DIALOGUES):
            session.run(TRAINING_SEEDS + number)
            advance("")
    states, replies = zip(*teacher.lessons, strict=True)
    vocabularies = _vocabulary(replies), _vocabulary(state["user_action"] for state in states)
    vectoriser = Vectoriser(vocabularies)
    inputs = torch.tensor(np.stack([vectoriser.state_vectorize(s)[0] for s in states])).float()
    targets = torch.tensor(np.stack([vectoriser.action_vectorize(a) for a in replies])).float()
    network = MultiDiscretePolicy(vectoriser.state_dim, WIDTH, vectoriser.da_dim)  # It seeds torch.
    optimizer = torch.optim.Adam(network.parameters(), 2e-3)
    loss = torch.nn.BCEWithLogitsLoss(pos_weight=torch.tensor(2.0))
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(inputs)).split(64):
            optimizer.zero_grad()
            loss(network(inputs[batch]), targets[batch]).backward()
            optimizer.step()
    header = {"format": str(FORMAT), "acts": json.dumps(vocabularies)}
    with atomic_path(path) as temporary:
        save_file(network.state_dict(), temporary, header)


def _vocabulary(turns: Iterable[list[Act]]) -> list[list[str]]:
    seen = Counter(tuple(act) for acts in turns for act in delexicalize_da(acts, ["request"]))
    return sorted(list(act) for act, count in seen.items() if count >= _RAREST_ACT)
