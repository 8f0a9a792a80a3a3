"""Writing a trained network as a model folder, with its card."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.model.folder import CARD, GRAPH, TOKENIZER, WEIGHTS, ModelConfig, writing
from jodem_dst.model.network import Network
from jodem_dst.model.onnx_cache import sealed_graph
from jodem_dst.model.weights import write_weights
from jodem_dst.utils.terminal import cell_text


@dataclass(frozen=True)
class Provenance:
    command: str
    origin: str
    dialogues: int
    epochs: int
    validation: Sequence[dict[str, Any]]


def save(
    path: Path,
    config: ModelConfig,
    network: Network,
    tokenize: TurnTokenizer,
    provenance: Provenance,
    *,
    in_8_bits: bool,
) -> None:
    weights = {name: w.cpu().numpy() for name, w in network.state_dict().items()}
    with writing(path, config) as folder:
        tokenize.tokenizer.save(str(folder.path / TOKENIZER), pretty=False)
        write_weights(folder.path / WEIGHTS, weights, in_8_bits=in_8_bits)
        (folder.path / GRAPH).write_bytes(sealed_graph(config))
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
