"""The commands that need ConvLab. They import it only when they run."""

import json
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from jodem_dst.cli.options import Device, Json, Model, Report, Seed


def setup_convlab(
    data: Annotated[
        Path | None, Option(help="Take the files from this folder, in place of downloading them.")
    ] = None,
) -> None:
    """Make ConvLab runnable: its packages and its data. Safe to run twice."""
    from jodem_pipelines.setup.install import set_up

    set_up(data)


def simulate(
    dialogues: Annotated[int, Option(min=1, max=10**6, help="How many to play.")] = 100,
    seed: Seed = 0,
    user: Annotated[str, Option(help="templates, noisy or human.")] = "templates",
    policy: Annotated[
        str, Option(help="rule, mle, a ConvLab config (.json), or a policy's class path.")
    ] = "rule",
    tracker: Annotated[
        str, Option(help="jodem, oracle, or the class path of a ConvLab DST.")
    ] = "jodem",
    model: Model = None,
    wording: Annotated[
        str, Option(help="The split that `human` quotes: test, or validation while you tune.")
    ] = "test",
    processes: Annotated[int, Option(min=1, max=256, help="How many play at once.")] = 1,
    device: Device = "auto",
    as_json: Json = False,
    report: Report = None,
) -> None:
    """Judge a tracker end to end, against ConvLab's simulated user."""
    from jodem_dst.utils.files import check_output
    from jodem_dst.utils.terminal import say
    from jodem_pipelines.simulation.report import print_simulation, simulation_report
    from jodem_pipelines.simulation.run import figures, play
    from jodem_pipelines.simulation.setups import Setup

    check_output(report)
    setup, outcomes = Setup(user, policy, tracker, model, device, wording), []
    try:
        for outcome in play(setup, dialogues, seed, processes):
            outcomes.append(outcome)
    except KeyboardInterrupt:
        say(f"Stopped after {len(outcomes)} of {dialogues} dialogues.")
    result = figures(setup, seed, outcomes)
    if as_json:
        print(json.dumps(result))
    else:
        print_simulation(result)
    if crashes := result["crashes"]:
        say(f"{len(crashes)} crashed, and count as failed. The first: {crashes[0]['error']}")
    if report:
        simulation_report(result, outcomes).write(report)
    if len(outcomes) < dialogues:
        raise Exit(130)
