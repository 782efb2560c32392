#!/usr/bin/env python3
"""Times cusym beside clang-tidy on a generated project in which every file uses Thrust."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure import CUSYM, TIDY, Command, measure, row

HEADER = """\
#pragma once
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

struct Range {
  float low, high;
};
"""

SOURCE = """\
#include <cstdio>
#include <thrust/sort.h>
#include "range.h"

__device__ float limit{number};

Range sorted{number}(const thrust::host_vector<float> &values) {{
  thrust::device_vector<float> copy = values;
  thrust::sort(copy.begin(), copy.end(){order});
  limit{number} = copy.back();
  return {{copy.front(), copy.back()}};
}}
"""

# With a lambda of the project's, Thrust's templates have to be instantiated.
OWN_ORDER = ", [] __device__(float a, float b) { return a > b; }"


def write_sources(project: Path, count: int) -> list[str]:
    (project / "include").mkdir(parents=True)
    (project / "include/range.h").write_text(HEADER)
    for number in range(count):
        order = "" if number % 2 else OWN_ORDER
        (project / f"{number}.cu").write_text(SOURCE.format(number=number, order=order))
    return [f"{number}.cu" for number in range(count)]


def write_database(project: Path, files: list[str]) -> None:
    command = ["nvcc", "--extended-lambda", f"-I{project}/include", "-c"]
    entries = [
        {"directory": str(project), "file": file, "arguments": [*command, file]} for file in files
    ]
    (project / "compile_commands.json").write_text(json.dumps(entries))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--files", type=int, default=24)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        project, copy = Path(folder, "project"), Path(folder, "elsewhere/project")
        files = write_sources(project, args.files)
        write_database(project, files)
        subprocess.run([CUSYM, "compdb", "-o", folder], cwd=project, check=True)
        tidy = [Command([*TIDY, "-p", folder, str(project / file)]) for file in files]
        ours = [CUSYM, f"-j{args.jobs}"]
        print(f"{len(files)} files, {args.jobs} jobs")

        baseline = measure(tidy, args.jobs)
        row("clang-tidy", baseline, baseline)
        row("cusym, empty cache", measure([Command(ours, str(project))]), baseline)
        row("cusym, nothing changed", measure([Command(ours, str(project))]), baseline)

        shutil.copytree(project, copy)
        write_database(copy, files)
        row("cusym, at another path", measure([Command(ours, str(copy))]), baseline)

        with (project / files[0]).open("a") as source:
            source.write("int added() { return 1; }\n")
        baseline = measure(tidy[:1])
        row("clang-tidy, one file", baseline, baseline)
        row("cusym, that file edited", measure([Command(ours, str(project))]), baseline)


if __name__ == "__main__":
    main()
