"""`jodem compare`, and what `jodem evaluate` does with tracked dialogues."""

import json
from collections.abc import Callable, Iterator
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from jodem_dst.cli.options import (
    BatchSize,
    Device,
    Encoding,
    File,
    Json,
    Now,
    Precision,
    Report,
    SchemaFile,
    Split,
    SystemName,
    UserName,
)

if TYPE_CHECKING:
    from jodem_dst.core.schema import Schema
    from jodem_dst.evaluation.analysis import AnyScorer
    from jodem_dst.inference.tracking import Tracked

BUNDLED = "bundled"


def compare(
    file: File,
    model_a: Annotated[str, Argument(help="A model folder, a hub id, or bundled.")],
    model_b: Annotated[str, Argument(help="Another. The difference is its JGA less the first's.")],
    split: Split = None,
    schema: SchemaFile = None,
    now: Now = None,
    as_json: Json = False,
    report: Report = None,
    device: Device = "auto",
    precision: Precision = "auto",
    batch_size: BatchSize = None,
    encoding: Encoding = "utf-8",
    user_name: UserName = None,
    system_name: SystemName = None,
) -> None:
    """Compare two models on the same labelled dialogues."""
    from jodem_dst.cli import tracking
    from jodem_dst.data.schema_induction import read_ontology
    from jodem_dst.evaluation import comparison
    from jodem_dst.evaluation.reports.comparison import comparison_report, print_comparison
    from jodem_dst.utils.files import check_output

    check_output(report, file)
    streams = tee(tracking.dialogues(file, split, encoding, user_name, system_name))
    ontology = read_ontology(file, encoding)
    models = (None if name == BUNDLED else name for name in (model_a, model_b))
    (slots_a, a), (slots_b, b) = (
        tracking.tracked(stream, model, device, precision, batch_size, schema, now, ontology)
        for stream, model in zip(streams, models, strict=True)
    )
    scorer = scorer_for(file, split, encoding)
    result = comparison.compare((scorer(slots_a), tracking.counted(a)), (scorer(slots_b), b))
    result = {"model_a": model_a, "model_b": model_b} | result
    if as_json:
        print(json.dumps(result))
    else:
        print_comparison(result)
    if report:
        given = inputs(file, split, schema, now, precision)
        comparison_report(result, given | {"Model A": model_a, "Model B": model_b}).write(report)


def evaluate(
    scorer: "AnyScorer",
    tracked: Iterator["Tracked"],
    given: dict[str, object],
    report: Path | None,
    *,
    as_json: bool,
) -> None:
    from jodem_dst.evaluation.analysis import analyse
    from jodem_dst.evaluation.reports.scores import print_scores, scores_report

    analysis = analyse(scorer, tracked, with_errors=report is not None)
    if as_json:
        print(json.dumps(analysis.figures))
    else:
        print_scores(analysis.figures)
    if report:
        scores_report(analysis, given).write(report)


def scorer_for(file: Path, split: str | None, encoding: str) -> Callable[["Schema"], "AnyScorer"]:
    """Return what makes a scorer by the corpus's own rule, from a model's schema."""
    from jodem_dst.data.readers.sgd import services_of
    from jodem_dst.evaluation.metrics import Scorer
    from jodem_dst.evaluation.sgd import FrameScorer

    if not services_of(file, split, encoding):
        return Scorer
    seen = services_of(file, "train", encoding) or None
    return lambda _: FrameScorer(seen)


def inputs(
    file: Path, split: str | None, schema: Path | None, now: str | None, precision: str
) -> dict[str, object]:
    """Name the arguments that a report's figures depend on."""
    return {
        "Dialogues": "standard input" if str(file) == "-" else file,
        "Split": split,
        "Schema": schema,
        "Now": now,
        "Precision": None if precision == "auto" else precision,
    }
