"""A short run of `paper` on BERT-base itself, which is downloaded. `train` prints the losses."""

import tempfile
from itertools import islice
from pathlib import Path

import typer
from common import corpus, hardware, jodem, write_log

from jodem_dst.data.readers import read_dialogues


def main(data: Path, dialogues: int = 30, epochs: int = 3) -> None:
    print(hardware())
    part = islice(read_dialogues(corpus(data, "multiwoz21"), ["train"]), dialogues)
    with tempfile.TemporaryDirectory() as folder:
        log, model = write_log(Path(folder, "part.jsonl"), part), Path(folder, "model")
        jodem("train", log, "--out", model, "--config", "paper", "--epochs", epochs)
        figures = jodem("evaluate", log, "--model", model, "--json").json()
    print(f"The model tracks: JGA {figures['joint_goal_accuracy']:.1f} on its own dialogues.")


if __name__ == "__main__":
    typer.run(main)
