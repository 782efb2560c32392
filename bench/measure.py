"""Runs commands and measures their time and memory."""

import os
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ.get("CUSYM_BUILD_DIR", Path(__file__).resolve().parents[1] / "build"))
LLVM = os.environ.get("CUSYM_LLVM_VERSION", "22")
CUSYM = str(BUILD / "bin/cusym")


@dataclass
class Command:
    words: Sequence[str]
    directory: str = "."


@dataclass
class Cost:
    seconds: float
    # That of the largest process, children included.
    mebibytes: float
    worst_status: int


def _run(command: Command) -> tuple[int, int]:
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command.words, cwd=command.directory, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = abs(os.waitstatus_to_exitcode(status))
    return usage.ru_maxrss, process.returncode


def measure(commands: Sequence[Command], jobs: int = 1) -> Cost:
    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        memories, statuses = zip(*pool.map(_run, commands), strict=True)
    return Cost(time.perf_counter() - start, max(memories) / 1024, max(statuses))
