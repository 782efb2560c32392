#!/usr/bin/env python3
"""Times cusym beside clang-tidy on generated projects that use Thrust or PyTorch."""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import projects
from measure import CUSYM, TIDY, Command, Cost, measure, row


def timed(project: Path, *words: str, stdin: Path | None = None) -> Cost:
    return measure([Command([CUSYM, *words], str(project), stdin)])


def compare(name: str, write: Callable[[Path], list[Path]], jobs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = cache = f"{folder}/cache"
        project = Path(folder, "project")
        files = write(project)
        subprocess.run([CUSYM, "compdb", "-o", folder], cwd=project, check=True)
        tidy = [Command([*TIDY, "-p", folder, str(file)]) for file in files]
        print(f"{name}: {len(files)} files, {jobs} jobs")

        baseline = measure(tidy, jobs)
        row("clang-tidy", baseline, baseline)
        whole = timed(project, f"-j{jobs}")
        row("cusym, empty cache", whole, baseline)
        row("cusym, nothing changed", timed(project, f"-j{jobs}"), baseline)

        def edit(line: str) -> None:
            files[0].write_text(files[0].read_text() + line)

        edit("int added() { return 1; }\n")
        baseline = measure(tidy[:1])
        row("clang-tidy, one file", baseline, baseline)
        row("cusym, that file edited", timed(project, f"-j{jobs}"), baseline)
        edit("int unsaved() { return 2; }\n")
        piped = timed(project, "--stdin-filename", files[0].name, stdin=files[0])
        row("cusym, on standard input", piped, baseline)

        shutil.rmtree(cache)
        (project / "include/version.h").unlink()
        row("lacking a header, to having", timed(project, f"-j{jobs}"), whole)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--cccl", type=Path, help="a folder that holds thrust/, cub/ and cuda/")
    parser.add_argument("--torch", type=Path, help="the include folder of an installed PyTorch")
    args = parser.parse_args()
    if not args.cccl and not args.torch:
        parser.error("give --cccl, --torch or both")
    if args.cccl:
        compare("Thrust", lambda project: projects.thrust(project, args.cccl), args.jobs)
    if args.torch:
        compare("PyTorch", lambda project: projects.torch(project, args.torch), args.jobs)


if __name__ == "__main__":
    main()
