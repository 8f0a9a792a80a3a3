"""The probe on 2.4, and a tracker for KVRET with no flags: figures, time and memory."""

import tempfile
from pathlib import Path

import typer
from common import Run, corpus, hardware, jodem


def show(what: str, run: Run) -> None:
    print(f"\n{what}: {run.seconds:.0f} s, {run.megabytes:.0f} MB\n{run.output}", flush=True)


def main(data: Path, report: Path = Path("runs/probe.html")) -> None:
    """DATA holds multiwoz24/data.zip and kvret/data.zip."""
    print(hardware())
    report.parent.mkdir(parents=True, exist_ok=True)
    show("probe", jodem("probe", corpus(data, "multiwoz24"), "--split", "test", "--report", report))
    with tempfile.TemporaryDirectory() as folder:
        kvret, model = corpus(data, "kvret"), Path(folder, "model")
        show("train on KVRET", jodem("train", kvret, "--out", model))
        show("evaluate on KVRET", jodem("evaluate", kvret, "--split", "test", "--model", model))


if __name__ == "__main__":
    typer.run(main)
