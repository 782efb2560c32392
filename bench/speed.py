#!/usr/bin/env python3
"""Times cusym beside stock clang-tidy with cusym's module, and beside nvcc -c."""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from editor import shares_in_clangd
from measure import BUILD, CUSYM, TIDY, Command, measure, row


def cuda_commands(database: Path) -> dict[str, Command]:
    entries = json.loads(database.read_text())
    return {
        entry["file"]: Command(
            entry.get("arguments") or shlex.split(entry["command"]), entry["directory"]
        )
        for entry in entries
        if entry["file"].endswith(".cu")
    }


def share_in_clang_tidy(files: list[str], work: Path) -> float:
    """The checks' part of the time, by clang-tidy's own profile."""
    profile = ["--enable-check-profile", f"--store-check-profile={work}/profile"]
    total = sum(measure([Command([*TIDY, *profile, "-p", str(work), f])]).seconds for f in files)
    own: float = sum(
        seconds
        for path in (work / "profile").rglob("*.json")
        for name, seconds in json.loads(path.read_text())["profile"].items()
        if name.endswith(".wall")
    )
    return own / (total - own)


def share_in_plugin(commands: list[Command], work: Path) -> float:
    """The checks' part of the front end's time, by clang's own trace."""
    totals = {"Total cusym": 0.0, "Total ExecuteCompiler": 0.0}
    extra = [f"-fplugin={BUILD}/lib/cusym-plugin.so", "-fsyntax-only", "-Xclang"]
    for command in commands:
        words = [*command.words, *extra, f"-ftime-trace={work}/trace.json"]
        measure([Command(words, command.directory)])
        for event in json.loads((work / "trace.json").read_text())["traceEvents"]:
            if event["name"] in totals:
                totals[event["name"]] += event["dur"]
    return totals["Total cusym"] / (totals["Total ExecuteCompiler"] - totals["Total cusym"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with a compile_commands.json")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--nvcc", action="store_true", help="also run the database's commands")
    parser.add_argument("--share", action="store_true", help="measure the checks' own cost")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        os.environ["XDG_CACHE_HOME"] = folder
        subprocess.run([CUSYM, "compdb", "-p", args.build, "-o", work], check=True)
        translated = cuda_commands(work / "compile_commands.json")
        files = list(translated)
        print(f"{len(files)} files, {args.jobs} jobs")
        if args.share:
            print(f"checks in clang-tidy {share_in_clang_tidy(files, work):.2%} of the parse")
            print(f"checks in the plugin {share_in_plugin([*translated.values()], work):.2%}")
            opening, editing = shares_in_clangd(files, work)
            print(f"checks in clangd {opening:.2%}, and {editing:.2%} of the parse after an edit")
            return

        baseline = measure([Command([*TIDY, "-p", folder, file]) for file in files], args.jobs)
        row("clang-tidy", baseline, baseline)
        ours = [Command([CUSYM, "-p", str(args.build), f"-j{args.jobs}"])]
        row("cusym, empty cache", measure(ours), baseline)
        row("cusym, nothing changed", measure(ours), baseline)
        if args.nvcc:
            original = cuda_commands(args.build / "compile_commands.json")
            row("nvcc -c", measure(list(original.values()), args.jobs), baseline)


if __name__ == "__main__":
    main()
