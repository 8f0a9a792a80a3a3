"""The paper's Tables 2 and 3, and `paper` against `default`, at a size that a CPU can afford."""

import json
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import typer
from common import corpus, hardware, jodem, print_markdown, write_log

from jodem_dst.data.readers import read_dialogues
from jodem_dst.model.config import NAMED, Config
from jodem_dst.model.folder import CONFIG

VARIATIONS: dict[str, dict[str, Any]] = {
    "paper": {},
    "no-gamma-in-training": {"carry_domain": False},
    "self-attention": {"attention": "self"},
    "no-attention": {"attention": "none"},
}


def small(name: str, **switches: Any) -> Config:
    """Every model gets the small encoder, and the optimiser settings that suit a short run."""
    named, default = NAMED[name], NAMED["default"]
    shared = default.training.model_dump(include={"learning_rate", "dropout", "freeze_embeddings"})
    return Config(
        network=named.network.model_copy(update={"encoder": default.network.encoder, **switches}),
        training=named.training.model_copy(update=shared | {"batch_tokens": 500}),
    )


def models(data: Path, work: Path, dialogues: int, epochs: int) -> Iterator[Path]:
    part = islice(read_dialogues(corpus(data, "multiwoz21"), ["train"]), dialogues)
    log = write_log(work / "part.jsonl", part)
    configs = {name: small("paper", **switches) for name, switches in VARIATIONS.items()}
    for name, config in (configs | {"default": small("default")}).items():
        if not (work / name).exists():
            (work / "config.json").write_text(config.model_dump_json())
            options = ["--config", work / "config.json", "--epochs", epochs, "--init", "none"]
            validation = corpus(data, "multiwoz24")
            jodem("train", log, "--out", work / name, "--validation", validation, *options)
        yield work / name
        if name == "paper":
            twin = work / "no-gamma-in-testing"
            shutil.copytree(work / name, twin, dirs_exist_ok=True)
            settings = json.loads((twin / CONFIG).read_text())
            settings["network"]["carry_domain"] = False
            (twin / CONFIG).write_text(json.dumps(settings))
            yield twin


def main(data: Path, dialogues: int = 1500, epochs: int = 1, work: Path = Path("runs")) -> None:
    """Train on the first dialogues of 2.1, and score on 2.3's test split. Models are kept."""
    work = work / f"ablations-{dialogues}-{epochs}"
    work.mkdir(parents=True, exist_ok=True)
    test = ["evaluate", corpus(data, "multiwoz23"), "--split", "test", "--json", "--model"]
    fields = ("joint_goal_accuracy", "joint_goal_accuracy_exact", "slot_f1", "domain_accuracy")

    def rows() -> Iterator[list[object]]:
        for model in models(data, work, dialogues, epochs):
            figures = jodem(*test, model).json()
            yield [model.name, *(figures[field] for field in fields)]

    print(hardware())
    print_markdown(("model", "JGA", "exact JGA", "slot F1", "domain accuracy"), rows())


if __name__ == "__main__":
    typer.run(main)
