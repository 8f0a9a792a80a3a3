"""The named users, policies and trackers, and the session that a choice of them makes."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jodem_dst.core.schema import Schema
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.readers import read_dialogues
from jodem_dst.errors import JodemError, unknown
from jodem_dst.inference.runtimes import find_device
from jodem_dst.model.folder import Folder
from jodem_dst.utils.class_paths import load_policy, load_tracker
from jodem_dst.utils.terminal import say
from jodem_pipelines.policies.config import read_config
from jodem_pipelines.setup.install import require_convlab

if TYPE_CHECKING:
    from jodem_pipelines.simulation.session import Session
    from jodem_pipelines.simulation.wording import Wording

USERS, POLICIES = ("templates", "noisy", "human"), ("rule", "mle")
_TRACKERS, _WORDINGS = ("jodem", "oracle"), ("test", "validation")


@contextmanager
def quiet_convlab() -> Iterator[None]:
    """Drop what ConvLab prints as it loads, and its warnings about parts that are absent."""

    def is_useful(record: logging.LogRecord) -> bool:
        return "info_dict" not in record.getMessage()

    logging.root.addFilter(is_useful)
    try:
        with redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="fuzzywuzzy")
            yield
    finally:
        logging.root.removeFilter(is_useful)


def fits_multiwoz(schema: Schema) -> bool:
    """Say whether ConvLab's policies and databases can use a model's states."""
    return set(schema.keys) == set(multiwoz_schema().keys)


@dataclass(frozen=True)
class Setup:
    user: str = "templates"
    policy: str = "rule"
    tracker: str = "jodem"
    model: str | None = None
    device: str = "auto"
    wording: str = "test"
    is_screened: bool = True
    """Whether `human` drops the sentences that say something other than their acts."""

    def check(self) -> None:
        """Raise for all that can be known without the seconds that importing ConvLab takes."""
        for what, given, choices in (
            ("user", self.user, USERS),
            ("wording", self.wording, _WORDINGS),
        ):
            if given not in choices:
                raise unknown(what, given, choices)
        if _is_config(self.policy):
            read_config(Path(self.policy))
        elif self.policy not in POLICIES and not {".", ":"} & set(self.policy):
            raise unknown("policy", self.policy, [*POLICIES, "a ConvLab config, or a class path"])
        if self.tracker not in _TRACKERS and not {".", ":"} & set(self.tracker):
            raise unknown("tracker", self.tracker, [*_TRACKERS, "or a ConvLab DST's class path"])
        if self.model and self.tracker != "jodem":
            raise JodemError("--model is for the tracker jodem. Leave out one of the two.")
        require_convlab()
        if self.tracker == "jodem":
            find_device(self.device)
            if not fits_multiwoz(Folder.open(self.model).config.slot_schema):
                raise JodemError(
                    f"The simulated user talks about MultiWOZ, and {self.model} has other slots. "
                    "Judge that model with `jodem evaluate`."
                )

    def session(self) -> "Session":
        from jodem_pipelines.simulation.screening import is_faithful
        from jodem_pipelines.simulation.session import Session
        from jodem_pipelines.simulation.users import Voice

        wording = unseen_wording(self.wording) if self.user == "human" else None
        if wording and self.is_screened:
            wording.keep(is_faithful)
        policy = self._policy()
        return Session(Voice(wording, noisy=self.user == "noisy"), self._tracker, policy)

    def _policy(self) -> Any:
        from jodem_pipelines.policies import configured, mle, rule

        if self.policy in POLICIES:
            return mle.load_policy() if self.policy == "mle" else rule.RuleBot()
        if _is_config(self.policy):
            return configured.configured_policy(Path(self.policy))
        return load_policy(self.policy, "rule, mle, a ConvLab config or ")

    def _tracker(self, user: Any) -> Any:
        from convlab.dst.rule.multiwoz import RuleDST

        from jodem_dst.convlab import JoDeMDST
        from jodem_pipelines.simulation.oracle import OnActs, OracleDST

        if self.tracker == "jodem":
            return JoDeMDST(self.model, self.device)
        if self.tracker == "oracle":
            return OracleDST(user)
        tracker = load_tracker(self.tracker, "jodem, oracle or ")
        if type(tracker).update is RuleDST.update:
            say(f"{self.tracker} cannot read text, so it is given the user's true acts.")
            return OnActs(tracker, user)
        return tracker


def _is_config(policy: str) -> bool:
    return policy.lower().endswith(".json") or (policy not in POLICIES and Path(policy).is_file())


def unseen_wording(split: str) -> "Wording":
    """Return a held-out split's sentences, less those that training could have seen."""
    from jodem_pipelines.generated.templates import PLACEHOLDER, user_templates
    from jodem_pipelines.simulation.wording import Wording

    corpus = require_convlab()
    wording = Wording(multiwoz_schema(), read_dialogues(corpus, [split]))
    wording.forget(turn.user for c in read_dialogues(corpus, ["train"]) for turn in c.turns)
    wording.forget(PLACEHOLDER.sub(" ", template.text) for template in user_templates("manual"))
    return wording
