"""KVRET from its schema alone, and after `jodem train` on more and more of its dialogues."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import typer
from common import corpus, hardware, jodem, print_markdown, write_log

from jodem_dst.data.readers import read_dialogues

SCHEMA = Path(__file__).with_name("kvret-schema.json")
"""Every slot is a name, since KVRET's labels are the words as they were typed."""
FIELDS = ("joint_goal_accuracy", "joint_goal_accuracy_exact", "slot_f1")


def rows(
    kvret: Path, sizes: Sequence[int], epochs: int | None, work: Path
) -> Iterator[list[object]]:
    """A sample gets no validation dialogues but its own. The whole corpus has its split."""
    training = list(read_dialogues(kvret, ["train"]))
    Random(0).shuffle(training)
    for size in (min(size, len(training)) for size in sizes):
        tracker, seconds = ("--schema", SCHEMA), 0.0
        if size:
            log = kvret if size == len(training) else write_log(work / "log.jsonl", training[:size])
            options = ("--epochs", epochs) if epochs else ()
            seconds = jodem("train", log, *tracker, *options, "--out", work / str(size)).seconds
            tracker = "--model", work / str(size)
        figures = jodem("evaluate", kvret, "--split", "test", "--json", *tracker).json()
        yield [size, *(figures[field] for field in FIELDS), round(seconds)]


def main(data: Path, dialogues: list[int] | None = None, epochs: int | None = None) -> None:
    """DATA holds kvret/data.zip."""
    print(hardware())
    with tempfile.TemporaryDirectory() as folder:
        print_markdown(
            ("training dialogues", "JGA", "exact JGA", "slot F1", "seconds to train"),
            rows(corpus(data, "kvret"), dialogues or (0, 20, 100, 10**6), epochs, Path(folder)),
        )


if __name__ == "__main__":
    typer.run(main)
