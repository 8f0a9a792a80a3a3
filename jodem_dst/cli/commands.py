"""The library's commands: their arguments, and a call to the module that does the work."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from jodem_dst import __version__
from jodem_dst.cli.options import (
    BatchSize,
    Device,
    Encoding,
    File,
    Json,
    Model,
    Now,
    Precision,
    Report,
    SchemaFile,
    Seed,
    Split,
    SystemName,
    UserName,
)
from jodem_dst.errors import JodemError


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(__version__)
        raise Exit


def jodem(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Track the user's goal through task-oriented dialogues."""


def track(
    file: File,
    split: Split = None,
    model: Model = None,
    schema: SchemaFile = None,
    now: Now = None,
    as_json: Json = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV in place of a table.")] = False,
    device: Device = "auto",
    precision: Precision = "auto",
    batch_size: BatchSize = None,
    encoding: Encoding = "utf-8",
    user_name: UserName = None,
    system_name: SystemName = None,
) -> None:
    """Print the state after each user turn."""
    from jodem_dst.cli import output, tracking
    from jodem_dst.data.sgd.wording import as_said

    if as_json and as_csv:
        raise JodemError("--json and --csv are two formats. Choose one.")
    dialogues = tracking.dialogues(file, split, encoding, user_name, system_name)
    slots, tracked = tracking.tracked(dialogues, model, device, precision, batch_size, schema, now)
    tracked = ((dialogue, as_said(dialogue, updates)) for dialogue, updates in tracked)
    if as_csv:
        services = None if schema else tracking.sgd_schema(file, split, encoding)
        output.print_csv(services or slots, tracked)
    else:
        (output.print_json_lines if as_json else output.print_dialogues)(tracked)


def evaluate(
    file: File,
    split: Split = None,
    model: Model = None,
    schema: SchemaFile = None,
    now: Now = None,
    as_json: Json = False,
    predictions: Annotated[
        Path | None, Option(help="Write the file that ConvLab's DST evaluation reads.")
    ] = None,
    report: Report = None,
    device: Device = "auto",
    precision: Precision = "auto",
    batch_size: BatchSize = None,
    encoding: Encoding = "utf-8",
    user_name: UserName = None,
    system_name: SystemName = None,
) -> None:
    """Score the tracker against labelled states."""
    from jodem_dst.cli import scoring, tracking
    from jodem_dst.data.schema_induction import read_ontology
    from jodem_dst.evaluation.predictions import recorded
    from jodem_dst.utils.files import check_output

    check_output(predictions, file)
    check_output(report, file)
    if report and predictions and report.resolve() == predictions.resolve():
        raise JodemError("--report and --predictions name the same file. Give each its own.")
    dialogues = tracking.dialogues(file, split, encoding, user_name, system_name)
    if predictions and tracking.sgd_schema(file, split, encoding):
        raise JodemError("--predictions is for ConvLab's corpora. For SGD, use `track --json`.")
    slots, tracked = tracking.tracked(
        dialogues, model, device, precision, batch_size, schema, now, read_ontology(file, encoding)
    )
    tracked = tracking.counted(recorded(slots, tracked, predictions) if predictions else tracked)
    scorer = scoring.scorer_for(file, split, encoding)(slots)
    given = scoring.inputs(file, split, schema, now, precision) | {"Model": model or "bundled"}
    scoring.evaluate(scorer, tracked, given, report, as_json=as_json)


def train(
    file: File,
    out: Annotated[Path, Option(help="The model folder to write.")],
    config: Annotated[str, Option(help="default, paper, or a JSON file.")] = "default",
    epochs: Annotated[int | None, Option(min=1, help="By default, suited to the corpus.")] = None,
    seed: Seed = 0,
    init: Annotated[
        str | None, Option(help="The model to start from: a folder, none, or by default bundled.")
    ] = None,
    schema: Annotated[Path | None, Option(help="By default, drawn from the corpus.")] = None,
    extra: Annotated[list[Path] | None, Option(help="A log to mix in. May be repeated.")] = None,
    validation: Annotated[
        list[Path] | None, Option(help="More validation data. May be repeated.")
    ] = None,
    device: Device = "auto",
    encoding: Encoding = "utf-8",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model at --out.")] = False,
    user_name: UserName = None,
    system_name: SystemName = None,
) -> None:
    """Train a model. After a kill, the same command goes on from where it stopped."""
    from jodem_dst.data.readers import locate
    from jodem_dst.data.readers.speakers import Speakers
    from jodem_dst.model.config import find_config
    from jodem_dst.model.folder import check_destination

    # These fail at once, where importing torch would first take seconds.
    settings = find_config(config)
    locate(file, encoding)
    check_destination(out, overwrite=overwrite)
    from jodem_dst.training import run

    job = run.Job(
        file=file,
        out=out,
        config=settings,
        epochs=epochs,
        seed=seed,
        init=init,
        schema=schema,
        extra=extra or (),
        validation=validation or (),
        device=device,
        encoding=encoding,
        overwrite=overwrite,
        command=shlex.join(["jodem", *sys.argv[1:]]),
        speakers=Speakers(user_name or (), system_name or ()),
    )
    run.train(job)


def probe(
    file: File,
    split: Split = None,
    model: Model = None,
    schema: SchemaFile = None,
    now: Now = None,
    tracker: Annotated[
        str | None, Option(help="The class path of a word-level ConvLab DST, in place of ours.")
    ] = None,
    ratio: Annotated[
        list[int] | None, Option(help="A percentage of values to substitute. May be repeated.")
    ] = None,
    slot: Annotated[
        str | None, Option(help="The slot whose values are studied, as domain-slot.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
    report: Report = None,
    save: Annotated[Path | None, Option(help="Write the substituted corpora in a folder.")] = None,
    device: Device = "auto",
    precision: Precision = "auto",
    encoding: Encoding = "utf-8",
    user_name: UserName = None,
    system_name: SystemName = None,
) -> None:
    """Measure how a tracker bears new values and its own errors."""
    from jodem_dst.cli import probing

    probing.probe(
        file=file,
        split=split,
        model=model,
        schema_file=schema,
        now=now,
        tracker=tracker,
        ratios=ratio,
        slot=slot,
        seed=seed,
        as_json=as_json,
        report=report,
        save=save,
        device=device,
        precision=precision,
        encoding=encoding,
        user_names=user_name,
        system_names=system_name,
    )


def fetch(
    name: Annotated[
        str, Argument(help="multiwoz21, multiwoz21-original, multiwoz23, multiwoz24, sgd.")
    ],
) -> None:
    """Download a corpus into the cache, and print its path."""
    from jodem_dst.data.corpora import fetch_corpus

    print(fetch_corpus(name))
