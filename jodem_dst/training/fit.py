"""From examples to a model folder: the loop, its checkpoint, the thresholds and the save."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from filelock import FileLock, Timeout

from jodem_dst import __version__
from jodem_dst.core.schema import Schema
from jodem_dst.data.dialogues import Conversation
from jodem_dst.errors import JodemError
from jodem_dst.evaluation.metrics import score
from jodem_dst.evaluation.mismatch import Mismatch
from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.runtimes import find_device
from jodem_dst.inference.runtimes.torch import TorchRuntime
from jodem_dst.inference.tracking import track_all
from jodem_dst.model.config import Config, Thresholds
from jodem_dst.model.folder import Folder, ModelConfig, check_destination
from jodem_dst.training.build import build, encoder_settings
from jodem_dst.training.checkpoint import Checkpoint
from jodem_dst.training.examples import Examples, Source
from jodem_dst.training.loop import Loop
from jodem_dst.training.save import Provenance, save, shipped
from jodem_dst.training.tuning import tune
from jodem_dst.utils.terminal import say

TOKENS_TO_READ = 700_000
STEPS_TO_TAKE = 1200


@dataclass(frozen=True)
class Run:
    """What a model learns from, and how."""

    sources: Sequence[Source]
    validation: Sequence[Sequence[Conversation]]
    schema: Schema
    config: Config
    start: Folder | None
    origin: str
    command: str
    epochs: int | None = None
    seed: int = 0
    counts_unreachable: bool = True
    """Whether to say how many of the first source's labels cannot be learnt."""
    notes: Sequence[str] = ()
    """What to say about the data before training."""


def make_accelerator(device: str) -> Accelerator:
    device = find_device(device)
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


@contextmanager
def claiming(out: Path, accelerator: Accelerator, *, overwrite: bool) -> Iterator[None]:
    """Hold `out` against other runs, and raise now if a model could not be written there."""
    path = _beside(out, "lock")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path).acquire(timeout=0) if accelerator.is_main_process else nullcontext()
    except Timeout:
        raise JodemError(f"Another run is training into {out}. Choose another --out.") from None
    except OSError as error:
        raise JodemError(
            f"Cannot write in {path.parent}: {error.strerror}. Choose another --out."
        ) from None
    with lock:
        try:
            check_destination(out, overwrite=overwrite)
            yield
        finally:
            if accelerator.is_main_process:
                path.unlink(missing_ok=True)


def fit(run: Run, out: Path, accelerator: Accelerator) -> None:
    """Train, going on from a checkpoint beside `out` if there is one, and write the model."""
    tell = say if accelerator.is_main_process else lambda message: None
    schema, config, training, start = run.schema, run.config, run.config.training, run.start
    dialogues = [dialogue for source in run.sources for dialogue in source.conversations]
    tell(f"Starting from {run.origin}, with {len(dialogues):,} dialogues.")
    torch.manual_seed(run.seed)
    network, tokenize = build(config, schema, start)
    for note in run.notes:
        tell(note)
    Mismatch(schema, tokenize.tokenizer).check(chain(dialogues, *run.validation), tell)
    examples = Examples(run.sources, schema, config, tokenize)
    if run.counts_unreachable:
        tell(
            "No decision can reach {:,} of the corpus's {:,} labelled changes. "
            "The loss leaves them out.".format(*examples.unreachable(0))
        )
    epochs = run.epochs or training.epochs or _clip(TOKENS_TO_READ / examples.tokens, 3, 20)
    batch = training.batch_tokens or _clip(epochs * examples.tokens / STEPS_TO_TAKE, 200, 1400)
    tell(
        f"Epochs: {epochs}, each of about {examples.tokens:,} tokens, in batches of {batch}. "
        f"Processes: {accelerator.num_processes}, on {accelerator.device.type}."
    )
    is_alike = start and start.config.network.heads == config.network.heads
    is_alike = (
        is_alike and start and (config.network.is_described or start.config.slot_schema == schema)
    )
    model = ModelConfig(
        library_version=__version__,
        network=config.network,
        thresholds=start.config.thresholds if start and is_alike else Thresholds(),
        encoder=encoder_settings(network),
        slot_schema=schema,
    )

    def figures(predictor: Predictor) -> list[dict[str, Any]]:
        return [score(schema, track_all(predictor, held)).result() for held in run.validation]

    learning = training.model_dump_json(exclude={"tune", "storage"})
    settings = (config.network, learning, schema, run.origin, epochs, run.seed)
    ways = [(s.repeats, s.repair, s.omission, s.is_noisy) for s in run.sources]
    fingerprint = _fingerprint(*settings, ways, accelerator.num_processes, *dialogues)
    checkpoint = Checkpoint(_beside(out, "checkpoint.safetensors"), fingerprint)
    loop = Loop(accelerator, network, examples, training, epochs, batch, run.seed)
    loop.run(
        checkpoint, lambda: _summary(figures(Predictor(model, tokenize, TorchRuntime(network))))
    )

    if accelerator.is_main_process:
        in_8_bits = training.storage == "int8"
        with shipped(model, network, tokenize, start, in_8_bits=in_8_bits) as (draft, predictor):
            if training.tune and run.validation:
                thresholds, scorers = tune(predictor(), run.validation)
                model = model.model_copy(update={"thresholds": thresholds})
                final = [scorer.result() for scorer in scorers]
            else:
                final = figures(predictor()) if run.validation else []
            save(
                out,
                model,
                draft,
                Provenance(run.command, run.origin, len(dialogues), epochs, final),
            )
        checkpoint.remove()
        say(f"Wrote {out}. At the gate threshold {model.thresholds.gate}: {_summary(final)}.")
    accelerator.end_training()


def _beside(out: Path, suffix: str) -> Path:
    out = out.resolve()
    return out.with_name(f"{out.name}.{suffix}")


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
