"""Success against each simulated user, beside the oracle's on the same goals."""

from collections.abc import Iterator

import typer
from common import hardware, jodem, print_markdown

from jodem_pipelines.simulation.run import figures, play
from jodem_pipelines.simulation.setups import Setup

SETUPS = [
    ("templates", "rule", "jodem"),
    ("noisy", "rule", "jodem"),
    ("human", "rule", "jodem"),
    ("templates", "rule", "oracle"),
    ("templates", "mle", "jodem"),
    ("templates", "mle", "oracle"),
]
FIELDS = {
    "completion": "completion",
    "book_rate": "book rate",
    "inform_f1": "inform F1",
    "turns": "turns",
    "joint_goal_accuracy_with_offers": "JGA with offers",
    "joint_goal_accuracy": "JGA",
    "template_share": "from templates",
}


def rows(dialogues: int, processes: int) -> Iterator[list[object]]:
    for user, policy, tracker in SETUPS:
        options = "--user", user, "--policy", policy, "--tracker", tracker, "--json"
        run = jodem("simulate", "--dialogues", dialogues, "--processes", processes, *options)
        found = run.json()
        success = "{:.1f} ({:.1f} to {:.1f})".format(
            found["success"], *found["intervals"]["success"]
        )
        cost = len(found["crashes"]), round(run.seconds), round(run.megabytes)
        yield [user, policy, tracker, success, *(f"{found[f]:.1f}" for f in FIELDS), *cost]


def unscreened(dialogues: int, processes: int) -> float:
    """Return success against `human`, with the sentences that say other than their acts left in."""
    setup = Setup("human", is_screened=False)
    return float(figures(setup, 0, list(play(setup, dialogues, 0, processes)))["success"])


def main(dialogues: int = 1000, processes: int = 2) -> None:
    print(hardware())
    header = (
        "user",
        "policy",
        "tracker",
        "success",
        *FIELDS.values(),
        "crashes",
        "seconds",
        "peak MB",
    )
    print_markdown(header, rows(dialogues, processes))
    print(f"\nUnscreened, success against `human` is {unscreened(dialogues, processes):.1f}.")


if __name__ == "__main__":
    typer.run(main)
