"""Accuracy and peak memory on each test split, at the default precision, and on 2.4 in fp32."""

from collections.abc import Iterator
from pathlib import Path

import typer
from common import corpus, hardware, jodem, print_markdown

FIELDS = {
    "joint_goal_accuracy": "JGA",
    "joint_goal_accuracy_exact": "exact JGA",
    "slot_accuracy": "slot accuracy",
    "slot_f1": "slot F1",
    "domain_accuracy": "domain accuracy",
    "request_f1": "request F1",
}


def rows(data: Path, model: list[str]) -> Iterator[list[object]]:
    runs = [(name, "auto") for name in ("multiwoz21", "multiwoz23", "multiwoz24")]
    for name, precision in (*runs, ("multiwoz24", "fp32")):
        options = "--split", "test", "--json", "--precision", precision, *model
        run = jodem("evaluate", corpus(data, name), *options)
        yield [name, precision, *map(run.json().get, FIELDS), round(run.megabytes)]


def main(data: Path, model: str | None = None) -> None:
    """DATA holds multiwoz21/data.zip, and the same for multiwoz23 and multiwoz24."""
    print(hardware())
    header = "corpus", "precision", *FIELDS.values(), "peak MB"
    print_markdown(header, rows(data, ["--model", model] if model else []))


if __name__ == "__main__":
    typer.run(main)
