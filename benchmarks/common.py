"""What the benchmarks share: running `jodem`, watching its memory, and naming the machine."""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from jodem_dst.data.dialogues import Conversation
from jodem_dst.utils.cpu import usable_cores
from jodem_dst.utils.terminal import cell_text

JODEM = [sys.executable, "-m", "jodem_dst"]


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    megabytes: float
    """The peak resident memory of the process and its children, sampled every 50 ms."""

    def json(self) -> Any:
        return json.loads(self.output)


def run(*command: object) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0.0
        process = psutil.Popen(list(map(str, command)), stdout=output)
        while process.poll() is None:
            peak = max(peak, megabytes(process))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.05)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, str(command))
        output.seek(0)
        return Run(output.read(), seconds, peak)


def jodem(*arguments: object) -> Run:
    return run(*JODEM, *arguments)


def megabytes(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        return float(sum(p.memory_info().rss for p in (process, *process.children(True))) / 1e6)
    return 0


def corpus(data: Path, name: str) -> Path:
    """Find a corpus in a folder that holds `NAME/data.zip`."""
    return data / name / "data.zip"


def write_log(path: Path, dialogues: Iterable[Conversation]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(dialogue.to_log()) + "\n" for dialogue in dialogues)
    return path


def hardware() -> str:
    name, features = platform.processor() or platform.machine(), ""
    if os.path.exists("/proc/cpuinfo"):
        info = Path("/proc/cpuinfo").read_text()
        name = next(iter(re.findall(r"model name\s*: (.*)", info)), name)
        features = "".join(f", {f}" for f in ("avx2", "avx512_vnni", "avx512_bf16") if f in info)
    return f"{name}{features}; cores: {usable_cores()}"


def print_markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(cell_text, row))} |", flush=True)
