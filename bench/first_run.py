#!/usr/bin/env python3
"""Times scripts/run in a fresh clone of an older commit, and in one of HEAD."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from measure import Command, Cost, measure, row

ROOT = Path(__file__).resolve().parents[1]


def first_run(commit: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "cusym")
        subprocess.run(["git", "clone", "-q", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "-q", commit], cwd=clone, check=True)
        os.environ["XDG_CACHE_HOME"] = str(Path(folder, "cache"))
        os.environ["CUSYM_BUILD_DIR"] = str(clone / "build")
        return measure([Command(["scripts/run", "examples/threshold.cu"], str(clone))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="the commit to compare with")
    commit = parser.parse_args().commit
    baseline = first_run(commit)
    row(commit, baseline, baseline)
    row("HEAD", first_run("HEAD"), baseline)


if __name__ == "__main__":
    main()
