"""Many simulated dialogues, in one process or several."""

import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any
from uuid import UUID, uuid4

from joblib import Parallel, delayed

from jodem_dst.errors import JodemError
from jodem_dst.utils.files import check_output
from jodem_dst.utils.terminal import progress
from jodem_pipelines.setup.install import convlab_version
from jodem_pipelines.simulation.outcomes import Outcome, summarise
from jodem_pipelines.simulation.setups import Setup, quiet_convlab

if TYPE_CHECKING:
    from jodem_pipelines.simulation.session import Session


def simulate(
    dialogues: int = 100,
    *,
    seed: int = 0,
    user: str = "templates",
    policy: str | Path = "rule",
    tracker: str = "jodem",
    model: str | Path | None = None,
    wording: str = "test",
    processes: int = 1,
    device: str = "auto",
    report: str | Path | None = None,
) -> dict[str, Any]:
    """Return the figures that `jodem simulate --json` prints.

    ConvLab draws from the global generators of `random`, numpy and torch, so these are reseeded.
    """
    page = Path(report) if report else None
    check_output(page)
    setup = Setup(user, str(policy), tracker, str(model) if model else None, device, wording)
    outcomes = list(play(setup, dialogues, seed, processes))
    result = figures(setup, seed, outcomes)
    if page:
        from jodem_pipelines.simulation.report import simulation_report

        simulation_report(result, outcomes).write(page)
    return result


def figures(setup: Setup, seed: int, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    return summarise(outcomes) | {
        "user": setup.user,
        "policy": setup.policy,
        "tracker": setup.tracker,
        "seed": seed,
        "model": setup.model,
        "wording": setup.wording if setup.user == "human" else None,
        "convlab_version": convlab_version(),
    }


def play(setup: Setup, dialogues: int, seed: int, processes: int) -> Iterator[Outcome]:
    """Yield outcomes in order. Each dialogue has its own seed, so `processes` changes nothing."""
    if dialogues < 1 or processes < 1:
        raise JodemError("The numbers of dialogues and of processes must be at least 1.")
    setup.check()
    run, successes = uuid4(), 0
    seeds = (Random(f"{seed}/{number}").getrandbits(32) for number in range(dialogues))
    pool = Parallel(min(processes, dialogues), return_as="generator", initializer=_leave_ctrl_c)
    try:
        with progress("Dialogues", dialogues) as advance:
            for done, outcome in enumerate(pool(delayed(_one)(setup, run, s) for s in seeds), 1):
                successes += outcome.success
                advance(f"success {100 * successes / done:.1f}%")
                yield outcome
    finally:
        _session.cache_clear()


def _leave_ctrl_c() -> None:
    """It is for the parent process, which prints the figures so far."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@lru_cache(maxsize=1)
def _session(setup: Setup, run: UUID) -> "Session":
    """A process keeps its session for one `run`."""
    with quiet_convlab():
        return setup.session()


def _one(setup: Setup, run: UUID, seed: int) -> Outcome:
    with redirect_stdout(sys.stderr):  # Standard output is for results alone.
        return _session(setup, run).run(seed)
