"""`jodem probe`: checks the arguments, picks the tracker, and shows the result."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from jodem_dst.cli.scoring import BUNDLED, inputs
from jodem_dst.cli.tracking import dialogues, to_score, under
from jodem_dst.core.now import read_now
from jodem_dst.data.labels import Labels
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.schema_induction import Ontology, choose_schema, read_ontology
from jodem_dst.data.schemas import read_schema
from jodem_dst.errors import JodemError
from jodem_dst.evaluation.metrics import no_labels
from jodem_dst.evaluation.probe.counterfactuals import RATIOS, SOURCES
from jodem_dst.evaluation.probe.run import Probe, corpus_path
from jodem_dst.evaluation.probe.sections import tables
from jodem_dst.evaluation.probe.trackers import Foreign, Ours, Subject
from jodem_dst.evaluation.reports import print_sections
from jodem_dst.tracker import Tracker
from jodem_dst.utils.class_paths import load_tracker
from jodem_dst.utils.files import check_output


def probe(
    *,
    file: Path,
    split: str | None,
    model: str | None,
    schema_file: Path | None,
    now: str | None,
    tracker: str | None,
    ratios: Sequence[int] | None,
    slot: str | None,
    seed: int,
    as_json: bool,
    report: Path | None,
    save: Path | None,
    device: str,
    precision: str,
    encoding: str,
    user_names: Sequence[str] | None,
    system_names: Sequence[str] | None,
) -> None:
    ratios = sorted({0, *(ratios or RATIOS)})
    if strays := [ratio for ratio in ratios if not 0 <= ratio <= 100]:
        raise JodemError(f"--ratio {strays[0]} is no percentage. Give a number from 0 to 100.")
    if model and tracker:
        raise JodemError("--model and --tracker each name a tracker. Leave out one of the two.")
    if now and tracker:
        raise JodemError("--now cannot be passed to another --tracker. Leave out one of the two.")
    given, time = read_schema(schema_file) if schema_file else None, read_now(now)
    check_output(report, file)
    corpus = [
        dialogue
        for dialogue in dialogues(file, split, encoding, user_names, system_names)
        if any(turn.state is not None for turn in dialogue.turns)
    ]
    if not corpus:
        raise no_labels()
    if save:
        save.mkdir(parents=True, exist_ok=True)
        for source, ratio in ((source, ratio) for source in SOURCES for ratio in ratios[1:]):
            check_output(corpus_path(save, source, ratio), file)

    subject: Subject
    corpus = list(under(given, iter(corpus))) if given else corpus
    if tracker:
        with redirect_stdout(sys.stderr):
            subject = Foreign(load_tracker(tracker))
        # Its values need not be in our spelling, so only names and empty labels are read.
        corpus = list(map(Labels.for_training(corpus, given or multiwoz_schema()), corpus))
        schema = given or choose_schema(corpus, Ontology(), multiwoz_schema())
    else:
        predictor = Tracker.load(model, device, precision=precision, schema=given).predictor
        ontology, tokenizer = read_ontology(file, encoding), predictor.tokenize.tokenizer
        scope, labelled = to_score(corpus, predictor.schema, ontology, tokenizer, time)
        subject, schema, corpus = Ours(predictor, time, scope), scope.schema, list(labelled)
    result = Probe(subject, schema, corpus, seed).run(ratios, slot, save)
    if as_json:
        print(json.dumps(result))
    else:
        print_sections(tables(result))
    if report:
        from jodem_dst.evaluation.probe.report import probe_report

        named = {"Tracker": tracker} if tracker else {"Model": model or BUNDLED}
        run = inputs(file, split, schema_file, now, precision) | named | {"Seed": seed}
        probe_report(result, run).write(report)
