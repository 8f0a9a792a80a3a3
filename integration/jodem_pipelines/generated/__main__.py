"""`python -m jodem_pipelines.generated OUT.jsonl` writes a log for `jodem train --extra`."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from jodem_dst.cli import run
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.readers import read_dialogues
from jodem_dst.utils.files import replacing
from jodem_pipelines.generated.requests import RequestLabeller
from jodem_pipelines.generated.templates import HeldOut, user_templates
from jodem_pipelines.generated.typed import typed_dialogues
from jodem_pipelines.setup.install import require_convlab
from jodem_pipelines.simulation.setups import quiet_convlab
from jodem_pipelines.simulation.wording import Wording


def training_log(corpus: Path, simulated: int, typed: int) -> Iterator[Conversation]:
    """Yield the training split with request labels, then the generated dialogues."""
    from jodem_pipelines.generated.simulated import simulated_dialogues

    schema = multiwoz_schema()
    held_out = HeldOut(read_dialogues(corpus, ["validation", "test"]))
    labeller = RequestLabeller(schema, user_templates("auto"))
    labelled = [labeller(conversation) for conversation in read_dialogues(corpus, ["train"])]
    yield from labelled
    wording = Wording(schema, labelled)
    for made in (
        *simulated_dialogues(simulated, wording, held_out),
        *typed_dialogues(typed, schema),
    ):
        yield from _without(made, held_out)


def _without(conversation: Conversation, held_out: HeldOut) -> Iterator[Conversation]:
    """Even a grammar can hit on a held-out utterance. The dialogue then ends before it."""
    turns = []
    for turn in conversation.turns:
        if held_out.has(turn.user):
            break
        turns.append(replace(turn, system="") if held_out.has(turn.system) else turn)
    if turns:
        yield replace(conversation, turns=tuple(turns))


def write(
    out: Path,
    simulated: Annotated[int, typer.Option(min=0, help="Dialogues with the agenda user.")] = 1400,
    typed: Annotated[int, typer.Option(min=0, help="Dialogues from the grammar.")] = 6000,
) -> None:
    """Write request labels and generated dialogues for training on MultiWOZ."""
    corpus = require_convlab()
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as file, quiet_convlab():
        for conversation in training_log(corpus, simulated, typed):
            file.write(json.dumps(conversation.to_log()) + "\n")


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command()(write)
    run(app)
