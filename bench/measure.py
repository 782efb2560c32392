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
TIDY = [f"clang-tidy-{LLVM}", f"--load={BUILD}/lib/cusym-tidy.so", "--checks=-*,cuda-symbol-*"]


@dataclass
class Command:
    words: Sequence[str]
    directory: str = "."
    stdin: Path | None = None


@dataclass
class Cost:
    seconds: float
    # User and system time of all processes. Other work on the machine disturbs it less.
    cpu_seconds: float
    # That of the largest process, children included.
    mebibytes: float
    worst_status: int


def _run(command: Command) -> tuple[float, int, int]:
    quiet = subprocess.DEVNULL
    with open(command.stdin or os.devnull) as text:
        process = subprocess.Popen(
            command.words, cwd=command.directory, stdin=text, stdout=quiet, stderr=quiet
        )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = abs(os.waitstatus_to_exitcode(status))
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss, process.returncode


def measure(commands: Sequence[Command], jobs: int = 1) -> Cost:
    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        times, memories, statuses = zip(*pool.map(_run, commands), strict=True)
    return Cost(time.perf_counter() - start, sum(times), max(memories) / 1024, max(statuses))


def row(name: str, cost: Cost, baseline: Cost) -> None:
    """Prints a cost, and how many times faster it is than the baseline."""
    print(
        f"{name:28}{cost.seconds:7.2f} s{baseline.seconds / cost.seconds:8.2f}x"
        f"   CPU{cost.cpu_seconds:7.2f} s{baseline.cpu_seconds / cost.cpu_seconds:7.1f}x"
        f"{cost.mebibytes:6.0f} MiB   exit status {cost.worst_status}",
        flush=True,
    )
