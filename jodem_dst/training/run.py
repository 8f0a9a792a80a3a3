"""A training run, from files to a model folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import label
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.multiwoz.repair import OMISSION, is_multiwoz
from jodem_dst.data.readers.speakers import USUAL, Speakers
from jodem_dst.data.schema_induction import choose_schema, read_ontology
from jodem_dst.data.schemas import read_schema
from jodem_dst.errors import JodemError
from jodem_dst.evaluation.mismatch import other_slots
from jodem_dst.model.config import Config
from jodem_dst.model.folder import Folder, check_destination
from jodem_dst.training.data import Data, gather
from jodem_dst.training.examples import Source
from jodem_dst.training.fit import Run, claiming, fit, make_accelerator
from jodem_dst.utils.terminal import say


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
    speakers: Speakers = USUAL


def train(job: Job) -> None:
    check_destination(job.out, overwrite=job.overwrite)
    accelerator = make_accelerator(job.device)
    with claiming(job.out, accelerator, overwrite=job.overwrite):
        run = _prepare(job)
        if accelerator.is_main_process:
            say(describe(run.schema))
        fit(run, job.out, accelerator)


def _prepare(job: Job) -> Run:
    given = read_schema(job.schema) if job.schema else None
    data = gather(job.file, job.extra, job.validation, job.encoding, job.speakers, given)
    start = _start(job)
    known = start.config.slot_schema if start else multiwoz_schema()
    schema = given or choose_schema(data.training, read_ontology(job.file, job.encoding), known)
    if given:
        _check_labels(data.training, given, job)
    notes = [*data.notes, *(other_slots(schema, known) if start and not given else ())]
    config = job.config
    if start:
        theirs = start.config.network
        network = config.network.model_copy(
            update={"encoder": theirs.encoder, "heads": theirs.heads}
        )
        config = config.model_copy(update={"network": network})
    origin = f"the model {job.init or 'bundled'}" if start else config.network.encoder
    sources = [_corpus(data, config), Source(data.trusted)]
    return Run(
        sources,
        data.validation,
        schema,
        config,
        start,
        origin,
        job.command,
        job.epochs,
        job.seed,
        notes=notes,
    )


def _corpus(data: Data, config: Config) -> Source:
    """Labels are taken as they are, unless they are MultiWOZ's or the config says otherwise."""
    is_faulty, training = is_multiwoz(data.corpus), config.training
    return Source(
        data.corpus,
        repair=is_faulty if training.repair_labels is None else training.repair_labels,
        omission=OMISSION * is_faulty if training.omission is None else training.omission,
    )


def describe(schema: Schema) -> str:
    lines = [f"Schema ({schema.name}):"]
    for key, slot in schema.slots.items():
        values = schema.values(key)
        shown = ", ".join(values[:5]) + (f" and {len(values) - 5} more" if values[5:] else "")
        lines.append(f"  {label(key):<28} {slot.kind:<7} {shown}".rstrip())
    return "\n".join([*lines, f"  and {len(schema.requests)} slots that can be requested"])


def _start(job: Job) -> Folder | None:
    wanted = job.config.network
    if job.init is None:
        return Folder.open() if wanted == Config().network else None
    if job.init == "none":
        return None
    start = Folder.open(None if job.init == "bundled" else job.init)
    for name in ("heads", "attention", "width"):
        theirs, ours = getattr(start.config.network, name), getattr(wanted, name)
        # Learned and described queries serve the same runs, so the start's own are kept.
        if theirs != ours and {theirs, ours} != {"query", "described"}:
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
