#!/usr/bin/env python3
"""Shows how cusym's time and memory grow when its input grows tenfold."""

import argparse
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import CUSYM, Command, Cost, measure

HEAD = "__device__ int x, table[64];\n"


def uses(count: int) -> str:
    call = "  cudaMemcpyToSymbol(table, v, 4);\n"
    return HEAD + "void f(int *v) {\n" + call * count + "}\n"


def call_depth(count: int) -> str:
    chain = "".join(f"void f{i + 1}(int *p) {{ f{i}(p); f{i}(p); }}\n" for i in range(count))
    return HEAD + "void f0(int *p) { *p = 1; }\n" + chain + f"void g() {{ f{count}(&x); }}\n"


def findings_in_one_function(count: int) -> str:
    return HEAD + "void f(int i) {\n" + "  table[i] += x;\n" * (count // 2) + "}\n"


def findings_in_many_functions(count: int) -> str:
    body = "(int *h) { for (int i = 0; i < 64; ++i) table[i] = h[i]; cudaFree(h); }\n"
    return HEAD + "".join(f"void f{i}{body}" for i in range(count))


def updates_in_one_loop(count: int) -> str:
    loop = "  for (int i = 0; i < 64; ++i) {\n" + "    table[i] += 1;\n" * count + "  }\n"
    return HEAD + "void f() {\n" + loop + "}\n"


def overflows(count: int) -> str:
    call = "  if (v[0]) cudaMemcpyToSymbol(x, v, 8);\n"
    return HEAD + "void f(int *v) {\n" + call * count + "}\n"


def launches_on_a_chosen_device(count: int) -> str:
    head = HEAD + "__global__ void k(int *);\nvoid f() {\n  cudaSetDevice(1);\n"
    return head + "  k<<<1, 1>>>(table);\n" * count + "}\n"


def pointers_set_in_branches(count: int) -> str:
    step = "  {{ int *p = h; if (h[{0}]) p = table; p[0] = {0}; }}\n"
    return HEAD + "void f(int *h) {\n" + "".join(map(step.format, range(count))) + "}\n"


def terms_in_one_expression(count: int) -> str:
    return HEAD + "int f() { return 0" + " + table[1]" * count + "; }\n"


def one_file(source: Callable[[int], str]) -> Callable[[int], list[str]]:
    def write(count: int) -> list[str]:
        Path("a.cu").write_text(source(count))
        return ["a.cu", "--no-cache"]

    return write


def database_entries(count: int) -> list[str]:
    entries = []
    for number in range(count):
        name = f"{number}.cpp" if number % 10 else f"{number}.cu"
        Path(name).write_text(uses(1))
        entries.append({"directory": ".", "file": name, "command": f"nvcc -c {name}"})
    Path("compile_commands.json").write_text(json.dumps(entries))
    return ["--no-cache"]


def source_files(count: int) -> list[str]:
    """A project with no database, in which each tenth file has a finding."""
    for number in range(count):
        folder = Path(f"part{number // 50}")
        folder.mkdir(exist_ok=True)
        kernel = f"__global__ void k{number}(int *p) {{ *p = 1; }}\n"
        fault = "" if number % 10 else HEAD + f"void f{number}() {{ x = 1; }}\n"
        (folder / f"{number}.cu").write_text("#include <cstdio>\n" + kernel + fault)
    return []


def headers_to_search_for(count: int) -> list[str]:
    """A project with no database, in which each module has its own types.h."""
    for number in range(count):
        for folder, name, text in (
            ("include", "types.h", f"typedef int T{number};\n"),
            ("src", f"api{number}.h", '#include "types.h"\n'),
        ):
            Path(f"m{number}", folder).mkdir(parents=True)
            Path(f"m{number}", folder, name).write_text(text)
    includes = "".join(f'#include "api{number}.h"\n' for number in range(count))
    Path("a.cu").write_text(includes + HEAD + "void f() { x = 1; }\n")
    return ["--no-cache"]


def run(write: Callable[[int], list[str]], count: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        os.chdir(folder)
        os.environ["XDG_CACHE_HOME"] = cache
        return measure([Command([CUSYM, *write(count)])])


def main() -> None:
    sources = (
        uses,
        call_depth,
        findings_in_one_function,
        findings_in_many_functions,
        updates_in_one_loop,
        overflows,
        launches_on_a_chosen_device,
        pointers_set_in_branches,
        terms_in_one_expression,
    )
    inputs = {source.__name__: (one_file(source), 2000) for source in sources}
    inputs |= {"database_entries": (database_entries, 2000), "source_files": (source_files, 500)}
    inputs["headers_to_search_for"] = (headers_to_search_for, 500)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=inputs, action="append")
    for name in parser.parse_args().only or inputs:
        write, count = inputs[name]
        small, large = run(write, count), run(write, 10 * count)
        print(
            f"{name:28}{count:6,}: {small.seconds:5.2f} s{10 * count:9,}: {large.seconds:6.2f} s"
            f"   time {large.seconds / small.seconds:4.1f}x"
            f"   CPU {large.cpu_seconds / small.cpu_seconds:4.1f}x"
            f"   memory {large.mebibytes / small.mebibytes:3.1f}x"
            f"   exit status {large.worst_status}",
            flush=True,
        )


if __name__ == "__main__":
    main()
