"""Writing a trained network as a model folder, with its card."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.runtimes import open_runtime
from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.model.folder import CARD, TOKENIZER, WEIGHTS, Folder, ModelConfig, writing
from jodem_dst.model.network import Network
from jodem_dst.model.onnx_cache import sealed_graphs
from jodem_dst.model.weights import write_weights
from jodem_dst.utils.terminal import cell_text


@dataclass(frozen=True)
class Provenance:
    command: str
    origin: str
    dialogues: int
    epochs: int
    validation: Sequence[dict[str, Any]]


@contextmanager
def shipped(
    config: ModelConfig,
    network: Network,
    tokenize: TurnTokenizer,
    start: Folder | None,
    *,
    in_8_bits: bool,
) -> Iterator[tuple[Path, Callable[[], Predictor]]]:
    """Write a draft of the model. Yield it, and a way to run it as a CPU will, in 8 bits."""
    weights = {name: w.cpu().numpy() for name, w in network.state_dict().items()}
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        tokenize.tokenizer.save(str(draft / TOKENIZER), pretty=False)
        write_weights(draft / WEIGHTS, weights, in_8_bits=in_8_bits)
        for name, graph in sealed_graphs(config, [start.path] if start else []).items():
            (draft / f"{name}.onnx").write_bytes(graph)
        folder = Folder(draft, config)
        yield draft, lambda: Predictor(config, tokenize, open_runtime(folder, "cpu", "int8"))


def save(path: Path, config: ModelConfig, draft: Path, provenance: Provenance) -> None:
    with writing(path, config) as folder:
        for file in draft.iterdir():
            shutil.copyfile(file, folder.path / file.name)
        (folder.path / CARD).write_text(_card(config, provenance), "utf-8")


def _card(config: ModelConfig, provenance: Provenance) -> str:
    names = ("dialogues", "joint_goal_accuracy", "joint_goal_accuracy_exact", "request_f1")
    rows = [" | ".join(cell_text(figures[n]) for n in names) for figures in provenance.validation]
    table = ["dialogues | JGA | exact JGA | request F1", "--- | --- | --- | ---", *rows]
    figures = "\n".join(f"| {row} |" for row in table) if rows else "There was no validation data."
    return f"""# A JoDeM dialogue state tracker

It tracks {len(config.slot_schema.keys)} slots in: {", ".join(config.slot_schema.domains)}.
Load it with `Tracker.load(FOLDER)` from jodem-dst {config.library_version} or later.

## Training

It started from {provenance.origin}.
Dialogues: {provenance.dialogues:,}. Epochs: {provenance.epochs}.

    {provenance.command}

## Validation

The thresholds were chosen on the same dialogues, so expect a little less on new ones.

{figures}

## Licences

The licences of the encoder, {config.network.encoder}, and of the training data apply.
"""
