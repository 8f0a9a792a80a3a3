"""`jodem serve` on loopback: one client's delay, a cache miss, many clients, and memory."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple

import psutil
import typer
from common import JODEM, hardware, megabytes, print_markdown

from jodem_dst import Tracker
from jodem_dst.data.dialogues import Turn
from jodem_dst.data.readers import read_dialogues

Script = Sequence[Turn]


class Played(NamedTuple):
    seconds: list[float]
    states: list[Any]


@contextmanager
def server(*options: object) -> Iterator[tuple[psutil.Process, int]]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [*JODEM, "serve", "--device", "cpu", "--port", port, *options]
    process = psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    try:
        while not _is_healthy(port):
            if process.poll() is not None:
                raise SystemExit("The server did not start. Run `jodem serve` to see why.")
            time.sleep(0.2)
        yield process, port
    finally:
        process.terminate()
        process.wait()


def _is_healthy(port: int) -> bool:
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        except OSError:
            return False


def over_http(port: int, script: Script) -> Played:
    """The times include the client's own work on JSON. Any status but 200 ends the run."""
    played, snapshot = Played([], []), None
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.connect()
        for turn in script:
            start = time.perf_counter()
            body = json.dumps({"user": turn.user, "system": turn.system, "snapshot": snapshot})
            connection.request(
                "POST", "/v1/update", body.encode(), {"Content-Type": "application/json"}
            )
            response = connection.getresponse()
            if response.status != 200:
                raise SystemExit(f"The server answered {response.status}: {response.read()!r}")
            reply = json.load(response)
            played.seconds.append(time.perf_counter() - start)
            played.states.append(reply["update"]["state"])
            snapshot = reply["snapshot"]
    return played


def in_process(tracker: Tracker, script: Script) -> Played:
    played, dialogue = Played([], []), tracker.start()
    for turn in script:
        start = time.perf_counter()
        played.states.append(dialogue.update(turn.user, turn.system).state)
        played.seconds.append(time.perf_counter() - start)
    return played


def one_client(tracker: Tracker, scripts: Sequence[Script], *options: object) -> Iterator[Any]:
    with server(*options) as (_, warm), server(*options, "--cache", 0) as (_, cold):
        # Each dialogue goes all three ways in turn, so that they share the machine's moods.
        runs = [(in_process(tracker, s), over_http(warm, s), over_http(cold, s)) for s in scripts]
    names = ("`dialogue.update`", "`POST /v1/update`", "the same, with every turn a cache miss")
    times = [[1000 * s for run in way for s in run.seconds] for way in zip(*runs, strict=True)]
    for name, own in zip(names, times, strict=True):
        yield name, median(own), quantiles(own, n=20)[-1], median(own) / median(times[0])


def many_clients(
    tracker: Tracker, scripts: Sequence[Script], clients: int, *options: object
) -> Iterator[Any]:
    wanted = [in_process(tracker, script).states for script in scripts]
    for workers in (1, 2):
        with (
            server(*options, "--workers", workers) as (_, port),
            ThreadPoolExecutor(clients) as pool,
        ):
            start = time.perf_counter()
            runs = list(pool.map(over_http, [port] * len(scripts), scripts))
            elapsed = time.perf_counter() - start
        times = [1000 * seconds for run in runs for seconds in run.seconds]
        wrong = sum(run.states != states for run, states in zip(runs, wanted, strict=True))
        yield clients, workers, round(len(times) / elapsed), median(times), wrong


def memory(scripts: Sequence[Script], count: int, *options: object) -> Iterator[Any]:
    """Each dialogue has two turns, and an opening of its own, so that none shares an entry."""
    with server(*options) as (process, port):
        for number, (first, *rest) in enumerate(islice(cycle(scripts), count), 1):
            over_http(port, [Turn(first.user, f"You are caller {number}."), *rest[:1]])
            if number % max(1, count // 5) == 0:
                yield number, round(megabytes(process))


def main(
    corpus: Path,
    split: str | None = None,
    model: str | None = None,
    dialogues: int = 200,
    clients: int = 50,
    memory_dialogues: int = 10_000,
) -> None:
    read = read_dialogues(corpus, [split] if split else None)
    scripts = [dialogue.turns for dialogue in islice(read, dialogues)]
    tracker, options = Tracker.load(model, "cpu"), ("--model", model) if model else ()
    in_process(tracker, scripts[0])
    print(hardware())
    print_markdown(
        ("one client", "median ms", "95th percentile ms", "in `dialogue.update`s"),
        one_client(tracker, scripts, *options),
    )
    print_markdown(
        ("clients", "workers", "turns a second", "median ms", "dialogues with a wrong state"),
        many_clients(tracker, scripts, clients, *options),
    )
    print_markdown(("dialogues", "the server's MB"), memory(scripts, memory_dialogues, *options))


if __name__ == "__main__":
    typer.run(main)
