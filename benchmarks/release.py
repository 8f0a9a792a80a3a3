"""Speed beside an earlier release, with its own code and model, in alternating runs."""

import io
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

import typer
from common import hardware, print_markdown, run, write_log

from jodem_dst.data.readers import read_dialogues

ROOT = Path(__file__).parents[1]
LIVE = """
import json, statistics, time
from jodem_dst import Tracker
tracker, times = Tracker.load(device="cpu"), []
for line in open(sys.argv[1], encoding="utf-8"):
    dialogue, system = tracker.start(), ""
    for turn in json.loads(line)["turns"]:
        if turn["speaker"] == "user":
            start = time.perf_counter()
            dialogue.update(turn["utterance"], system)
            times.append(time.perf_counter() - start)
        system = turn["utterance"]
print(statistics.median(times))
"""
BULK = """
import json, time
from jodem_dst import Tracker
tracker, logs = Tracker.load(device="cpu"), [*map(json.loads, open(sys.argv[1], encoding="utf-8"))]
list(tracker.track(logs[:8]))
start = time.perf_counter()
turns = sum(map(len, tracker.track(logs)))
print((time.perf_counter() - start) / turns)
"""


def rows(old: Path, log: Path, rounds: int) -> Iterator[list[object]]:
    def seconds(root: Path, script: str) -> float:
        script = f"import sys; sys.path.insert(0, {str(root)!r})\n{script}"
        return float(run(sys.executable, "-c", script, log).output)

    for name, script in (("`dialogue.update`, median", LIVE), ("`tracker.track`, mean", BULK)):
        pairs = [(seconds(old, script), seconds(ROOT, script)) for _ in range(rounds)]
        then, now = (1000 * median(side) for side in zip(*pairs, strict=True))
        yield [name, then, now, median(a / b for a, b in pairs)]


def main(file: Path, commit: str = "e252df6", dialogues: int = 100, rounds: int = 3) -> None:
    """FILE is MultiWOZ 2.1. It needs a git checkout that has the commit."""
    print(hardware())
    archive = subprocess.check_output(["git", "-C", str(ROOT), "archive", commit, "jodem_dst"])
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        test = islice(read_dialogues(file, ["test"]), dialogues)
        log = write_log(Path(folder, "log.jsonl"), test)
        print_markdown(
            ("a turn", f"{commit}, ms", "now, ms", "times as fast"), rows(Path(folder), log, rounds)
        )


if __name__ == "__main__":
    typer.run(main)
