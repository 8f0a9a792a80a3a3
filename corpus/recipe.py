"""`python -m corpus.recipe` trains one stage of the bundled model."""

from collections.abc import Sequence
from pathlib import Path

import typer

from corpus import sgd, utterances
from corpus.generated import generate
from corpus.multiwoz import corrections
from corpus.splits import Screen, is_multiwoz, validation_sets, written_training
from jodem_dst.cli import run
from jodem_dst.core.records import Record
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.multiwoz.repair import OMISSION
from jodem_dst.data.readers import read_dialogues
from jodem_dst.model.config import Config
from jodem_dst.model.folder import Folder
from jodem_dst.training.examples import Source
from jodem_dst.training.fit import Run, claiming, fit, make_accelerator
from jodem_dst.utils.files import read_record


class Mix(Record):
    """How much of each source a stage reads: passes over it, or else a number of dialogues."""

    written: float
    written_multiwoz: float
    relabelled: float
    multiwoz: float
    simulated: float
    typed: float
    generated: int
    sgd: int
    utterances: int


class Stage(Record):
    version: int = 1
    seed: int
    mix: Mix
    asked: bool = False
    """Whether a value that MultiWOZ's user only asks about enters the state, as it does in 2.4."""
    config: Config


def sources(stage: Stage, data: Path, extra: Path, screen: Screen) -> list[Source]:
    """`extra` is what `jodem_pipelines.generated` writes."""
    mix, seed = stage.mix, stage.seed
    made = list(read_dialogues(extra, ["train", None]))
    simulated, typed, original = (
        [dialogue for dialogue in made if dialogue.id.startswith(prefix)]
        for prefix in ("simulated", "typed", "multiwoz")
    )
    ids = corrections.original_ids(data / "multiwoz21/data.zip")
    relabelled = corrections.apply(original, ids=ids, asked=stage.asked)["train"]
    done = {dialogue.id for dialogue in relabelled}
    rest = [dialogue for dialogue in original if dialogue.id not in done]
    written = screen(written_training())
    return [
        Source([d for d in written if not is_multiwoz(d)], mix.written),
        Source([d for d in written if is_multiwoz(d)], mix.written_multiwoz),
        Source(relabelled, mix.relabelled),
        Source(rest, mix.multiwoz, repair=True, omission=OMISSION, is_noisy=True),
        Source(screen(simulated), mix.simulated),
        Source(screen(typed), mix.typed),
        Source(screen(generate(written, mix.generated, seed))),
        Source(sgd.load(data / "sgd/sgd.zip", "train", mix.sgd, seed)),
        Source(screen(utterances.load(data / "utterances", "train", mix.utterances, seed))),
    ]


def train(
    stage_file: Path, data: Path, extra: Path, start: Path, out: Path, device: str = "auto"
) -> None:
    """Train one stage, going on from the model START. After a kill, it resumes."""
    stage, accelerator = read_record(Stage, stage_file), make_accelerator(device)
    with claiming(out, accelerator, overwrite=False):
        held = validation_sets(data)
        screen = Screen(dialogue for dialogues in held.values() for dialogue in dialogues)
        tuning: Sequence[Sequence[Conversation]] = [
            held[n] for n in ("relabelled", "everyday", "unseen")
        ]
        job = Run(
            sources(stage, data, extra, screen),
            tuning if stage.config.training.tune else [],
            multiwoz_schema(),
            stage.config,
            Folder.open(start),
            origin=f"the model {start.name}",
            command="make model",
            seed=stage.seed,
            counts_unreachable=False,
        )
        fit(job, out, accelerator)


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command()(train)
    run(app)
