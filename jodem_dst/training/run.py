"""A training run, from files to a model folder."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from jodem_dst import __version__
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import label
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.schema_induction import choose_schema, read_ontology
from jodem_dst.data.schemas import read_schema
from jodem_dst.errors import JodemError
from jodem_dst.evaluation.metrics import score
from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.runtimes import find_device
from jodem_dst.inference.runtimes.torch import TorchRuntime
from jodem_dst.inference.tracking import track_all
from jodem_dst.model.config import Config, Thresholds
from jodem_dst.model.folder import Folder, ModelConfig, check_destination
from jodem_dst.training.build import build, encoder_settings
from jodem_dst.training.checkpoint import Checkpoint
from jodem_dst.training.data import Data, gather
from jodem_dst.training.examples import Examples
from jodem_dst.training.loop import Loop
from jodem_dst.training.save import Provenance, save
from jodem_dst.training.tuning import tune
from jodem_dst.utils.terminal import say

SMALL_CORPUS = 20_000
"""In user turns. A smaller corpus starts from the bundled model, whose heads have been trained."""
TOKENS_TO_READ = 700_000
STEPS_TO_TAKE = 1200


@dataclass(frozen=True)
class Job:
    """The arguments of `jodem train`."""

    file: Path
    out: Path
    config: Config
    epochs: int | None = None
    seed: int = 0
    init: str | None = None
    schema: Path | None = None
    extra: Sequence[Path] = ()
    validation: Sequence[Path] = ()
    device: str = "auto"
    encoding: str = "utf-8"
    overwrite: bool = False
    command: str = ""


def train(job: Job) -> None:
    check_destination(job.out, overwrite=job.overwrite)
    accelerator = _accelerator(find_device(job.device))
    tell = say if accelerator.is_main_process else lambda message: None
    given = read_schema(job.schema) if job.schema else None
    data = gather(job.file, job.extra, job.validation, job.encoding)
    start = _start(job, data)
    known = start.config.slot_schema if start else multiwoz_schema()
    schema = given or choose_schema(data.training, read_ontology(job.file, job.encoding), known)
    if given:
        _check_labels(data.training, given, job)
    tell(describe(schema))

    config = job.config
    if start:
        network_config = config.network.model_copy(update={"encoder": start.config.network.encoder})
        config = config.model_copy(update={"network": network_config})
    origin = f"the model {job.init or 'bundled'}" if start else config.network.encoder
    tell(f"Starting from {origin}, with {len(data.training):,} dialogues.")
    torch.manual_seed(job.seed)
    network, tokenize = build(config, schema, start)
    examples = Examples(data.corpus, data.trusted, schema, config, tokenize)
    tell(
        f"No decision can reach {examples.corpus_unreachable:,} of the corpus's "
        f"{examples.corpus_changes:,} labelled changes. The loss leaves them out."
    )
    training = config.training
    epochs = job.epochs or training.epochs or _clip(TOKENS_TO_READ / examples.tokens, 3, 20)
    batch = training.batch_tokens or _clip(epochs * examples.tokens / STEPS_TO_TAKE, 200, 1400)
    tell(
        f"Epochs: {epochs}, each of {examples.tokens:,} tokens, in batches of {batch}. "
        f"Processes: {accelerator.num_processes}, on {accelerator.device.type}."
    )

    model = ModelConfig(
        library_version=__version__,
        network=config.network,
        thresholds=start.config.thresholds if start and schema is known else Thresholds(),
        encoder=encoder_settings(network),
        slot_schema=schema,
    )

    def predictor() -> Predictor:
        return Predictor(model, tokenize, TorchRuntime(network))

    def figures() -> list[dict[str, Any]]:
        return [score(schema, track_all(predictor(), held)).result() for held in data.validation]

    learning = training.model_dump_json(exclude={"tune", "storage"})
    settings = (config.network, learning, schema, origin, epochs, job.seed)
    fingerprint = _fingerprint(*settings, accelerator.num_processes, *data.training)
    out = job.out.resolve()
    checkpoint = Checkpoint(out.with_name(f"{out.name}.checkpoint.safetensors"), fingerprint)
    loop = Loop(accelerator, network, schema, examples, training, epochs, batch, job.seed)
    loop.run(checkpoint, lambda: _summary(figures()))

    if accelerator.is_main_process:
        if training.tune and data.validation:
            thresholds, scorers = tune(predictor(), data.validation)
            model = model.model_copy(update={"thresholds": thresholds})
            final = [scorer.result() for scorer in scorers]
        else:
            final = figures()
        provenance = Provenance(job.command, origin, len(data.training), epochs, final)
        check_destination(job.out, overwrite=job.overwrite)
        save(job.out, model, network, tokenize, provenance, in_8_bits=training.storage == "int8")
        checkpoint.remove()
        say(f"Wrote {job.out}. At the gate threshold {model.thresholds.gate}: {_summary(final)}.")
    accelerator.end_training()


def describe(schema: Schema) -> str:
    lines = [f"Schema ({schema.name}):"]
    for key, slot in schema.slots.items():
        values = schema.values(key)
        shown = ", ".join(values[:5]) + (f" and {len(values) - 5} more" if values[5:] else "")
        lines.append(f"  {label(key):<28} {slot.kind:<7} {shown}".rstrip())
    return "\n".join([*lines, f"  and {len(schema.requests)} slots that can be requested"])


def _accelerator(device: str) -> Accelerator:
    if device == "cpu":  # Without instructions for it, bf16 is far slower than fp32.
        has_bf16 = torch.cpu._is_avx512_bf16_supported()
    else:
        torch.cuda.set_device(int(device.partition(":")[2] or 0))
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    return Accelerator(
        cpu=device == "cpu",
        mixed_precision="bf16" if has_bf16 else "no",
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )


def _start(job: Job, data: Data) -> Folder | None:
    if job.init is None:
        is_small = sum(len(dialogue.turns) for dialogue in data.training) < SMALL_CORPUS
        return Folder.open() if is_small and job.config.network == Config().network else None
    if job.init == "none":
        return None
    start = Folder.open(None if job.init == "bundled" else job.init)
    for name in ("heads", "attention", "width"):
        if (theirs := getattr(start.config.network, name)) != getattr(job.config.network, name):
            raise JodemError(
                f"{job.init} has network.{name} = {theirs!r}, and this configuration does not. "
                "Give the --config that it was trained with."
            )
    return start


def _check_labels(dialogues: Sequence[Conversation], schema: Schema, job: Job) -> None:
    keys = {key for dialogue in dialogues for turn in dialogue.turns for key in turn.state or ()}
    if strays := sorted(map(label, keys - schema.slots.keys())):
        raise JodemError(
            f"The labels have slots that {job.schema} lacks: {', '.join(strays)}. "
            "Add them to it, or leave out --schema."
        )


def _clip(number: float, low: int, high: int) -> int:
    return min(max(round(number), low), high)


def _fingerprint(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(ascii(part).encode())
    return digest.hexdigest()


def _summary(figures: Sequence[dict[str, Any]]) -> str:
    accuracies = " and ".join(f"{result['joint_goal_accuracy']:.1f}" for result in figures)
    return f"validation JGA {accuracies}" if figures else "no validation data"
