"""Whole calls, from text to state, with the bundled model and default settings."""

import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median, quantiles
from subprocess import run as run_plainly
from typing import Any

import typer
from baseline import baseline_seconds
from common import JODEM, hardware, jodem, print_markdown, run, write_log

from jodem_dst import Tracker
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.readers import read_dialogues
from jodem_dst.inference.runtimes import find_device
from jodem_pipelines.setup.install import missing_parts

Rows = Iterator[tuple[str, str, str]]
FIRST_STATE = "from jodem_dst import Tracker; Tracker.load(device={!r}).start().update('A hotel')"


def timed(update: Callable[[Turn], object], turns: Iterable[Turn]) -> Iterator[float]:
    for turn in turns:
        start = time.perf_counter()
        update(turn)
        yield time.perf_counter() - start


def live_times(tracker: Tracker, turns: Iterable[Turn]) -> list[float]:
    dialogue = tracker.start()
    return list(timed(lambda turn: dialogue.update(turn.user, turn.system), turns))


def live(tracker: Tracker, dialogues: Sequence[Conversation], baseline: float) -> Rows:
    times = [t for dialogue in dialogues for t in live_times(tracker, dialogue.turns)]
    for name, seconds in (
        ("median", median(times)),
        ("95th percentile", quantiles(times, n=20)[-1]),
    ):
        yield f"`dialogue.update`, {name}", ms(seconds), f"{baseline / seconds:.1f} times faster"
    # The same 50 turns go round, so that only the dialogue's length differs.
    turns = list(islice(chain.from_iterable(d.turns for d in dialogues), 50))
    runs = [live_times(tracker, islice(cycle(turns), 500)) for _ in range(3)]
    early, late = (median(t for r in runs for t in r[end - 25 : end]) for end in (50, 500))
    yield "turn 500", ms(late), f"{late / early:.2f} of turn 50"


def with_slots(tracker: Tracker, count: int) -> tuple[Tracker, float]:
    """Time a schema that repeats MultiWOZ's domains, each copy with descriptions of its own."""
    own, domains = tracker.schema, dict[str, Any]()
    for number, (domain, name) in enumerate(islice(cycle(own.keys), count)):
        slot, town = own.slots[domain, name], number // len(own.keys)
        body = domains.setdefault(f"{domain} {town}", {"slots": {}})
        body["slots"][name] = {
            "kind": slot.kind,
            "values": own.values((domain, name)) if slot.kind == "closed" else [],
            "description": f"{slot.description} in town {town}",
        }
    start = time.perf_counter()
    return tracker.with_schema({"domains": domains}), time.perf_counter() - start


def schemas(tracker: Tracker, dialogues: Sequence[Conversation]) -> Rows:
    yield "a new schema of 100 slots", ms(with_slots(tracker, 100)[1]), ""
    trackers = [with_slots(tracker, count)[0] for count in (30, 300)]
    runs = [[live_times(one, dialogue.turns) for one in trackers] for dialogue in dialogues]
    few, many = (median(chain(*side)) for side in zip(*runs, strict=True))
    yield "a turn under 300 slots", ms(many), f"{many / few:.2f} of one under 30"


def in_convlab(tracker: Tracker, dialogues: Sequence[Conversation]) -> Rows:
    if missing_parts():
        yield "`JoDeMDST.update`", "-", "needs `jodem setup-convlab`"
        return
    from jodem_dst.convlab import JoDeMDST

    dst, ours, theirs = JoDeMDST(tracker), list[float](), list[float]()

    def update(turn: Turn) -> None:
        dst.state["history"] += [["sys", turn.system], ["user", turn.user]]
        dst.update(turn.user)

    for dialogue in dialogues:
        dst.init_session()
        theirs += timed(update, dialogue.turns)
        ours += live_times(tracker, dialogue.turns)
    ratio = median(theirs) / median(ours)
    yield "`JoDeMDST.update`, median", ms(median(theirs)), f"{ratio:.2f} of `dialogue.update`"


def bulk(test: Sequence[Conversation], device: str, baseline: float, work: Path) -> Rows:
    for part in (test, test[: len(test) // 10]):
        done = jodem("track", write_log(work / "log.jsonl", part), "--json", "--device", device)
        each = done.seconds / sum(len(dialogue.turns) for dialogue in part)
        figure = f"{ms(each)} a turn, {1 / each:,.0f} turns/s, {done.megabytes:.0f} MB"
        name = f"`jodem track`, {len(part)} dialogues, with start-up"
        yield name, figure, f"{baseline / each:.1f} times faster"


def starts(device: str) -> Rows:
    for name, command in (
        ("`jodem --help`", [*JODEM, "--help"]),
        ("a cold start to the first state", [sys.executable, "-c", FIRST_STATE.format(device)]),
    ):
        yield name, f"{median(run(*command).seconds for _ in range(3)):.2f} s", ""


def training(file: Path, device: str, work: Path) -> Rows:
    log = write_log(work / "part.jsonl", islice(read_dialogues(file, ["train"]), 100))
    (work / "config.json").write_text('{"training": {"batch_tokens": 1400, "tune": false}}')
    options = ["--out", work / "model", "--config", work / "config.json", "--device", device]
    command = [*JODEM, "train", log, "--epochs", "1", *options]
    said = run_plainly(list(map(str, command)), capture_output=True, text=True, check=True).stderr
    yield "training", re.findall(r"[\d,]+ tokens/s", said)[-1], ""


def ms(seconds: float) -> str:
    return f"{1000 * seconds:.2f} ms"


def main(file: Path, device: str = "auto", dialogues: int = 1000) -> None:
    """FILE is MultiWOZ 2.1. The baseline runs on the same device."""
    device, test = find_device(device), list(islice(read_dialogues(file, ["test"]), dialogues))
    tracker, some = Tracker.load(device=device), test[: len(test) // 5]
    for dialogue in test[-20:]:  # Sessions open, and CUDA graphs are captured, on first use.
        live_times(tracker, dialogue.turns)
    if device != "cpu":
        import torch

        print(torch.cuda.get_device_name(device))
    print(hardware())
    baseline = baseline_seconds(device)
    with tempfile.TemporaryDirectory() as folder:
        rows = chain(
            [("baseline", ms(baseline), "")],
            live(tracker, some, baseline),
            schemas(tracker, some[: len(some) // 4]),
            bulk(test, device, baseline, Path(folder)),
            in_convlab(tracker, some),
            starts(device),
            training(file, device, Path(folder)),
        )
        print_markdown(("what", "measured", "ratio"), rows)


if __name__ == "__main__":
    typer.run(main)
