#!/usr/bin/env python3
"""Shows how cusym's time and memory grow when its input grows tenfold."""

import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import CUSYM, Command, measure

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
    )
    inputs = {source.__name__: one_file(source) for source in sources}
    for name, write in {**inputs, "database_entries": database_entries}.items():
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            small, large = (measure([Command([CUSYM, *write(n)])]) for n in (2000, 20000))
        print(
            f"{name:28} 2,000: {small.seconds:5.2f} s   20,000: {large.seconds:6.2f} s"
            f"   time {large.seconds / small.seconds:4.1f}x"
            f"   memory {large.mebibytes / small.mebibytes:3.1f}x"
            f"   exit status {large.worst_status}",
            flush=True,
        )


if __name__ == "__main__":
    main()
